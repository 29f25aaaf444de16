// Chooses how to pack whole numbers. Any choice decodes, so this file can change without a new format version.
import { at, bitsFor, greatestCommonDivisor, numberAt, pairAt, ROUNDER } from "./columns";

const SAMPLE_SIZE = 16;

/** What a patch costs beyond the number's own bits: its position, the varint's waste, and a penalty for being slow. */
const PATCH_BITS = 20;

/** The frame that `chooseFrame` chose: `base + step * offset`, for offsets of `width` bits, and what falls outside. */
export let base: f64 = 0;
export let step: f64 = 1;
export let width = 0;
export let patchCount = 0;

// Where most of the numbers lie: a sample's range without its lowest and its highest.
let usualLow: f64 = 0;
let usualHigh: f64 = 0;

/** Whether the differences of neighbours pack tighter than the numbers. Call it before `chooseFrame`. */
export function prefersDeltas(column: usize, count: i32): bool {
  usualLow = usualHigh = numberAt(column, 0);
  if (count < 4) return false;
  // The first lane follows the numbers and the second their differences.
  let lowest = f64x2.splat(Infinity);
  let low = lowest;
  let highest = f64x2.splat(-Infinity);
  let high = highest;
  for (let index = 1, stride = (count / SAMPLE_SIZE) | 1; index < count; index += stride) {
    const number = numberAt(column, index);
    const both = f64x2(number, number - numberAt(column, index - 1));
    low = f64x2.pmin(low, f64x2.pmax(lowest, both));
    lowest = f64x2.pmin(lowest, both);
    high = f64x2.pmax(high, f64x2.pmin(highest, both));
    highest = f64x2.pmax(highest, both);
  }
  const spread = f64x2.sub(high, low);
  const deltas = 2 * f64x2.extract_lane(spread, 1) < f64x2.extract_lane(spread, 0);
  usualLow = deltas ? f64x2.extract_lane(low, 1) : f64x2.extract_lane(low, 0);
  usualHigh = deltas ? f64x2.extract_lane(high, 1) : f64x2.extract_lane(high, 0);
  return deltas;
}

/** The column must have room for three more numbers. */
export function chooseFrame(column: usize, count: i32): void {
  const padding = f64x2.splat(usualLow);
  v128.store(at(column, count), padding);
  v128.store(at(column, count + 1), padding);
  let lows = padding;
  let highs = padding;
  for (let index = 0; index < count; index += 4) {
    const first = pairAt(column, index);
    const second = pairAt(column, index + 2);
    lows = f64x2.pmin(lows, f64x2.pmin(first, second));
    highs = f64x2.pmax(highs, f64x2.pmax(first, second));
  }
  base = min(f64x2.extract_lane(lows, 0), f64x2.extract_lane(lows, 1));
  const spread = max(f64x2.extract_lane(highs, 0), f64x2.extract_lane(highs, 1)) - base;
  step = spread === 0 ? 1 : commonStep(column, count, spread);
  width = bitsFor(spread / step);
  patchCount = 0;
  narrowFrame(column, count);
}

function commonStep(column: usize, count: i32, spread: f64): f64 {
  const bases = f64x2.splat(base);
  const rounders = f64x2.splat(ROUNDER);
  let common = spread;
  for (let index = 0; index < count && common > 1; index += 2) {
    const steps = f64x2.splat(common);
    const inverses = f64x2.splat(1 / common);
    for (; index < count; index += 2) {
      const distances = f64x2.sub(pairAt(column, index), bases);
      const offsets = f64x2.sub(f64x2.add(f64x2.mul(distances, inverses), rounders), rounders);
      if (!v128.any_true(f64x2.ne(f64x2.mul(offsets, steps), distances))) continue;
      common = greatestCommonDivisor(common, f64x2.extract_lane(distances, 0));
      if (common > 1) common = greatestCommonDivisor(common, f64x2.extract_lane(distances, 1));
      break;
    }
  }
  return common;
}

/** Leaves outliers to patches where that is smaller. */
function narrowFrame(column: usize, count: i32): void {
  const lowest = base;
  const fullWidth = width;
  const usualSpread = (usualHigh - usualLow) / step;
  // When the lowest number is also a usual one, the column may mostly rest there.
  if (fullWidth > 4 && usualLow === lowest && usualSpread > 0) tryFrame(column, count, lowest, 0, fullWidth);
  // One bit less is seldom worth a pass, unless it is the only bit.
  const widest = fullWidth === 1 ? 0 : fullWidth - 2;
  for (let narrow = bitsFor(usualSpread); narrow <= widest; narrow++) {
    if (count * narrow >= frameBits(count, width, patchCount, fullWidth)) return;
    const spare = largestOffset(narrow) - usualSpread;
    const centred = usualLow - step * floor(spare / 2);
    if (centred > lowest) tryFrame(column, count, centred, narrow, fullWidth);
    if (usualLow - step * spare <= lowest) tryFrame(column, count, lowest, narrow, fullWidth);
  }
}

function frameBits(count: i32, offsetWidth: i32, patches: i32, fullWidth: i32): i32 {
  return count * offsetWidth + patches * (PATCH_BITS + fullWidth);
}

function tryFrame(column: usize, count: i32, low: f64, narrow: i32, fullWidth: i32): void {
  const outside = countOutside(column, count, low, low + step * largestOffset(narrow));
  if (frameBits(count, narrow, outside, fullWidth) >= frameBits(count, width, patchCount, fullWidth)) return;
  base = low;
  width = narrow;
  patchCount = outside;
}

export function largestOffset(offsetWidth: i32): f64 {
  return f64((i64(1) << i64(offsetWidth)) - 1);
}

function countOutside(column: usize, count: i32, low: f64, high: f64): i32 {
  const lows = f64x2.splat(low);
  const highs = f64x2.splat(high);
  let counts = i64x2.splat(0);
  let index = 0;
  do {
    const pair = pairAt(column, index);
    counts = i64x2.sub(counts, v128.or(f64x2.lt(pair, lows), f64x2.gt(pair, highs)));
    index += 2;
  } while (index < count);
  return i32(i64x2.extract_lane(counts, 0) + i64x2.extract_lane(counts, 1));
}
