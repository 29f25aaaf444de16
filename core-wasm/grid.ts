import { inCore, kernels, newColumn, pointerTo } from "./host.ts";
import { lowerBound, NO_CELLS, type Range, rangeParameters, shifted } from "./samples.ts";

const wasm = kernels<{
  snapTimes(times: number, count: number, grid: number, intervals: number, after: number, out: number): void;
  sequence(first: number, step: number, count: number, out: number): void;
  countIntervals(...parameters: number[]): void;
}>();

export interface Grid {
  /** The length of every interval, or 0 when they differ. */
  stepMs: number;
  startOf(time: number): number;
  endOf(time: number): number;
  boundaries(first: number, last: number): number[];
}

function gridCells(grid: Grid, boundaries: () => number[]): number {
  const listed = grid.stepMs ? [grid.startOf(0)] : boundaries();
  const cells = newColumn(listed.length + 2);
  cells[0] = grid.stepMs;
  cells[1] = listed.length;
  cells.set(listed, 2);
  return cells.byteOffset;
}

/** The grid as a kernel reads it, good for all times from `first` to `last`. */
export const gridBetween = (grid: Grid, first: number, last: number): number =>
  gridCells(grid, () => grid.boundaries(first, last));

/** No more intervals than this hold the times from `first` to `last`. */
export const intervalsAtMost = (grid: Grid, first: number, last: number): number =>
  grid.stepMs ? Math.ceil((last - first) / grid.stepMs) + 1 : grid.boundaries(first, last).length;

/** `gridBetween`, good only for the ascending times plus `shift`, so that empty centuries cost nothing. */
export function gridAround(grid: Grid, times: Float64Array, shift = 0): number {
  return gridCells(grid, () => {
    const boundaries: number[] = [];
    for (let i = 0; i < times.length; ) {
      const time = (times[i] as number) + shift;
      const [start, end] = [grid.startOf(time), grid.endOf(time)];
      if (start !== boundaries.at(-1)) boundaries.push(start);
      boundaries.push(end);
      i = lowerBound(times, end - shift);
    }
    return boundaries;
  });
}

function snap(times: Float64Array, grid: Grid, intervals: 0 | 1, after: number, ascending = times) {
  if (times.length === 0) return NO_CELLS;
  if (grid.stepMs === 1) return shifted(times, intervals + after);
  const out = newColumn(times.length);
  wasm.snapTimes(pointerTo(times), times.length, gridAround(grid, ascending), intervals, after, out.byteOffset);
  return out;
}

/** The start of the interval that holds each ascending time. */
export const startsOf = (times: Float64Array, grid: Grid): Float64Array => snap(times, grid, 0, 0);

/** The same for times in any order. */
export const startsOfUnsorted = (times: Float64Array, grid: Grid): Float64Array =>
  snap(times, grid, 0, 0, grid.stepMs ? times : times.toSorted());

/** The end of the interval that holds each ascending time. */
export const endsOf = (times: Float64Array, grid: Grid): Float64Array => snap(times, grid, 1, 0);

/** The last millisecond of each interval, from their ascending starts. */
export const lastMillisecondsOf = (starts: Float64Array, grid: Grid): Float64Array =>
  grid.stepMs ? shifted(starts, grid.stepMs - 1) : snap(starts, grid, 1, -1);

/** The boundaries that lie in a finite range. */
export function boundariesIn(grid: Grid, { from, to }: Range): Float64Array {
  if (!(from < to)) return NO_CELLS;
  if (!grid.stepMs) return inCore(grid.boundaries(from, to - 1).filter((time) => time >= from && time < to));
  const first = grid.endOf(from - 1);
  const out = newColumn(Math.max(0, Math.ceil((to - first) / grid.stepMs)));
  wasm.sequence(first, grid.stepMs, out.length, out.byteOffset);
  return out;
}

/** For each window, how many intervals of `input` have their last millisecond both in it and in one of the ranges. */
export function countIntervals(
  starts: Float64Array,
  windows: Grid,
  input: Grid,
  ranges: readonly Range[],
): Float64Array {
  if (starts.length === 0) return NO_CELLS;
  const [first, last] = [starts[0] as number, starts.at(-1) as number];
  const out = newColumn(starts.length);
  wasm.countIntervals(
    pointerTo(starts),
    starts.length,
    gridAround(windows, starts),
    gridBetween(input, first, windows.endOf(last)),
    ...rangeParameters(ranges),
    out.byteOffset,
  );
  return out;
}
