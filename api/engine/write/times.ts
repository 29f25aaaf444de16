// Checks the times of a series, and says where each of its samples lands.
import { boundariesIn, startsOf } from "../../../core-wasm/grid.ts";
import { scratch } from "../../../core-wasm/host.ts";
import { Refusal } from "../../errors.ts";
import type { Column } from "../../language/definitions.ts";
import { MAX_DEVICE_LATENESS_MS, MAX_TIME, MIN_TIME } from "../../limits.ts";
import { isSafe, objectionTo, type TimeBounds } from "../../time/bounds.ts";
import { type Grid, gridOf } from "../../time/grid.ts";
import { writeStamp } from "../../time/stamps.ts";
import { pathOf, shown } from "../model/names.ts";
import type { SeriesInput } from "../model/nouns.ts";
import { storesNull } from "./values.ts";

export interface Destination {
  column: Column;
  zone: string;
  bounds: TimeBounds;
  /** Whether the caller gave the time at an index, or the series' `start`, as a date. */
  isSpelled(index: number): boolean;
}

export interface Placement {
  times: Float64Array;
  /** On a column of amounts, 1 for each sample that was moved to its interval's start. Null if there is none. */
  moved: Uint8Array | null;
  /** Set if some times are NaN: each of those is to be the first free millisecond from this one. */
  arrivedAt: number | null;
}

/** Its values add up, so one that is overwritten is missing from every total. */
const holdsAmounts = (column: Column) => column.rollup === "SUM";

export function badSeries(series: SeriesInput, problem: string): never {
  throw new Refusal("BAD_VALUE", `${pathOf(series.ref)}: ${problem}`);
}

function offGrid(series: SeriesInput, column: Column, start: number, time: number): never {
  const cycle = `an interval of '${column.cycle?.name}'`;
  const problem =
    series.arrivedAt === undefined
      ? `is not the start of ${cycle}; write it at ${writeStamp(start)}, or give the column SNAP`
      : `is over a minute into ${cycle}, and would overwrite its amount; send the interval's total at ` +
        `${writeStamp(start)}, store the readings in a regular stream, or give the column SNAP to keep the last`;
  throw new Refusal("OFF_GRID", `${pathOf(series.ref)}: ${writeStamp(time)} ${problem}`);
}

/** Whether the value at an index is stored. A removal may have any time, so that a stray sample can be removed. */
const isStored = ({ values, skipNulls }: SeriesInput, column: Column, index: number) =>
  values[index] !== null || (storesNull(column) && !skipNulls);

function refuseOutOfBounds(series: SeriesInput, time: number, isNumber: boolean, bounds: TimeBounds): void {
  const objection = objectionTo(time, isNumber, bounds);
  if (objection) badSeries(series, objection);
}

function consecutiveTimes(series: SeriesInput, start: number, destination: Destination): Placement {
  const { column, zone, bounds, isSpelled } = destination;
  if (!column.cycle) badSeries(series, "`start` is for interval streams; give `times`");
  const { values } = series;
  const { length } = values;
  const first = values.findIndex((value) => value !== null);
  // Only `start` itself can be a mistaken number, and that mistake would also put it off the grid.
  if (first >= 0 && bounds.table.earliest === null && !isSafe(start, bounds)) {
    refuseOutOfBounds(series, start, !isSpelled(0), bounds);
  }
  const grid = gridOf(column.cycle, zone);
  const from = grid.startOf(start);
  if (from !== start && !column.snap) offGrid(series, column, from, start);
  if (from + (length - 1) * grid.meanLengthMs > MAX_TIME) badSeries(series, "the intervals run past the year 9999");
  const to = from + (length + 1) * grid.meanLengthMs;
  const times = scratch(() => boundariesIn(grid, { from, to }).slice(0, length));
  for (const index of first < 0 ? [] : [first, values.findLastIndex((value) => value !== null)]) {
    refuseOutOfBounds(series, Math.max(start, times[index] as number), false, bounds);
  }
  const moved = from !== start && holdsAmounts(column) ? new Uint8Array(length).fill(1) : null;
  return { times, moved, arrivedAt: null };
}

/** NaN stands for the time of arrival. */
function givenTimes(series: SeriesInput, { column, bounds, isSpelled }: Destination): Float64Array {
  const { times: given, values } = series;
  if (!given) {
    if (values.length !== 1) badSeries(series, `${values.length} values need \`times\` or \`start\``);
    if (isStored(series, column, 0)) refuseOutOfBounds(series, bounds.now, false, bounds);
    return Float64Array.of(NaN);
  }
  if (given.length !== values.length) badSeries(series, `${given.length} times but ${values.length} values`);
  const times = new Float64Array(given);
  // A device's times have been held to its own, narrower bounds.
  if (series.arrivedAt !== undefined) return times;
  for (let i = 0; i < times.length; i++) {
    const time = times[i] as number;
    if (!(Number.isInteger(time) && time >= MIN_TIME && time <= MAX_TIME)) {
      badSeries(series, `${shown(time)} is not a whole millisecond in the years 1 to 9999`);
    }
    if (!isSafe(time, bounds) && isStored(series, column, i)) refuseOutOfBounds(series, time, !isSpelled(i), bounds);
  }
  return times;
}

/** How far into an interval a given time may lie. */
function leewayMs(series: SeriesInput, column: Column): number {
  if (column.snap) return Infinity;
  if (series.arrivedAt === undefined) return 0;
  return holdsAmounts(column) ? MAX_DEVICE_LATENESS_MS : Infinity;
}

/** Moves the times, in place, to the starts of their intervals. */
function snapped(series: SeriesInput, times: Float64Array, column: Column, grid: Grid, arrivedAt: number | null) {
  const leeway = leewayMs(series, column);
  const known = arrivedAt === null ? times : times.map((time) => (Number.isNaN(time) ? arrivedAt : time));
  let moved: Uint8Array | null = null;
  scratch(() => {
    // A call into the core would cost a lone sample more than all its other checks.
    const starts = known.length === 1 ? [grid.startOf(known[0] as number)] : startsOf(known, grid);
    for (let i = 0; i < times.length; i++) {
      const time = times[i] as number;
      const start = starts[i] as number;
      if (time === start) continue;
      if (time - start > leeway) offGrid(series, column, start, time);
      times[i] = start;
      if (!holdsAmounts(column)) continue;
      moved ??= new Uint8Array(times.length);
      moved[i] = 1;
    }
  });
  return { times, moved, arrivedAt: null };
}

export function placeSeries(series: SeriesInput, destination: Destination): Placement {
  const { column, zone, bounds } = destination;
  if (series.times && series.start != null) badSeries(series, "give `times` or `start`, not both");
  if (series.start != null) return consecutiveTimes(series, series.start, destination);
  const times = givenTimes(series, destination);
  const lacksTimes = !series.times || (series.arrivedAt !== undefined && times.some(Number.isNaN));
  const arrivedAt = lacksTimes ? (series.arrivedAt ?? bounds.now) : null;
  if (column.cycle) return snapped(series, times, column, gridOf(column.cycle, zone), arrivedAt);
  // A point has one current value, so the last of a millisecond is all that it needs.
  if (arrivedAt === null || (column.kind === "REGULAR" && isStored(series, column, 0))) {
    return { times, moved: null, arrivedAt };
  }
  return { times: times.map((time) => (Number.isNaN(time) ? arrivedAt : time)), moved: null, arrivedAt: null };
}
