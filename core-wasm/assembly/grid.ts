// A grid cuts time into intervals. A calendar's boundaries come from the host, and are remembered.
import { get, set } from "./cells";
import { firstEndingAfter, fromAt, toAt } from "./ranges";

@unmanaged
class Grid {
  /** 0 for a calendar. */
  stepMs: f64 = 0;
  /** The boundary with the index 0. */
  origin: f64 = 0;
  meanLengthMs: f64 = 0;
  /** The host's number for a calendar. */
  id: f64 = 0;
  /** The interval that was last asked for. The streams of a batch mostly ask for the same one. */
  start: f64 = 0;
  end: f64 = 0;
}

declare function boundaryOfCalendar(id: f64, index: f64): f64;

const KNOWN_BOUNDARIES = 1 << 14;
/** For each: the calendar's id and the index as two whole numbers, then the time. No calendar has the id 0. */
const KNOWN = memory.data(KNOWN_BOUNDARIES * 16, 16);

function calendarBoundary(id: f64, index: f64): f64 {
  const key = ((<i64>index) << 24) | <i64>id;
  const entry = KNOWN + ((<usize>((<i32>index + 1237 * <i32>id) & (KNOWN_BOUNDARIES - 1))) << 4);
  if (load<i64>(entry) !== key) {
    store<f64>(entry, boundaryOfCalendar(id, index), 8);
    store<i64>(entry, key);
  }
  return load<f64>(entry, 8);
}

export function stepOf(grid: usize): f64 {
  return changetype<Grid>(grid).stepMs;
}

export function meanLengthOf(grid: usize): f64 {
  return changetype<Grid>(grid).meanLengthMs;
}

/** Whether every millisecond is an interval, as for regular samples and rows. */
export function isInstants(grid: usize): bool {
  return stepOf(grid) === 1;
}

/** The index of the interval that holds a finite time. */
export function intervalAt(grid: usize, time: f64): f64 {
  const own = changetype<Grid>(grid);
  let index = Math.floor((time - own.origin) / own.meanLengthMs);
  if (own.stepMs > 0) return index;
  while (calendarBoundary(own.id, index) > time) index -= 1;
  while (calendarBoundary(own.id, index + 1) <= time) index += 1;
  return index;
}

export function boundaryAt(grid: usize, index: f64): f64 {
  const own = changetype<Grid>(grid);
  return own.stepMs > 0 ? own.origin + index * own.stepMs : calendarBoundary(own.id, index);
}

/** False for an infinite time, which no interval holds. */
function moveTo(grid: usize, time: f64): bool {
  if (!Number.isFinite(time)) return false;
  const index = intervalAt(grid, time);
  changetype<Grid>(grid).start = boundaryAt(grid, index);
  changetype<Grid>(grid).end = boundaryAt(grid, index + 1);
  return true;
}

/** An infinite time stays as it is. */
export function startOf(grid: usize, time: f64): f64 {
  const own = changetype<Grid>(grid);
  return (time >= own.start && time < own.end) || moveTo(grid, time) ? own.start : time;
}

export function endOf(grid: usize, time: f64): f64 {
  const own = changetype<Grid>(grid);
  return (time >= own.start && time < own.end) || moveTo(grid, time) ? own.end : time;
}

/** The first boundary that is not before a time. */
export function ceilTo(grid: usize, time: f64): f64 {
  return endOf(grid, time - 1);
}

/** For each time: the boundary `intervals` after the start of its interval, plus `after`. */
export function snapTimes(times: usize, count: i32, grid: usize, intervals: f64, after: f64, out: usize): void {
  let start = Infinity;
  let end = -Infinity;
  let snapped: f64 = 0;
  for (let i = 0; i < count; i++) {
    const time = get(times, i);
    if (!Number.isFinite(time)) {
      set(out, i, time);
      continue;
    }
    if (time < start || time >= end) {
      const index = intervalAt(grid, time);
      start = boundaryAt(grid, index);
      end = boundaryAt(grid, index + 1);
      snapped = boundaryAt(grid, index + intervals) + after;
    }
    set(out, i, snapped);
  }
}

function sequence(first: f64, step: f64, count: i32, out: usize): void {
  let pair = f64x2(first, first + step);
  const stride = f64x2.splat(2 * step);
  for (let at: usize = 0; at < (<usize>count) << 3; at += 16) {
    v128.store(out + at, pair);
    pair = f64x2.add(pair, stride);
  }
}

/** Lists the boundaries in a finite range, and gives their count. It may write one cell more. */
export function listBoundaries(grid: usize, from: f64, to: f64, out: usize): i32 {
  let count = 0;
  const first = ceilTo(grid, from);
  if (stepOf(grid) > 0) {
    count = <i32>max(0, Math.ceil((to - first) / stepOf(grid)));
    sequence(first, stepOf(grid), count, out);
  } else for (let time = first; time < to; time = endOf(grid, time)) set(out, count++, time);
  return count;
}

/** How many intervals have their last millisecond in a range. */
function intervalsEndingIn(grid: usize, from: f64, to: f64): f64 {
  if (stepOf(grid) > 0) return intervalAt(grid, to) - intervalAt(grid, from);
  // A zone that skips a whole day has an index with no interval.
  let count: f64 = 0;
  for (let end = endOf(grid, from); end <= to; end = endOf(grid, end)) count += 1;
  return count;
}

/** For each window, how many intervals of `input` have their last millisecond both in it and in one of the ranges. */
export function countIntervals(
  windowStarts: usize,
  count: i32,
  windows: usize,
  input: usize,
  ranges: usize,
  rangeCount: i32,
  out: usize,
): void {
  for (let i = 0; i < count; i++) {
    const start = get(windowStarts, i);
    if (i > 0 && start === get(windowStarts, i - 1)) {
      set(out, i, get(out, i - 1));
      continue;
    }
    const end = endOf(windows, start);
    let total: f64 = 0;
    for (let r = firstEndingAfter(ranges, rangeCount, start); r < rangeCount && fromAt(ranges, r) < end; r++) {
      total += intervalsEndingIn(input, max(start, fromAt(ranges, r)), min(end, toAt(ranges, r)));
    }
    set(out, i, total);
  }
}
