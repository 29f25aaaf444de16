// Checks what a caller wrote to one stream, and brings it into time order.
import { boundariesIn, startsOfUnsorted } from "../../../core-wasm/grid.ts";
import { scratch } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { Refusal } from "../../errors.ts";
import type { Column } from "../../language/definitions.ts";
import { MAX_TIME, MIN_TIME } from "../../limits.ts";
import { type Grid, gridOrInstants } from "../../time/grid.ts";
import { NO_TIME } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import type { SeriesInput } from "../api.ts";
import { pathOf, shown } from "../names.ts";
import type { Edit } from "../storage/rewrite.ts";
import { inTimeOrder } from "../storage/time-order.ts";
import { checkValues } from "./values.ts";

function badSeries(series: SeriesInput, problem: string): never {
  throw new Refusal("BAD_VALUE", `${pathOf(series.ref)}: ${problem}`);
}

function offGrid(series: SeriesInput, column: Column, grid: Grid, time: number): never {
  throw new Refusal(
    "OFF_GRID",
    `${pathOf(series.ref)}: ${writeStamp(time)} is not the start of an interval of '${column.cycle?.name}'; ` +
      `write it at ${writeStamp(grid.startOf(time))}, or give the column SNAP`,
  );
}

function consecutiveTimes(series: SeriesInput, start: number, column: Column, grid: Grid): Float64Array {
  if (!column.cycle) badSeries(series, "`start` is for interval streams; give `times`");
  const from = grid.startOf(start);
  if (from !== start && !column.snap) offGrid(series, column, grid, start);
  const { length } = series.values;
  if (from + (length - 1) * grid.meanLengthMs > MAX_TIME) badSeries(series, "the intervals run past the year 9999");
  return scratch(() => boundariesIn(grid, { from, to: from + (length + 1) * grid.meanLengthMs }).slice(0, length));
}

function timesOf(series: SeriesInput, column: Column, grid: Grid, now: number): Float64Array {
  const { times: given, start, values } = series;
  if (given && start != null) badSeries(series, "give `times` or `start`, not both");
  if (start != null) return consecutiveTimes(series, start, column, grid);
  if (!given) {
    if (values.length !== 1) badSeries(series, `${values.length} values need \`times\` or \`start\``);
    return Float64Array.of(grid.startOf(now));
  }
  if (given.length !== values.length) badSeries(series, `${given.length} times but ${values.length} values`);
  const times = new Float64Array(given);
  for (let i = 0; i < times.length; i++) {
    const time = times[i] as number;
    if (!(Number.isInteger(time) && time >= MIN_TIME && time <= MAX_TIME)) {
      badSeries(series, `${shown(time)} is not a whole millisecond in the years 1 to 9999`);
    }
  }
  if (!column.cycle) return times;
  return scratch(() => {
    const starts = startsOfUnsorted(times, grid);
    const stray = column.snap ? -1 : times.findIndex((time, i) => time !== starts[i]);
    if (stray >= 0) offGrid(series, column, grid, times[stray] as number);
    return column.snap ? starts.slice() : times;
  });
}

/** The series as an edit whose samples are still in the caller's order. */
export function checkSeries(series: SeriesInput, column: Column, zone: string, now: number): Edit {
  const times = timesOf(series, column, gridOrInstants(column.cycle, zone), now);
  const { values, pool, removes } = checkValues(column, series.values, (index, wanted) => {
    const value = `${shown(series.values[index])} at ${writeStamp(times[index] as number)}`;
    return badSeries(series, `${value} does not fit ${column.type}; give ${wanted}`);
  });
  if (!series.skipNulls || !removes) return { times, values, pool, removes, type: column.type, cleared: NO_TIME };
  let kept = 0;
  for (let i = 0; i < times.length; i++) {
    if (series.values[i] === null) continue;
    times[kept] = times[i] as number;
    values[kept++] = values[i] as number;
  }
  return {
    times: times.subarray(0, kept),
    values: values.subarray(0, kept),
    pool,
    removes: false,
    type: column.type,
    cleared: NO_TIME,
  };
}

function joined(edits: readonly [Edit, ...Edit[]]): Edit {
  const length = edits.reduce((sum, edit) => sum + edit.times.length, 0);
  const [times, values] = [new Float64Array(length), new Float64Array(length)];
  const pool = edits.some((edit) => edit.pool) ? new TextPool() : null;
  let at = 0;
  for (const edit of edits) {
    const pooled = (into: TextPool) =>
      edit.values.map((value) =>
        Number.isFinite(value) ? into.numberOf(edit.pool?.textOf(value) ?? String(value)) : value,
      );
    times.set(edit.times, at);
    values.set(pool ? pooled(pool) : edit.values, at);
    at += edit.times.length;
  }
  return { ...edits[0], times, values, pool, removes: edits.some((edit) => edit.removes) };
}

/** One stream's edits as one, in time order. */
export const asOneEdit = (edits: readonly [Edit, ...Edit[]]): Edit =>
  inTimeOrder(edits.length === 1 ? edits[0] : joined(edits));
