// A column that is added to very many short streams, from saving it until settled.
import { assertEqualRows } from "../compare.ts";
import { counted, timeRuns } from "../measures.ts";
import type { Section } from "../section.ts";
import { withServer } from "../server.ts";
import { withStorage } from "../storage.ts";
import { addColumns, createTables, load } from "../width/run-shape.ts";
import { randomFrom } from "../width/series.ts";
import { manyComponents } from "../width/shapes.ts";

const COMPONENTS = 100_000;
const CHECKED_EVERY = 10;
const BUDGET_MICROSECONDS = 5;

export const newColumn: Section = {
  name: "new-column",
  async measure(bench) {
    const data = manyComponents.generate(randomFrom(bench.seed), bench.shrunk(COMPONENTS));
    const { medianMs } = await withStorage(bench, (storage) =>
      withServer(storage, async (client) => {
        await client.applyAndSettle(createTables(manyComponents));
        await load(client, data);
        const timings = await timeRuns(
          bench.runs,
          () => client.applyAndSettle(addColumns(manyComponents)),
          () => client.applyAndSettle("ALTER TABLE gauge DROP COLUMN d"),
        );
        const refs = data.filter((_, id) => id % CHECKED_EVERY === 0).map(({ ref }) => ({ ...ref, stream: "d" }));
        for await (const [{ component }, stored] of client.readEach(refs)) {
          const { times = [], values = [] } = data[Number(component)] ?? {};
          assertEqualRows(`gauge/${component}/d`, stored, { times, values: values.map((x) => Number(x) * 1.5 + 1) });
        }
        return timings;
      }),
    );
    return [
      {
        name: `a new column on ${counted(data.length)} components, a stream`,
        server: "warm",
        unit: "µs",
        headrace: (1000 * medianMs) / data.length,
        against: { name: "the budget", value: BUDGET_MICROSECONDS },
        goal: { atMost: 1 },
      },
    ];
  },
};
