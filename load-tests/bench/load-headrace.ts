import type { SeriesInput } from "../../api/engine/model/nouns.ts";
import type { LazyFleet, Period } from "./fleet.ts";
import { type Ingest, timeMs } from "./measures.ts";
import { withServer } from "./server.ts";
import type { Storage } from "./storage.ts";

const TABLES = `
  CREATE TABLE customer (rate DOUBLE) WITH (AHEAD = 'P1000Y');
  CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour', customerId LONG REFERENCES customer)
    WITH (AHEAD = 'P1000Y')`;

export const seriesOf = (template: string, id: number, stream: string, periods: Period[]): SeriesInput => ({
  ref: { template, component: String(id), stream },
  times: periods.map(({ from }) => from),
  values: periods.map(({ value }) => value),
});

function* readingsOf({ meters, start }: LazyFleet): Generator<SeriesInput> {
  let id = 0;
  for (const { readings } of meters) {
    yield {
      ref: { template: "meter", component: String(id++), stream: "kwh" },
      start,
      values: Array.from(readings, (value) => (Number.isNaN(value) ? null : value)),
    };
  }
}

export function loadHeadrace(storage: Storage, fleet: LazyFleet): Promise<Ingest> {
  return withServer(storage, async (client) => {
    await client.applyAndSettle(TABLES);
    await client.write(fleet.customers.map(({ rates }, id) => seriesOf("customer", id, "rate", rates)));
    await client.write(Array.from(fleet.meters, ({ owners }, id) => seriesOf("meter", id, "customerId", owners)));
    await client.settle();
    const bytesBefore = await storage.bytes();
    const elapsedMs = (await client.writeAll(readingsOf(fleet))) + (await timeMs(client.settle));
    return { elapsedMs, bytes: (await storage.bytes()) - bytesBefore };
  });
}
