// A chain of sites, each of which adds its own sample to its child's total: from a correction at the far end until settled.
import { deepStrictEqual } from "node:assert";
import type { Client } from "../client.ts";
import { counted, timeRuns } from "../measures.ts";
import type { Section } from "../section.ts";
import { withServer } from "../server.ts";
import { withStorage } from "../storage.ts";
import { listOf, START } from "../width/series.ts";

const PARENTS = 300;
const GROWTH = 3;

async function msAParent(client: Client, template: string, parents: number, runs: number): Promise<number> {
  const refOf = (id: number, stream: string) => ({ template, component: String(id), stream });
  const sample = (id: number, stream: string, value: number) => ({
    ref: refOf(id, stream),
    times: [START],
    values: [value],
  });
  await client.applyAndSettle(`CREATE TABLE ${template} (own DOUBLE, parent LONG REFERENCES ${template},
    total DOUBLE DERIVED AS 'own + below'
      DEPENDS ON (own FROM own, below VIA ${template}(parent).total FAN SUM FILL_FORWARD DEFAULT 0) ANY_ARRIVE)`);
  await client.write([
    ...listOf(parents + 1, (id) => sample(id, "own", 1)),
    ...listOf(parents, (id) => sample(id, "parent", id + 1)),
  ]);
  await client.settle();
  let corrected = 1;
  const { medianMs } = await timeRuns(
    runs,
    () => client.write([sample(0, "own", ++corrected)]).then(client.settle),
    async () => {},
  );
  deepStrictEqual(await client.read(refOf(parents, "total")), { times: [START], values: [corrected + parents] });
  return medianMs / parents;
}

export const chain: Section = {
  name: "chain",
  measure: (bench) =>
    withStorage(bench, (storage) =>
      withServer(storage, async (client) => {
        const long = bench.shrunk(PARENTS);
        const short = Math.ceil(long / GROWTH);
        // The first only warms the server up.
        await msAParent(client, "warming", short, bench.runs);
        return [
          {
            name: `a chain of ${counted(long)} parents, a parent`,
            server: "warm",
            unit: "ms",
            against: { name: `${short} parents`, value: await msAParent(client, "shallow", short, bench.runs) },
            headrace: await msAParent(client, "deep", long, bench.runs),
            goal: { atMost: 1.3 },
          },
        ];
      }),
    ),
};
