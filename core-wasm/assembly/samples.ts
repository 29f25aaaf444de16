// Kernels on times in ascending order, alone or with a value each.
import { copyCells, get, isGap, lowerBound, set, setIndex } from "./cells";

export function shiftCells(column: usize, count: i32, by: f64, out: usize): void {
  const pair = f64x2.splat(by);
  for (let at: usize = 0; at < (<usize>count) << 3; at += 16)
    v128.store(out + at, f64x2.add(v128.load(column + at), pair));
}

/** Copies the cells whose time plus `shift` lies in one of the ranges, and gives their count. */
export function keepInRanges(
  times: usize,
  cells: usize,
  count: i32,
  shift: f64,
  rangeStarts: usize,
  rangeEnds: usize,
  rangeCount: i32,
  out: usize,
): i32 {
  let kept = 0;
  let end = 0;
  for (let r = 0; r < rangeCount && end < count; r++) {
    const start = lowerBound(times, end, count, get(rangeStarts, r) - shift);
    end = lowerBound(times, start, count, get(rangeEnds, r) - shift);
    copyCells(out, kept, cells, start, end - start);
    kept += end - start;
  }
  return kept;
}

/** Removes in place the samples whose value is a gap, and gives the count of the rest. */
export function dropGaps(times: usize, values: usize, count: i32): i32 {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const value = get(values, i);
    set(times, kept, get(times, i));
    set(values, kept, value);
    kept += <i32>!isGap(value);
  }
  return kept;
}

/** Replaces in place each value, other than a gap, by the table's entry with that index. */
export function translate(values: usize, count: i32, table: usize): void {
  for (let i = 0; i < count; i++) {
    const value = get(values, i);
    if (!isGap(value)) set(values, i, get(table, <i32>value));
  }
}

function endOfRun(times: usize, start: i32, count: i32): i32 {
  let end = min(start + 1, count);
  while (end < count && get(times, end) >= get(times, end - 1)) end++;
  return end;
}

/** Sorts in place and drops repeats, by merging the ascending runs pair by pair. Gives the new count. */
export function sortDistinct(times: usize, count: i32, spare: usize): i32 {
  let merges = 2;
  while (merges > 1) {
    merges = 0;
    let kept = 0;
    for (let left = 0; left < count; merges++) {
      const middle = endOfRun(times, left, count);
      const end = endOfRun(times, middle, count);
      let previous: f64 = NaN;
      for (let right = middle; left < middle || right < end; ) {
        const a = left < middle ? get(times, left) : Infinity;
        const b = right < end ? get(times, right) : Infinity;
        const least = min(a, b);
        left += <i32>(a <= b);
        right += <i32>(b <= a);
        set(spare, kept, least);
        kept += <i32>(least !== previous);
        previous = least;
      }
      left = end;
    }
    copyCells(times, 0, spare, 0, kept);
    count = kept;
  }
  return count;
}

/**
 * Lays new samples over old ones. Old ones in `[clearFrom, clearTo)` go, and so does one whose new value is -Infinity.
 * Gives the count, and puts the first and last times at which anything differs into `difference`.
 */
export function overlay(
  oldTimes: usize,
  oldValues: usize,
  oldCount: i32,
  newTimes: usize,
  newValues: usize,
  newCount: i32,
  clearFrom: f64,
  clearTo: f64,
  times: usize,
  values: usize,
  difference: usize,
): i32 {
  let count = 0;
  let first = Infinity;
  let last = -Infinity;
  for (let o = 0, n = 0; o < oldCount || n < newCount; ) {
    const oldTime = o < oldCount ? get(oldTimes, o) : Infinity;
    const newTime = n < newCount ? get(newTimes, n) : Infinity;
    const time = min(oldTime, newTime);
    const before = oldTime === time ? get(oldValues, o++) : -Infinity;
    let after = before;
    if (newTime === time) after = get(newValues, n++);
    else if (time >= clearFrom && time < clearTo) after = -Infinity;
    if (reinterpret<i64>(before) !== reinterpret<i64>(after)) {
      if (time < first) first = time;
      last = time;
    }
    set(times, count, time);
    set(values, count, after);
    count += <i32>(after !== -Infinity);
  }
  set(difference, 0, first);
  set(difference, 1, last);
  return count;
}

/** The position of each key among ascending ones, which have them all. */
export function positionsIn(ascending: usize, count: i32, keys: usize, keyCount: i32, out: usize): void {
  const first = get(ascending, 0);
  for (let i = 0; i < keyCount; i++) {
    const key = get(keys, i);
    // Keys mostly follow each other without a hole.
    const guess = <i32>min(key - first, <f64>(count - 1));
    setIndex(out, i, get(ascending, guess) === key ? guess : lowerBound(ascending, 0, guess, key));
  }
}
