import { get, isGap, lowerBound, set } from "./cells";

/** A pixel's cells: the time and value of its first, least, greatest and last samples. */
const PIXEL_BYTES: usize = 64;

/**
 * Folds samples that lie in `[from, from + span)`, and follow those folded before, into `width` pixels.
 * A pixel with no sample is all gaps. Of equal values, the earliest is the peak.
 */
export function foldPeaks(
  times: usize,
  values: usize,
  count: i32,
  from: f64,
  span: f64,
  width: i32,
  pixels: usize,
): void {
  for (let start = 0, end = 0; start < count; start = end) {
    const index = min(Math.floor(((get(times, start) - from) * width) / span), <f64>(width - 1));
    end = lowerBound(times, start + 1, count, from + Math.ceil(((index + 1) * span) / width));
    let first = start;
    let last = end - 1;
    while (first <= last && !F64.isFinite(get(values, first))) first++;
    if (first > last) continue;
    while (!F64.isFinite(get(values, last))) last--;

    let lowAt = first;
    let highAt = first;
    let low = get(values, first);
    let high = low;
    for (let i = first + 1; i <= last; i++) {
      const value = get(values, i);
      if (value < low && F64.isFinite(value)) {
        low = value;
        lowAt = i;
      }
      if (value > high && F64.isFinite(value)) {
        high = value;
        highAt = i;
      }
    }

    const pixel = pixels + <usize>index * PIXEL_BYTES;
    const isNew = isGap(get(pixel, 0));
    if (isNew) keep(pixel, 0, times, values, first);
    if (isNew || low < get(pixel, 3)) keep(pixel, 2, times, values, lowAt);
    if (isNew || high > get(pixel, 5)) keep(pixel, 4, times, values, highAt);
    keep(pixel, 6, times, values, last);
  }
}

function keep(pixel: usize, cell: i32, times: usize, values: usize, index: i32): void {
  set(pixel, cell, get(times, index));
  set(pixel, cell + 1, get(values, index));
}
