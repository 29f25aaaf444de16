// Bit packing: each number is `base + step * offset`, and the offsets lie end to end, lowest bit first.
import { cursor, moveTo, skip } from "./bytes";
import { at, numberAt, pairAt } from "./columns";

export const MAX_WIDTH = 52;

/** The mantissa of `2^52 + n` is `n`. */
const TWO_TO_52: f64 = 4503599627370496;

function packedBytes(count: i32, width: i32): usize {
  return usize((count * width + 7) >> 3);
}

function maskOf(width: i32): u64 {
  return (u64(1) << u64(width)) - 1;
}

/** A number outside the frame leaves meaningless bits in its own slot. */
export function pack(column: usize, count: i32, base: f64, step: f64, width: i32): void {
  if (width === 0) return;
  const mask = maskOf(width);
  const inverse = 1 / step;
  const bases = f64x2.splat(base);
  const inverses = f64x2.splat(inverse);
  const shifters = f64x2.splat(TWO_TO_52);
  const masks = i64x2.splat(mask);
  const bits = u64(width);
  let output = cursor;
  let pending: u64 = 0;
  let pendingBits: u64 = 0;
  // As many offsets at a time as fit in a word beside seven pending bits.
  for (let index = 0; index < count; ) {
    let group: u64;
    let filled = pendingBits;
    if (width <= 28 && index + 2 <= count) {
      let offsets = v128.and(f64x2.add(f64x2.mul(f64x2.sub(pairAt(column, index), bases), inverses), shifters), masks);
      if (width <= 14 && index + 4 <= count) {
        const next = f64x2.add(f64x2.mul(f64x2.sub(pairAt(column, index + 2), bases), inverses), shifters);
        offsets = v128.or(offsets, i64x2.shl(v128.and(next, masks), 2 * width));
        filled += 2 * bits;
        index += 2;
      }
      group = i64x2.extract_lane(offsets, 0) | (i64x2.extract_lane(offsets, 1) << bits);
      filled += 2 * bits;
      index += 2;
    } else {
      group = reinterpret<u64>((numberAt(column, index++) - base) * inverse + TWO_TO_52) & mask;
      filled += bits;
    }
    pending |= group << pendingBits;
    store<u64>(output, pending);
    output += usize(filled >> 3);
    pending >>= filled & 56;
    pendingBits = filled & 7;
  }
  moveTo(cursor + packedBytes(count, width));
}

/** Fills the column up to the next multiple of four numbers. */
export function unpack(column: usize, count: i32, base: f64, step: f64, width: i32): void {
  const packed = cursor;
  if (!skip(packedBytes(count, width))) return;
  const mask = maskOf(width);
  if (2 * width > MAX_WIDTH) {
    for (let index = 0, bit = 0; index < count; index++, bit += width) {
      store<f64>(at(column, index), base + step * f64(i64(wordAt(packed, bit) & mask)));
    }
    return;
  }
  // Both lanes hold the same word. The second keeps its offset `width` bits up, and a smaller exponent makes up for it.
  const masks = i64x2(mask, mask << u64(width));
  const exponents = f64x2(TWO_TO_52, f64(i64(1) << i64(52 - width)));
  const bases = f64x2.splat(base);
  const steps = f64x2.splat(step);
  for (let index = 0, bit = 0; index < count; index += 4, bit += 4 * width) {
    const first = v128.or(v128.and(i64x2.splat(wordAt(packed, bit)), masks), exponents);
    const second = v128.or(v128.and(i64x2.splat(wordAt(packed, bit + 2 * width)), masks), exponents);
    v128.store(at(column, index), f64x2.add(f64x2.mul(f64x2.sub(first, exponents), steps), bases));
    v128.store(at(column, index), f64x2.add(f64x2.mul(f64x2.sub(second, exponents), steps), bases), 16);
  }
}

/** At least 57 bits, from `bit` on. */
function wordAt(packed: usize, bit: i32): u64 {
  return load<u64>(packed + usize(bit >> 3)) >> u64(bit & 7);
}
