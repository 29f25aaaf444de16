// Guesses, from a small sample, what turns values into whole numbers. A bad guess costs bytes, never a bit of a value.
import { at, bitsFor, MAX_WHOLE, numberAt } from "./columns";

export const SAMPLE_SIZE = 16;
export const sample = memory.data(SAMPLE_SIZE * 8, 16);
export let sampleCount = 0;

const EXCEPTION_BITS = 72;
const MAX_DIVISOR: f64 = 1e15;
/** Past this, rounding errors make any number look whole. */
const MAX_SCALED: f64 = 1e13;
/** Past this, the digits of a 32-bit float take more room than its bits. */
const MAX_SCALED_FLOAT: f64 = 1e7;
/** The relative error that a few operations on doubles leave. */
const ROUNDING_ERROR: f64 = 1e-15;

/** Takes up to `size` values, about `stride` apart. Zeros, repeats and non-finite values tell nothing, so it looks on. */
export function takeSample(values: usize, count: i32, stride: i32, size: i32): void {
  let taken = 0;
  let previous: f64 = 0;
  for (let index = 0; index < count && taken < size; ) {
    const magnitude = abs(numberAt(values, index));
    if (magnitude > 0 && magnitude < Infinity && magnitude !== previous) {
      store<f64>(at(sample, taken++), magnitude);
      previous = magnitude;
      index += stride;
    } else {
      index += 1 + (stride >> 3);
    }
  }
  sampleCount = taken;
}

/** Lenient, because the difference of two large decimals is many ULPs from a decimal. */
function isNearlyWhole(scaled: f64): bool {
  const error = abs(scaled - nearest(scaled));
  if (scaled > MAX_SCALED) return error === 0 && scaled <= MAX_WHOLE;
  return error <= scaled * ROUNDING_ERROR || (error <= scaled * 1e-8 && error < 1e-4);
}

/** The power of ten that makes `scaled` whole, or 0. */
function decimalMultiplier(scaled: f64): f64 {
  for (let power: f64 = 10; power <= MAX_DIVISOR && scaled * power <= MAX_SCALED; power *= 10) {
    if (isNearlyWhole(scaled * power)) return power;
  }
  return 0;
}

/** The denominator of a fraction such as a mean, by continued fractions, or 0. */
function fractionMultiplier(scaled: f64): f64 {
  let previous: f64 = 0;
  let denominator: f64 = 1;
  let remainder = scaled - floor(scaled);
  while (true) {
    const inverse = 1 / remainder;
    const next = floor(inverse) * denominator + previous;
    const numerator = scaled * next;
    // Every number is close to some fraction with terms this large.
    if (!(numerator * next <= MAX_SCALED)) return 0;
    if (abs(numerator - nearest(numerator)) <= numerator * ROUNDING_ERROR) return next;
    previous = denominator;
    denominator = next;
    remainder = inverse - floor(inverse);
  }
}

/** Whether the exceptions that a larger divisor saves outweigh the bits that it adds to every value. */
function isWorthMultiplying(divisor: f64, multiplier: f64): bool {
  let unpaidBits = bitsFor(multiplier) * sampleCount;
  for (let index = 0; index < sampleCount && unpaidBits > 0; index++) {
    const scaled = numberAt(sample, index) * divisor;
    if (!isNearlyWhole(scaled) && isNearlyWhole(scaled * multiplier)) unpaidBits -= EXCEPTION_BITS;
  }
  return unpaidBits <= 0;
}

/** A divisor under which most of the sample is nearly whole, or 0. */
export function commonDivisor(): f64 {
  let divisor: f64 = 1;
  let misfits = 0;
  for (let index = 0; index < sampleCount; index++) {
    const scaled = numberAt(sample, index) * divisor;
    if (isNearlyWhole(scaled)) continue;
    let multiplier = decimalMultiplier(scaled);
    if (multiplier === 0 || multiplier > 1e9) {
      const denominator = fractionMultiplier(scaled);
      if (denominator > 0) multiplier = denominator;
    }
    if (multiplier > 0 && divisor * multiplier <= MAX_DIVISOR && isWorthMultiplying(divisor, multiplier)) {
      divisor *= multiplier;
    } else if (2 * ++misfits > sampleCount) {
      return 0;
    }
  }
  return divisor;
}

/** The power of ten under which all of the sample is nearly whole, or 0. */
export function decimalDivisor(): f64 {
  let divisor: f64 = 1;
  for (let index = 0; index < sampleCount && divisor > 0; index++) {
    const scaled = numberAt(sample, index) * divisor;
    if (!isNearlyWhole(scaled)) divisor *= decimalMultiplier(scaled);
  }
  return divisor <= MAX_DIVISOR ? divisor : 0;
}

export function isSampleOfFloats(): bool {
  for (let index = 0; index < sampleCount; index++) {
    if (f64(f32(numberAt(sample, index))) !== numberAt(sample, index)) return false;
  }
  return true;
}

/** The power of ten whose decimals, rounded to 32-bit floats, give all of the sample, or 0. */
export function floatDivisor(): f64 {
  let divisor: f64 = 1;
  for (let index = 0; index < sampleCount; index++) {
    const value = numberAt(sample, index);
    if (value > MAX_WHOLE) return 0;
    while (f64(f32(nearest(value * divisor) / divisor)) !== value) {
      divisor *= 10;
      if (value * divisor > MAX_SCALED_FLOAT || divisor > MAX_DIVISOR) return 0;
    }
  }
  return divisor;
}

/** Whether every value of the sample is the double nearest to a whole number over `divisor`. */
export function isSampleExact(divisor: f64): bool {
  for (let index = 0; index < sampleCount; index++) {
    const value = numberAt(sample, index);
    if (nearest(value * divisor) / divisor !== value) return false;
  }
  return true;
}
