import { fillCells, get, set } from "./cells";

enum Fall {
  None,
  Glitch,
  Correction,
}

/**
 * The step that ends at each sample, or a gap where none does. Around the samples, `previous` is the value just before,
 * `older` the last that differs from it, and `next` the first after that differs from the last; each may be a gap.
 * `wraps` is a gap for a counter that does not wrap. Marks in `falls` what deserves a notice, and gives their count.
 */
export function findSteps(
  values: usize,
  count: i32,
  older: f64,
  previous: f64,
  next: f64,
  isCounter: bool,
  wraps: f64,
  steps: usize,
  falls: usize,
): i32 {
  let notices = 0;
  fillCells(falls, 0, count, <f64>Fall.None);
  for (let i = 0, end = 0; i < count; i = end) {
    const value = get(values, i);
    end = i + 1;
    while (end < count && get(values, end) === value) end++;
    const isNew = value !== previous;
    const from = isCounter && previous < older && value >= older ? older : previous;
    if (isNew) {
      older = previous;
      previous = value;
    }
    const isGlitch = isCounter && value < older && (end < count ? get(values, end) : next) >= older;
    let step = isGlitch ? NaN : 0;
    if (end > i + 1) fillCells(steps, i + 1, end, step);
    let fall = isGlitch && isNew ? Fall.Glitch : Fall.None;
    if (isNew && !isGlitch) {
      step = value - from;
      if (isCounter && step < 0) {
        if (value >= from / 2) fall = Fall.Correction;
        else step = wraps > 0 ? value + wraps - from : value;
      }
    }
    set(steps, i, step);
    if (fall !== Fall.None) {
      set(falls, i, <f64>fall);
      notices++;
    }
  }
  return notices;
}
