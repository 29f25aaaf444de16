// Columns that are bound by the processor, from saving one until settled: two workers, and two servers, against one.
import { assertEqualRows } from "../compare.ts";
import { type Fleet, generateFleet, hourlySamples } from "../fleet.ts";
import { loadHeadrace } from "../load-headrace.ts";
import { type Measure, timeRuns } from "../measures.ts";
import { type Section, skipped } from "../section.ts";
import { withServers } from "../server.ts";
import { type Storage, withStorage } from "../storage.ts";
import { listOf, total } from "../width/series.ts";

const DAYS = 30;
const TERMS = 48;
const MOST_RUNS = 3;
const CHECKED_EVERY = 10;

/** Each is the column `y` of the meters. */
const COLUMNS = [
  {
    name: "a heavy formula",
    add: `COLUMN y DOUBLE DERIVED AS '${listOf(TERMS, (i) => `exp(sin(x + ${i}))`).join(" + ")}' DEPENDS ON (x FROM kwh)`,
    drop: "COLUMN y",
    valueFor: (x: number) => total(listOf(TERMS, (i) => Math.exp(Math.sin(x + i)))),
  },
  {
    name: "a script",
    add: "SCRIPT s LANGUAGE js OUTPUTS (y DOUBLE) DEPENDS ON (x FROM kwh) AS $$y = Math.exp(Math.sin(x))$$",
    drop: "SCRIPT s",
    valueFor: (x: number) => Math.exp(Math.sin(x)),
  },
];

interface Arrangement {
  name: string;
  servers: number;
  /** Of each server. */
  workers: number;
}

const ONE_WORKER: Arrangement = { name: "one worker", servers: 1, workers: 1 };
const TWO_WORKERS: Arrangement = { name: "two workers", servers: 1, workers: 2 };
const TWO_SERVERS: Arrangement = { name: "two servers", servers: 2, workers: 1 };

/** Gives the milliseconds of each column. */
function timeColumns(storage: Storage, { servers, workers }: Arrangement, fleet: Fleet, runs: number) {
  const environment = { ...storage.environment, HEADRACE_WORKERS: String(workers) };
  const checked = [...fleet.meters.keys()].filter((id) => id % CHECKED_EVERY === 0);
  const refs = checked.map((id) => ({ template: "meter", component: String(id), stream: "y" }));
  return withServers({ ...storage, environment }, servers, async ([client]) => {
    const timings: number[] = [];
    for (const { add, drop, valueFor } of COLUMNS) {
      const undo = () => client.applyAndSettle(`ALTER TABLE meter DROP ${drop}`);
      timings.push((await timeRuns(runs, () => client.applyAndSettle(`ALTER TABLE meter ADD ${add}`), undo)).medianMs);
      for await (const [{ component }, stored] of client.readEach(refs)) {
        const { times, values } = hourlySamples(fleet.meters[Number(component)]?.readings ?? new Float64Array());
        assertEqualRows(`meter/${component}/y`, stored, { times, values: values.map(valueFor) });
      }
      await undo();
    }
    return timings;
  });
}

export const parallel: Section = {
  name: "parallel",
  measure: (bench) =>
    withStorage(bench, async (storage) => {
      const fleet = generateFleet({ ...bench.sizes, days: Math.min(DAYS, bench.sizes.days) });
      const runs = Math.min(MOST_RUNS, bench.runs);
      await loadHeadrace(storage, fleet);
      const alone = await timeColumns(storage, ONE_WORKER, fleet, runs);
      const measures: Measure[] = bench.postgresUrl ? [] : skipped(TWO_SERVERS.name, "it needs DATABASE_URL");
      for (const arrangement of bench.postgresUrl ? [TWO_WORKERS, TWO_SERVERS] : [TWO_WORKERS]) {
        const timings = await timeColumns(storage, arrangement, fleet, runs);
        for (const [i, { name }] of COLUMNS.entries()) {
          measures.push({
            name: `${name}, ${arrangement.name}`,
            server: "warm",
            unit: "ms",
            headrace: timings[i] as number,
            against: { name: ONE_WORKER.name, value: alone[i] as number },
            goal: { timesFaster: 1.7 },
          });
        }
      }
      return measures;
    }),
};
