import { get, isGap, set } from "./cells";
import { boundaryAt, intervalAt } from "./grid";

/**
 * Shares out amounts, each evenly over its own `[from, to)`, among the ranges and, unless `grid` is 0, its intervals.
 * A share is a sample at its own last millisecond. Gaps have none. Gives the number of shares.
 */
export function shareOut(
  froms: usize,
  tos: usize,
  amounts: usize,
  count: i32,
  rangeStarts: usize,
  rangeEnds: usize,
  rangeCount: i32,
  grid: usize,
  times: usize,
  shares: usize,
): i32 {
  let made = 0;
  let intervalEnd = grid ? -Infinity : Infinity;
  // The end of the range and of the interval in which the last share lay. Most amounts end before it, and stay whole.
  let wholeUntil = -Infinity;
  for (let i = 0, range = 0; i < count; i++) {
    const amount = get(amounts, i);
    if (isGap(amount)) continue;
    const start = get(froms, i);
    const end = get(tos, i);
    if (end <= wholeUntil) {
      set(times, made, end - 1);
      set(shares, made++, amount);
      continue;
    }
    while (range < rangeCount && get(rangeEnds, range) <= start) range++;
    for (let r = range; r < rangeCount && get(rangeStarts, r) < end; r++) {
      let from = start;
      let to = end;
      if (from < get(rangeStarts, r)) from = get(rangeStarts, r);
      if (to > get(rangeEnds, r)) to = get(rangeEnds, r);
      while (from < to) {
        if (from >= intervalEnd) intervalEnd = boundaryAt(grid, intervalAt(grid, from) + 1);
        let until = to;
        if (until > intervalEnd) until = intervalEnd;
        set(times, made, until - 1);
        set(shares, made++, until - from === end - start ? amount : (amount * (until - from)) / (end - start));
        from = until;
        wholeUntil = min(intervalEnd, get(rangeEnds, r));
      }
    }
  }
  return made;
}
