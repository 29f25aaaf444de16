// Row-wise kernels that fold one column into another. They run across rows, so paging never changes a bit.

import { get, lowerBound } from "./cells";

export enum Combine {
  /** For whole numbers, such as counts. sums.ts adds any others. */
  Add,
  Min,
  Max,
  /** Adds 1 where there is a value. */
  Count,
  /** Takes the value where there is a gap so far. */
  Fill,
  Divide,
  Subtract,
  /** Leaves a gap where the value is not 0. */
  Mask,
  /** Leaves a gap where the value is 0. */
  Unmask,
}

function combinePair(how: Combine, total: v128, value: v128): v128 {
  const hasValue = f64x2.eq(value, value);
  const hasTotal = f64x2.eq(total, total);
  if (how === Combine.Count) return f64x2.add(total, v128.and(hasValue, f64x2.splat(1)));
  if (how === Combine.Fill) return v128.bitselect(total, value, hasTotal);
  if (how === Combine.Divide) return f64x2.div(total, value);
  if (how === Combine.Subtract) return f64x2.sub(total, value);
  if (how === Combine.Mask) return v128.bitselect(total, f64x2.splat(NaN), f64x2.eq(value, f64x2.splat(0)));
  if (how === Combine.Unmask) return v128.bitselect(total, f64x2.splat(NaN), f64x2.ne(value, f64x2.splat(0)));
  let both = how === Combine.Min ? f64x2.pmin(total, value) : f64x2.pmax(total, value);
  if (how === Combine.Add) both = f64x2.add(total, value);
  return v128.bitselect(v128.bitselect(both, value, hasTotal), total, hasValue);
}

export function combine(how: Combine, totals: usize, values: usize, count: i32): void {
  const pairBytes = (<usize>(count & ~1)) << 3;
  for (let at: usize = 0; at < pairBytes; at += 16) {
    v128.store(totals + at, inline.always(combinePair(how, v128.load(totals + at), v128.load(values + at))));
  }
  if (count & 1) {
    const last = combinePair(how, v128.load64_zero(totals + pairBytes), v128.load64_zero(values + pairBytes));
    v128.store64_lane(totals + pairBytes, last, 0);
  }
}

/** The first row from `row` on whose wanted window does not start before `start`. It is mostly near. */
export function rowWanting(wanted: usize, row: i32, rowCount: i32, start: f64): i32 {
  let stride = 1;
  while (row + stride < rowCount && get(wanted, row + stride) < start) stride <<= 1;
  return lowerBound(wanted, row, min(row + stride, rowCount), start);
}

/** `combine` for a few values among many rows: each goes to the rows whose wanted window starts at its time. */
export function combineSparse(
  how: Combine,
  totals: usize,
  wanted: usize,
  rowCount: i32,
  starts: usize,
  values: usize,
  count: i32,
): void {
  for (let i = 0, row = 0; i < count; i++) {
    const start = get(starts, i);
    for (row = rowWanting(wanted, row, rowCount, start); row < rowCount && get(wanted, row) === start; row++) {
      const total = totals + ((<usize>row) << 3);
      v128.store64_lane(total, combinePair(how, v128.load64_zero(total), f64x2.splat(get(values, i))), 0);
    }
  }
}
