// The three jobs on columns in the core's memory, with the wrappers that the deriver calls.
import { evaluateFormula } from "../../api/engine/evaluate/formula/evaluate.ts";
import { compileFormula } from "../../api/language/formula/compile.ts";
import { BUILT_IN_CYCLES, type Cycle } from "../../api/time/cycles.ts";
import { gridOf } from "../../api/time/grid.ts";
import { UTC } from "../../api/time/zones.ts";
import { boundariesIn, endsOf, lastMillisecondsOf } from "../../core-wasm/grid.ts";
import { inCore, newColumn, scratch } from "../../core-wasm/host.ts";
import { TextPool } from "../../core-wasm/pool.ts";
import { dropGaps, lowerBound, type Range, type Samples, sliceSamples, timesWithin } from "../../core-wasm/samples.ts";
import { addRows, newSums, sumsOf, totalsOf } from "../../core-wasm/sums.ts";
import { combineInto, foldWindows, gather, NO_WINDOWS } from "../../core-wasm/windows.ts";
import { type Fleet, HOUR_MS, hourlySamples, type Period } from "./fleet.ts";
import type { JobName } from "./jobs.ts";

const HOURS = gridOf(BUILT_IN_CYCLES.get("hour") as Cycle, UTC);
const DAYS = gridOf(BUILT_IN_CYCLES.get("day") as Cycle, UTC);

export interface Columns {
  span: Range;
  meters: { kwh: Samples; owners: Period[] }[];
  rates: Samples[];
}

export function columnsOf({ start, end, meters, customers }: Fleet): Columns {
  return {
    span: { from: start, to: end },
    meters: meters.map(({ readings, owners }) => {
      const { times, values } = hourlySamples(readings);
      return { kwh: { times: inCore(times), values: inCore(values) }, owners };
    }),
    rates: customers.map(({ rates }) => ({
      times: inCore(rates.map(({ from }) => from)),
      values: inCore(rates.map(({ value }) => value)),
    })),
  };
}

const filledOnto = ({ times, values }: Samples, rows: Float64Array, during: Range): Float64Array =>
  gather(times, values, timesWithin(rows, during), "ownOrEarlier");

async function billing({ meters, rates: tariffs }: Columns): Promise<Samples[]> {
  const variables = ["kwh", "rate"].map((name) => ({ name, type: "number" as const }));
  const formula = compileFormula("kwh * rate", variables, {
    cycles: BUILT_IN_CYCLES,
    filters: new Map(),
    wanted: "number",
  });
  const pool = new TextPool();
  const results: Samples[] = [];
  const rates = newColumn(meters.reduce((most, { kwh }) => Math.max(most, kwh.times.length), 0));
  for (const { kwh, owners } of meters) {
    // As in the deriver, the rows are the readings' own column of times.
    const { times } = kwh;
    const rate = rates.subarray(0, times.length);
    // A meter always has an owner, so every row gets a rate.
    for (const owner of owners) {
      scratch(() => rate.set(filledOnto(tariffs[owner.value] as Samples, times, owner), lowerBound(times, owner.from)));
    }
    const { result } = await evaluateFormula(formula, {
      times,
      ends: () => endsOf(times, HOURS),
      lasts: () => lastMillisecondsOf(times, HOURS),
      variables: [kwh.values, rate],
      allowNulls: false,
      pool,
      zone: UTC,
      references: { lookUp: async () => [] },
      carry: new Map(),
      feedback: null,
    });
    results.push({ times, values: result });
  }
  return results;
}

async function fanIn({ span, meters, rates }: Columns): Promise<Samples[]> {
  const membersByCustomer = rates.map((): { kwh: Samples; during: Range }[] => []);
  for (const { kwh, owners } of meters)
    for (const during of owners) membersByCustomer[during.value]?.push({ kwh, during });
  return membersByCustomer.map((members) => {
    const times = boundariesIn(HOURS, span);
    const sums = newSums(times.length);
    for (const { kwh, during } of members) {
      const rows = { from: lowerBound(times, during.from), to: lowerBound(times, during.to) };
      scratch(() => addRows(sumsOf(sums, rows), filledOnto(kwh, times, during), "skipped"));
    }
    return dropGaps({ times, values: totalsOf(sums) });
  });
}

async function rollup({ span, meters }: Columns): Promise<Samples[]> {
  const days = (span.to - span.from) / DAYS.stepMs;
  return meters.map(({ kwh }) => {
    const daily = { times: newColumn(days), values: newColumn(days) };
    return scratch(() => {
      const { starts, values, extras } = foldWindows("sum", NO_WINDOWS, kwh, HOUR_MS - 1, DAYS);
      daily.times.set(starts);
      daily.values.set(combineInto(values, "divide", extras));
      return sliceSamples(daily, 0, starts.length);
    });
  });
}

/** Each gives every component's times and values as columns that last as long as the caller's scratch. */
export const IN_CORE: Record<JobName, (columns: Columns) => Promise<Samples[]>> = { billing, "fan-in": fanIn, rollup };
