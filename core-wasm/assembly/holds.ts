import { get, isGap, set } from "./cells";
import { boundaryAt, intervalAt } from "./grid";

/** Until when each regular sample holds. `afterLast` is the time of the sample after these, or of the last itself. */
export function holdEnds(times: usize, count: i32, afterLast: f64, maxAge: f64, cap: f64, ends: usize): void {
  for (let i = 0; i < count; i++) {
    const time = get(times, i);
    let end = i + 1 < count ? get(times, i + 1) : afterLast;
    if (end > time + maxAge) end = time + maxAge;
    if (end > cap) end = cap;
    if (end < time) end = time;
    set(ends, i, end);
  }
}

/**
 * Folds holds, cut by the ranges and the windows, after the `windowCount` windows already there. A window has an area
 * and a duration; while its duration is 0, its area is the value of its latest sample. Gives the new count.
 */
export function foldHolds(
  times: usize,
  ends: usize,
  values: usize,
  sampleLasts: usize,
  count: i32,
  rangeStarts: usize,
  rangeEnds: usize,
  rangeCount: i32,
  grid: usize,
  starts: usize,
  areas: usize,
  durations: usize,
  lasts: usize,
  windowCount: i32,
): i32 {
  let windowEnd = -Infinity;
  let area: f64 = 0;
  let duration: f64 = 0;
  for (let i = 0, range = 0; i < count; i++) {
    const time = get(times, i);
    const end = get(ends, i);
    const value = get(values, i);
    // A hold of no time still marks its millisecond.
    const reach = end > time ? end : time + 1;
    while (range < rangeCount && get(rangeEnds, range) <= time) range++;
    for (let r = range; r < rangeCount && get(rangeStarts, r) < reach; r++) {
      let from = time;
      let to = reach;
      if (from < get(rangeStarts, r)) from = get(rangeStarts, r);
      if (to > get(rangeEnds, r)) to = get(rangeEnds, r);
      while (from < to) {
        if (from >= windowEnd) {
          const index = intervalAt(grid, from);
          const start = boundaryAt(grid, index);
          windowEnd = boundaryAt(grid, index + 1);
          const resumed = windowCount > 0 && get(starts, windowCount - 1) === start;
          if (!resumed) set(starts, windowCount++, start);
          area = resumed ? get(areas, windowCount - 1) : 0;
          duration = resumed ? get(durations, windowCount - 1) : 0;
        }
        let until = to;
        if (until > windowEnd) until = windowEnd;
        if (end > time) {
          area = (duration > 0 ? area : 0) + value * (until - from);
          duration += until - from;
        } else if (duration === 0) area = value;
        // Opposite infinities are a fault, not a gap.
        if (isGap(area)) area = Infinity;
        set(areas, windowCount - 1, area);
        set(durations, windowCount - 1, duration);
        set(lasts, windowCount - 1, get(sampleLasts, i));
        from = until;
      }
    }
  }
  return windowCount;
}
