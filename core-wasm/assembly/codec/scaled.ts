// Segments that approximate each value from an integer, correct it by a few ULPs, and list the rest as exceptions.
import { malformed, readBits64, readUnsigned, writeBits64, writeVarint } from "./bytes";
import { at, bitsAt, COLUMN_BYTES, MAX_WHOLE, pairAt, ROUNDER } from "./columns";
import { MAX_CORRECTION, readExceptions, setExceptionsAside, writeExceptions } from "./exceptions";
import { readIntegers, writeIntegers } from "./integers";
import {
  FLOAT_BITS,
  HAS_CORRECTIONS,
  HAS_EXCEPTIONS,
  HAS_FACTOR,
  KIND_BITS,
  RATIO,
  ROUNDED_RATIO,
  startSegment,
} from "./segment";

const integers = memory.data(COLUMN_BYTES, 16);
const corrections = memory.data(COLUMN_BYTES, 16);

/** NaN becomes the lower bound. */
function clamp(pair: v128, limit: f64): v128 {
  return f64x2.pmin(f64x2.splat(limit), f64x2.pmax(f64x2.splat(-limit), pair));
}

function roundToFloats(column: usize, count: i32): void {
  for (let index = 0; index < count; index += 2) {
    v128.store(at(column, index), f64x2.promote_low_f32x4(f32x4.demote_f64x2_zero(pairAt(column, index))));
  }
}

function nearestWhole(pair: v128): v128 {
  const rounders = f64x2.splat(ROUNDER);
  return f64x2.sub(f64x2.add(clamp(pair, MAX_WHOLE), rounders), rounders);
}

/** Fills `integers`, and `corrections` with the values that a reader would get from them. */
function approximateByRatios(values: usize, count: i32, divisor: f64): void {
  const divisors = f64x2.splat(divisor);
  let index = 0;
  do {
    const whole = nearestWhole(f64x2.mul(pairAt(values, index), divisors));
    v128.store(at(integers, index), whole);
    v128.store(at(corrections, index), f64x2.div(whole, divisors));
    index += 2;
  } while (index < count);
}

/** As `approximateByRatios`, with the bits of 32-bit floats for integers. */
function approximateByFloats(values: usize, count: i32): void {
  let index = 0;
  do {
    const floats = f32x4.demote_f64x2_zero(clamp(pairAt(values, index), f32.MAX_VALUE));
    v128.store(at(integers, index), f64x2.convert_low_i32x4_s(floats));
    v128.store(at(corrections, index), f64x2.promote_low_f32x4(floats));
    index += 2;
  } while (index < count);
}

/** Turns the approximations in `corrections` into their distances from the values. Gives the flags that they call for. */
function measureCorrections(values: usize, count: i32): u32 {
  const rounders = f64x2.splat(ROUNDER);
  const bias = i64x2.splat(MAX_CORRECTION);
  // The lane past an odd count must add no correction.
  store<u64>(at(corrections, count), bitsAt(values, count));
  let anyUlps = i64x2.splat(0);
  let anyBiased = anyUlps;
  let index = 0;
  do {
    const ulps = i64x2.sub(pairAt(values, index), pairAt(corrections, index));
    anyUlps = v128.or(anyUlps, ulps);
    anyBiased = v128.or(anyBiased, i64x2.add(ulps, bias));
    v128.store(at(corrections, index), f64x2.sub(i64x2.add(ulps, rounders), rounders));
    index += 2;
  } while (index < count);
  if (v128.any_true(v128.andnot(anyBiased, i64x2.splat(2 * MAX_CORRECTION - 1))))
    return HAS_CORRECTIONS | HAS_EXCEPTIONS;
  return v128.any_true(anyUlps) ? HAS_CORRECTIONS : 0;
}

export function writeScaled(values: usize, count: i32, kind: u32, divisor: f64): void {
  if (kind === FLOAT_BITS) approximateByFloats(values, count);
  else approximateByRatios(values, count, divisor);
  if (kind === ROUNDED_RATIO) roundToFloats(corrections, count);
  const flags = measureCorrections(values, count);
  if (flags & HAS_EXCEPTIONS) setExceptionsAside(integers, corrections, count);
  startSegment(kind | flags, count);
  if (kind !== FLOAT_BITS) writeVarint(i64(divisor));
  writeIntegers(integers, count);
  if (flags & HAS_CORRECTIONS) writeIntegers(corrections, count);
  if (flags & HAS_EXCEPTIONS) writeExceptions(values);
}

/** How many values, from the first on, are exactly `integer / divisor * factor`. Keeps the integers for `writeProducts`. */
export function matchProducts(values: usize, count: i32, divisor: f64, factor: f64): i32 {
  const scales = f64x2.splat(divisor / factor);
  const divisors = f64x2.splat(divisor);
  const factors = f64x2.splat(factor);
  let index = 0;
  do {
    const pair = pairAt(values, index);
    const whole = nearestWhole(f64x2.mul(pair, scales));
    v128.store(at(integers, index), whole);
    const differences = v128.xor(pair, f64x2.mul(f64x2.div(whole, divisors), factors));
    if (v128.any_true(differences)) return i64x2.extract_lane(differences, 0) === 0 ? index + 1 : index;
    index += 2;
  } while (index < count);
  return count;
}

export function writeProducts(count: i32, divisor: f64, factor: f64): void {
  startSegment(RATIO | HAS_FACTOR, count);
  writeVarint(i64(divisor));
  writeBits64(reinterpret<u64>(factor));
  writeIntegers(integers, count);
}

/** Of the segment that `readScaled` read last. */
export let readDivisor: f64 = 1;
export let readFactor: f64 = 1;

/** May write one number past `count`. */
export function readScaled(values: usize, count: i32, header: u32): void {
  const kind = header & KIND_BITS;
  const divisor = kind === FLOAT_BITS ? 1 : readUnsigned();
  const factor = header & HAS_FACTOR ? reinterpret<f64>(readBits64()) : 1;
  readDivisor = divisor;
  readFactor = factor;
  readIntegers(integers, count);
  if (header & HAS_CORRECTIONS) readIntegers(corrections, count);
  if (malformed) return;
  if (kind === FLOAT_BITS) expandFloatBits(values, count);
  else expandRatios(values, count, divisor, factor);
  if (kind === ROUNDED_RATIO) roundToFloats(values, count);
  if (header & HAS_CORRECTIONS) correct(values, count);
  if (header & HAS_EXCEPTIONS) readExceptions(values, count);
}

function expandRatios(values: usize, count: i32, divisor: f64, factor: f64): void {
  const divisors = f64x2.splat(divisor);
  const factors = f64x2.splat(factor);
  let index = 0;
  do {
    v128.store(at(values, index), f64x2.mul(f64x2.div(pairAt(integers, index), divisors), factors));
    index += 2;
  } while (index < count);
}

function expandFloatBits(values: usize, count: i32): void {
  const rounders = f64x2.splat(ROUNDER);
  let index = 0;
  do {
    const bits = f64x2.add(pairAt(integers, index), rounders);
    v128.store(at(values, index), f64x2.promote_low_f32x4(v128.shuffle<i32>(bits, bits, 0, 2, 0, 2)));
    index += 2;
  } while (index < count);
}

function correct(values: usize, count: i32): void {
  const rounders = f64x2.splat(ROUNDER);
  let index = 0;
  do {
    const ulps = i64x2.sub(f64x2.add(pairAt(corrections, index), rounders), rounders);
    v128.store(at(values, index), i64x2.add(pairAt(values, index), ulps));
    index += 2;
  } while (index < count);
}
