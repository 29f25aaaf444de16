// Bit packing: each number is `base + step * offset`, and the offsets lie end to end, lowest bit first.
import { cursor, moveTo, skip } from "./bytes";
import { at, numberAt } from "./columns";

export const MAX_WIDTH = 52;

/** The mantissa of `2^52 + n` is `n`. */
const TWO_TO_52: f64 = 4503599627370496;

/** Two offsets, up to six bits into a byte, fit in a mantissa. */
const MAX_PAIRED_WIDTH = 23;

function packedBytes(count: i32, width: i32): usize {
  return usize((count * width + 7) >> 3);
}

function maskOf(width: i32): u64 {
  return (u64(1) << u64(width)) - 1;
}

/** A number outside the frame leaves meaningless bits in its own slot. */
export function pack(column: usize, count: i32, base: f64, step: f64, width: i32): void {
  if (width === 0) return;
  const grouped = width <= 28 ? count & ~7 : 0;
  if (grouped > 0) packInFours(column, grouped, base, 1 / step, width);
  if (grouped < count) packSingly(at(column, grouped), count - grouped, base, 1 / step, width);
}

function offsetPair(pair: v128, bases: v128, inverses: v128, masks: v128): v128 {
  return v128.and(f64x2.add(f64x2.mul(f64x2.sub(pair, bases), inverses), f64x2.splat(TWO_TO_52)), masks);
}

/** Writes `bits` at `bit`, after the `pending` bits that share its first byte. Gives the new pending bits. */
function append(output: usize, bit: i32, pending: u64, bits: u64, length: i32): u64 {
  const word = pending | (bits << u64(bit & 7));
  store<u64>(output + usize(bit >> 3), word);
  return word >> u64(((bit & 7) + length) & 56);
}

function packInFours(column: usize, count: i32, base: f64, inverse: f64, width: i32): void {
  const bases = f64x2.splat(base);
  const inverses = f64x2.splat(inverse);
  const masks = i64x2.splat(maskOf(width));
  const output = cursor;
  const end = at(column, count);
  let input = column;
  let pending: u64 = 0;
  let bit = 0;
  do {
    const first = offsetPair(v128.load(input), bases, inverses, masks);
    const second = offsetPair(v128.load(input, 16), bases, inverses, masks);
    const odd = i64x2.shl(v128.shuffle<u64>(first, second, 1, 3), width);
    const pairs = v128.or(v128.shuffle<u64>(first, second, 0, 2), odd);
    const low = i64x2.extract_lane(pairs, 0);
    const high = i64x2.extract_lane(pairs, 1);
    if (width <= 14) {
      pending = append(output, bit, pending, low | (high << i64(2 * width)), 4 * width);
    } else {
      pending = append(output, bit, pending, low, 2 * width);
      pending = append(output, bit + 2 * width, pending, high, 2 * width);
    }
    bit += 4 * width;
    input += 32;
  } while (input < end);
  moveTo(output + packedBytes(count, width));
}

function packSingly(column: usize, count: i32, base: f64, inverse: f64, width: i32): void {
  const output = cursor;
  let pending: u64 = 0;
  let index = 0;
  do {
    const offset = reinterpret<u64>((numberAt(column, index) - base) * inverse + TWO_TO_52) & maskOf(width);
    pending = append(output, index * width, pending, offset, width);
  } while (++index < count);
  moveTo(output + packedBytes(count, width));
}

export function unpack(column: usize, count: i32, base: f64, step: f64, width: i32): void {
  const packed = cursor;
  if (!skip(packedBytes(count, width))) return;
  let index = width <= MAX_PAIRED_WIDTH ? count & ~7 : 0;
  if (index > 0) unpackInEights(packed, column, index, base, step, width);
  if (index === count) return;
  do {
    const bit = index * width;
    const offset = (load<u64>(packed + usize(bit >> 3)) >> u64(bit & 7)) & maskOf(width);
    store<f64>(at(column, index), base + step * f64(i64(offset)));
  } while (++index < count);
}

// Lanes cannot shift by different amounts. So each lane masks its offset where it lies, and takes the exponent that
// makes that offset's lowest bit worth one.
function masksAt(bit: i32, width: i32): v128 {
  return i64x2.shl(i64x2(maskOf(width), maskOf(width) << u64(width)), bit & 7);
}

function exponentsAt(bit: i32, width: i32): v128 {
  const exponent = i64(1023 + 52 - (bit & 7));
  return i64x2.shl(i64x2(exponent, exponent - i64(width)), 52);
}

function numberPair(bytes: usize, masks: v128, exponents: v128, bases: v128, steps: v128): v128 {
  const offsets = f64x2.sub(v128.or(v128.and(v128.load64_splat(bytes), masks), exponents), exponents);
  return f64x2.add(f64x2.mul(offsets, steps), bases);
}

/** Eight offsets take `width` whole bytes, so every eight lie alike. */
function unpackInEights(packed: usize, column: usize, count: i32, base: f64, step: f64, width: i32): void {
  const bases = f64x2.splat(base);
  const steps = f64x2.splat(step);
  const masks0 = masksAt(0, width);
  const exponents0 = exponentsAt(0, width);
  const masks2 = masksAt(2 * width, width);
  const exponents2 = exponentsAt(2 * width, width);
  const masks4 = masksAt(4 * width, width);
  const exponents4 = exponentsAt(4 * width, width);
  const masks6 = masksAt(6 * width, width);
  const exponents6 = exponentsAt(6 * width, width);
  const end = at(column, count);
  let input = packed;
  let output = column;
  do {
    v128.store(output, numberPair(input, masks0, exponents0, bases, steps));
    v128.store(output, numberPair(input + usize((2 * width) >> 3), masks2, exponents2, bases, steps), 16);
    v128.store(output, numberPair(input + usize((4 * width) >> 3), masks4, exponents4, bases, steps), 32);
    v128.store(output, numberPair(input + usize((6 * width) >> 3), masks6, exponents6, bases, steps), 48);
    input += usize(width);
    output += 64;
  } while (output < end);
}
