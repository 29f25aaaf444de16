import { calendars, kernels, newColumn, newRecord, pointerTo } from "./host.ts";
import { NO_CELLS, type Range, shifted } from "./samples.ts";

const wasm = kernels<{
  snapTimes(times: number, count: number, grid: number, intervals: number, after: number, out: number): void;
  listBoundaries(grid: number, from: number, to: number, out: number): number;
}>();

export interface Grid {
  /** The length of every interval, or 0 when they differ. */
  stepMs: number;
  meanLengthMs: number;
  /** Counts from the grid's anchor. */
  boundary(index: number): number;
}

const calendarIds = new WeakMap<Grid, number>();

function calendarIdOf(grid: Grid): number {
  const id = calendarIds.get(grid) ?? calendars.push(grid.boundary) - 1;
  calendarIds.set(grid, id);
  return id;
}

/** The grid as a kernel reads it. */
export const gridInCore = (grid: Grid): number =>
  newRecord([grid.stepMs, grid.boundary(0), grid.meanLengthMs, grid.stepMs ? 0 : calendarIdOf(grid), 0, 0], []);

/** No more intervals than this hold the times from `first` to `last`. A calendar strays from its mean by a few at most. */
export const intervalsAtMost = (grid: Grid, first: number, last: number): number =>
  Math.ceil((last - first) / grid.meanLengthMs) + (grid.stepMs ? 1 : 6);

function snap(times: Float64Array, grid: Grid, intervals: 0 | 1, after: number) {
  if (times.length === 0) return NO_CELLS;
  if (grid.stepMs === 1) return shifted(times, intervals + after);
  const out = newColumn(times.length);
  wasm.snapTimes(pointerTo(times), times.length, gridInCore(grid), intervals, after, out.byteOffset);
  return out;
}

/** The start of the interval that holds each time. */
export const startsOf = (times: Float64Array, grid: Grid): Float64Array => snap(times, grid, 0, 0);

/** The end of the interval that holds each time. */
export const endsOf = (times: Float64Array, grid: Grid): Float64Array => snap(times, grid, 1, 0);

/** The last millisecond of each interval, from their starts. */
export const lastMillisecondsOf = (starts: Float64Array, grid: Grid): Float64Array =>
  grid.stepMs ? shifted(starts, grid.stepMs - 1) : snap(starts, grid, 1, -1);

/** The boundaries that lie in a finite range. */
export function boundariesIn(grid: Grid, { from, to }: Range): Float64Array {
  if (!(from < to)) return NO_CELLS;
  const out = newColumn(intervalsAtMost(grid, from, to));
  return out.subarray(0, wasm.listBoundaries(gridInCore(grid), from, to, out.byteOffset));
}
