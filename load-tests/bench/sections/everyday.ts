// Each meter sends its next hourly reading, and its cost, its day and its customer's bill follow.
import { type Mutation, timeInHeadrace } from "../everyday/in-headrace.ts";
import { timeInSql } from "../everyday/in-sql.ts";
import { expectedResults, generateWorkload } from "../everyday/workload.ts";
import type { Measure } from "../measures.ts";
import { type Bench, type Section, skipped } from "../section.ts";
import { withStorage } from "../storage.ts";

const TIMES_FASTER: Record<Mutation, number> = { rowsWrite: 2, samplesWrite: 0.5 };
const GROWTH = 10;

export const everyday: Section = {
  name: "everyday",
  async measure(bench) {
    const { meters, rounds, mutations, profileFolder } = bench.everyday;
    const workload = generateWorkload({ seed: bench.seed, meters, rounds, endsMonth: false });
    const expected = expectedResults(workload, 1);
    const timings = new Map<Mutation, number>();
    for (const mutation of mutations) {
      const run = { workload, expected, mutation, profileFolder };
      timings.set(mutation, await withStorage(bench, (storage) => timeInHeadrace(storage, run)));
    }
    if (!bench.postgresUrl) return skipped("the everyday load in SQL", "it needs DATABASE_URL");
    const value = await withStorage(bench, ({ environment }) =>
      timeInSql(environment.DATABASE_URL as string, workload, expected),
    );
    return Array.from(timings, ([mutation, headrace]) => ({
      name: `the everyday load through ${mutation}`,
      server: "warm",
      unit: "ms",
      headrace,
      against: { name: "hand-written SQL", value },
      goal: { timesFaster: TIMES_FASTER[mutation] },
    }));
  },
};

/** Every bill is checked, which takes in every cost, and one meter in ten. */
async function microsecondsAMeter(bench: Bench, meters: number, endsMonth: boolean): Promise<number> {
  const { rounds, mutations, profileFolder } = bench.everyday;
  const workload = generateWorkload({ seed: bench.seed, meters, rounds, endsMonth });
  const expected = expectedResults(workload, GROWTH);
  const run = { workload, expected, mutation: mutations[0] as Mutation, profileFolder };
  return (1000 * (await withStorage(bench, (storage) => timeInHeadrace(storage, run)))) / meters;
}

export const everydayGrowth: Section = {
  name: "everyday-growth",
  async measure(bench) {
    const { meters } = bench.everyday;
    const value = await microsecondsAMeter(bench, meters, false);
    const line = (name: string, headrace: number): Measure => ({
      name: `the everyday load's cost a meter, ${name}`,
      server: "warm",
      unit: "µs",
      headrace,
      against: { name: `${meters} meters, early in a month`, value },
      goal: { atMost: 1.3 },
    });
    return [
      line(`${GROWTH} times the meters`, await microsecondsAMeter(bench, meters * GROWTH, false)),
      line("at the end of a month", await microsecondsAMeter(bench, meters, true)),
    ];
  },
};
