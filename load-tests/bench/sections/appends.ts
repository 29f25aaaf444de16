// One appended sample, from its write until settled, where a fan has very many members or a link a very long history.
import { ok } from "node:assert/strict";
import { counted, type Measure, median, timeMs } from "../measures.ts";
import type { Bench, Section } from "../section.ts";
import { withServer } from "../server.ts";
import { withStorage } from "../storage.ts";
import { checkStored } from "../width/check.ts";
import { addColumns, createTables, expectedOf, load } from "../width/run-shape.ts";
import { HOUR_MS, listOf, randomFrom } from "../width/series.ts";
import { changingLink, oneCustomer, type Shape } from "../width/shapes.ts";

const FEW = 10;
const UNTIMED_APPENDS = 20;
const TIMED_APPENDS = 50;

const CASES = [
  { shape: oneCustomer, size: 30_000, what: "members" },
  { shape: changingLink, size: 100_000, what: "link changes" },
];

/** The appends get a server that has not seen the load, so that both sizes are as warm. */
function appendMs(bench: Bench, shape: Shape, size: number): Promise<number> {
  const [first, ...others] = shape.generate(randomFrom(bench.seed), size);
  ok(first);
  const times = listOf(UNTIMED_APPENDS + TIMED_APPENDS, (i) => (first.times.at(-1) ?? Number.NaN) + (i + 1) * HOUR_MS);
  const appended = { ...first, times: first.times.concat(times), values: first.values.concat(times.map(() => 2.5)) };
  return withStorage(bench, async (storage) => {
    await withServer(storage, async (client) => {
      await client.applyAndSettle(createTables(shape));
      await load(client, [first, ...others]);
      await client.applyAndSettle(addColumns(shape));
    });
    return withServer(storage, async (client) => {
      const timings: number[] = [];
      for (const time of times) {
        timings.push(await timeMs(() => load(client, [{ ref: first.ref, times: [time], values: [2.5] }])));
      }
      await checkStored(client.url, expectedOf(shape, [appended, ...others]));
      return median(timings.slice(UNTIMED_APPENDS));
    });
  });
}

export const appends: Section = {
  name: "appends",
  async measure(bench) {
    const measures: Measure[] = [];
    for (const { shape, size, what } of CASES) {
      measures.push({
        name: `one append, ${counted(bench.shrunk(size))} ${what}`,
        server: "warm",
        unit: "ms",
        headrace: await appendMs(bench, shape, bench.shrunk(size)),
        against: { name: `${FEW} ${what}`, value: await appendMs(bench, shape, FEW) },
        goal: { atMost: 1.5 },
      });
    }
    return measures;
  },
};
