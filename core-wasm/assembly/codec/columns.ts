// The codec holds whole numbers as doubles: V8 has no fast vector conversion between 64-bit integers and doubles.
// Hot loops are `do ... while`, because V8 moves constants out of a loop only if its body is sure to run.

export const CHUNK_SAMPLES = 1024;

/** A working column, with room for a vector loop to overshoot. */
export const COLUMN_BYTES = CHUNK_SAMPLES * 8 + 64;

/** Whole numbers stay within this of zero, so that the spread of their differences fits a mantissa. */
export const MAX_WHOLE: f64 = 562949953421312; // 2^49

/** Adding this to a number within 2^51 of zero rounds it and leaves it in the mantissa's low bits. */
export const ROUNDER: f64 = 6755399441055744; // 1.5 * 2^52

export function at(column: usize, index: i32): usize {
  return column + (usize(index) << 3);
}

export function numberAt(column: usize, index: i32): f64 {
  return load<f64>(at(column, index));
}

export function bitsAt(column: usize, index: i32): u64 {
  return load<u64>(at(column, index));
}

export function pairAt(column: usize, index: i32): v128 {
  return v128.load(at(column, index));
}

/** Bits needed for the whole numbers `0..largest`. */
export function bitsFor(largest: f64): i32 {
  return 64 - i32(clz(i64(largest)));
}

export function greatestCommonDivisor(first: f64, second: f64): f64 {
  let a = i64(abs(first));
  let b = i64(abs(second));
  if (a === 0 || b === 0) return f64(a | b);
  const twos = ctz(a | b);
  a >>= ctz(a);
  while (b !== 0) {
    b >>= ctz(b);
    const difference = abs(b - a);
    a = min(a, b);
    b = difference;
  }
  return f64(a << twos);
}
