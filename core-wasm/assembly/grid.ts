// A grid is a column: its step and its count of boundaries, then the boundaries.
// With a step there is one boundary, and all others lie whole steps from it.
import { get, lowerBound, set } from "./cells";

const HEADER_BYTES: usize = 16;

/** The index of the interval that holds `time`. */
export function intervalAt(grid: usize, time: f64): f64 {
  const step = get(grid, 0);
  if (step > 0) return Math.floor((time - get(grid, 2)) / step);
  return <f64>(lowerBound(grid + HEADER_BYTES, 0, <i32>get(grid, 1), time + 0.5) - 1);
}

export function boundaryAt(grid: usize, index: f64): f64 {
  const step = get(grid, 0);
  return step > 0 ? get(grid, 2) + index * step : get(grid + HEADER_BYTES, <i32>index);
}

/** For each time: the boundary `intervals` after the start of its interval, plus `after`. */
export function snapTimes(times: usize, count: i32, grid: usize, intervals: f64, after: f64, out: usize): void {
  let start = Infinity;
  let end = -Infinity;
  let snapped: f64 = 0;
  for (let i = 0; i < count; i++) {
    const time = get(times, i);
    if (time < start || time >= end) {
      const index = intervalAt(grid, time);
      start = boundaryAt(grid, index);
      end = boundaryAt(grid, index + 1);
      snapped = boundaryAt(grid, index + intervals) + after;
    }
    set(out, i, snapped);
  }
}

export function sequence(first: f64, step: f64, count: i32, out: usize): void {
  let pair = f64x2(first, first + step);
  const stride = f64x2.splat(2 * step);
  for (let at: usize = 0; at < (<usize>count) << 3; at += 16) {
    v128.store(out + at, pair);
    pair = f64x2.add(pair, stride);
  }
}

/** For each window, how many intervals of `input` have their last millisecond both in it and in one of the ranges. */
export function countIntervals(
  windowStarts: usize,
  count: i32,
  windows: usize,
  input: usize,
  rangeStarts: usize,
  rangeEnds: usize,
  rangeCount: i32,
  out: usize,
): void {
  for (let i = 0; i < count; i++) {
    const start = get(windowStarts, i);
    if (i > 0 && start === get(windowStarts, i - 1)) {
      set(out, i, get(out, i - 1));
      continue;
    }
    const end = boundaryAt(windows, intervalAt(windows, start) + 1);
    let total: f64 = 0;
    for (let r = lowerBound(rangeEnds, 0, rangeCount, start + 1); r < rangeCount && get(rangeStarts, r) < end; r++) {
      total += intervalAt(input, min(end, get(rangeEnds, r))) - intervalAt(input, max(start, get(rangeStarts, r)));
    }
    set(out, i, total);
  }
}
