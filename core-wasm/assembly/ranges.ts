// A list of ranges is a column that holds each one's `from` and `to`. They are sorted, and do not touch.
import { get } from "./cells";

export const ALL_TIME = memory.data<f64>([-Infinity, Infinity]);

export function fromAt(ranges: usize, index: i32): f64 {
  return get(ranges, 2 * index);
}

export function toAt(ranges: usize, index: i32): f64 {
  return get(ranges, 2 * index + 1);
}

/** The index of the first range that ends after a time, or `count`. */
export function firstEndingAfter(ranges: usize, count: i32, time: f64): i32 {
  let low = 0;
  while (low < count) {
    const middle = (low + count) >>> 1;
    if (toAt(ranges, middle) <= time) low = middle + 1;
    else count = middle;
  }
  return low;
}

export function overlapsAny(ranges: usize, count: i32, from: f64, to: f64): bool {
  const index = firstEndingAfter(ranges, count, from);
  return index < count && fromAt(ranges, index) < to;
}
