// A window's rollup is two numbers, so that it can go on in the next piece of samples or be pooled with another's:
// `value`, and `extra`, which is the count for a sum and the sample's time for the others.
import { get, isGap, lowerBound, set } from "./cells";
import { boundaryAt, intervalAt } from "./grid";
import { addTerms, clearSum, plus, shortTotal, totalOf } from "./sums";

export enum Fold {
  Sum,
  Min,
  Max,
  First,
  Last,
  /** Only pooled here: holds.ts folds them. */
  Hold,
}

/**
 * Folds samples into the windows that hold their times plus `shift`, after the `windowCount` windows already there.
 * Only windows with a sample are listed. `lasts` gets the shifted time of each one's last sample. Gives the new count.
 * `sum` is the last window's sum before it is rounded, both before and after.
 */
export function foldWindows(
  fold: Fold,
  times: usize,
  samples: usize,
  count: i32,
  shift: f64,
  grid: usize,
  starts: usize,
  values: usize,
  extras: usize,
  lasts: usize,
  windowCount: i32,
  sum: usize,
): i32 {
  let index = intervalAt(grid, get(times, 0) + shift) - 1;
  for (let i = 0; i < count; ) {
    // It is mostly the next window, and guessing so keeps a division off the path from one window to the next.
    index += 1;
    let end = boundaryAt(grid, index + 1) - shift;
    if (get(times, i) >= end) {
      index = intervalAt(grid, get(times, i) + shift);
      end = boundaryAt(grid, index + 1) - shift;
    }
    const start = boundaryAt(grid, index);
    const resumed = i === 0 && windowCount > 0 && get(starts, windowCount - 1) === start;
    if (resumed) windowCount--;
    let value = resumed ? get(values, windowCount) : get(samples, i);
    let extra = resumed ? get(extras, windowCount) : fold === Fold.Sum ? 0 : get(times, i);
    const from = i;
    if (!resumed) i++;
    if (fold === Fold.Sum) {
      while (i + 3 < count && get(times, i + 3) < end) i += 4;
      while (i < count && get(times, i) < end) i++;
      value = inline.always(shortTotal(samples, from, i));
      if (isGap(value) || resumed || i === count) {
        if (!resumed) clearSum(sum);
        addTerms(sum, samples, from, i, value);
        value = totalOf(sum);
      }
      extra += <f64>(i - from);
    } else if (fold === Fold.Min || fold === Fold.Max) {
      const sign: f64 = fold === Fold.Min ? -1 : 1;
      let best = value * sign;
      for (; i < count && get(times, i) < end; i++) {
        const candidate = get(samples, i) * sign;
        if (candidate > best) {
          best = candidate;
          extra = get(times, i);
        }
      }
      value = best * sign;
    } else {
      let stride = 1;
      while (i + stride < count && get(times, i + stride) < end) stride <<= 1;
      i = lowerBound(times, i, min(i + stride, count), end);
      if (fold === Fold.Last) {
        value = get(samples, i - 1);
        extra = get(times, i - 1);
      }
    }
    set(starts, windowCount, start);
    set(values, windowCount, value);
    set(extras, windowCount, extra);
    set(lasts, windowCount++, get(times, i - 1) + shift);
  }
  return windowCount;
}

/** Pools one target's rollups into those of the targets before it, as if the fold had seen all their samples. */
export function poolWindows(
  fold: Fold,
  values: usize,
  extras: usize,
  count: i32,
  pooled: usize,
  pooledExtras: usize,
): void {
  for (let i = 0; i < count; i++) {
    let value = get(values, i);
    let extra = get(extras, i);
    const oldValue = get(pooled, i);
    const oldExtra = get(pooledExtras, i);
    if (isGap(value)) continue;
    if (!isGap(oldValue)) {
      if (fold === Fold.Hold && (extra === 0 || oldExtra === 0)) {
        if (oldExtra > 0) continue;
      } else if (fold === Fold.Sum || fold === Fold.Hold) {
        value = fold === Fold.Sum ? plus(value, oldValue) : value + oldValue;
        extra += oldExtra;
        if (isGap(value)) value = Infinity;
      } else if (fold === Fold.First || value === oldValue) {
        if (extra >= oldExtra) continue;
      } else if (value > oldValue === (fold === Fold.Min)) continue;
    }
    set(pooled, i, value);
    set(pooledExtras, i, extra);
  }
}

/**
 * Keeps in place only the windows that a row may read: for each wanted start, the last window not after it.
 * The last two stay too: one may go on, and the one before it may fill. Gives the new count.
 */
export function thinWindows(
  starts: usize,
  values: usize,
  extras: usize,
  lasts: usize,
  count: i32,
  wanted: usize,
  wantedCount: i32,
): i32 {
  let kept = 0;
  for (let i = 0, w = 0; i < count; i++) {
    while (w < wantedCount && get(wanted, w) < get(starts, i)) w++;
    if (i < count - 2 && (w === wantedCount || get(wanted, w) >= get(starts, i + 1))) continue;
    set(starts, kept, get(starts, i));
    set(values, kept, get(values, i));
    set(extras, kept, get(extras, i));
    set(lasts, kept++, get(lasts, i));
  }
  return kept;
}

/** What is made of a window's two numbers. */
export enum Finish {
  Value,
  Extra,
  Mean,
  /** A window whose samples hold for no time has the latest one's value in place of an area. */
  TimeWeightedMean,
  Integral,
}

/** Gives the column of results, which is `out` unless it is one of the others. `perMs` is an integral's unit of time. */
export function finishWindows(finish: Finish, values: usize, extras: usize, count: i32, perMs: f64, out: usize): usize {
  if (finish === Finish.Value) return values;
  if (finish === Finish.Extra) return extras;
  for (let i = 0; i < count; i++) {
    const value = get(values, i);
    const extra = get(extras, i);
    if (finish === Finish.Mean) set(out, i, value / extra);
    else if (finish === Finish.TimeWeightedMean) set(out, i, value / max(extra, 1));
    else set(out, i, extra === 0 || isGap(value) ? extra : value / perMs);
  }
  return out;
}
