// Segments that approximate each value from an integer, correct it by a few ULPs, and list the rest as exceptions.
import { malformed, readBits64, readUnsigned, writeBits64, writeVarint } from "./bytes";
import { at, COLUMN_BYTES, MAX_WHOLE, pairAt, pairWithin, ROUNDER } from "./columns";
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
function clamp(pair: v128, lows: v128, highs: v128): v128 {
  return f64x2.pmin(highs, f64x2.pmax(lows, pair));
}

function roundToFloats(pair: v128): v128 {
  return f64x2.promote_low_f32x4(f32x4.demote_f64x2_zero(pair));
}

export function writeScaled(values: usize, count: i32, kind: u32, divisor: f64): void {
  const limit = kind === FLOAT_BITS ? f64(f32.MAX_VALUE) : MAX_WHOLE;
  const lows = f64x2.splat(-limit);
  const highs = f64x2.splat(limit);
  const divisors = f64x2.splat(divisor);
  const rounders = f64x2.splat(ROUNDER);
  const bias = i64x2.splat(MAX_CORRECTION);
  let anyUlps = i64x2.splat(0);
  let anyBiased = anyUlps;
  for (let index = 0; index < count; index += 2) {
    const pair = pairWithin(values, index, count);
    const scaled = clamp(f64x2.mul(pair, divisors), lows, highs);
    let whole: v128;
    let approximate: v128;
    if (kind === FLOAT_BITS) {
      whole = f64x2.convert_low_i32x4_s(f32x4.demote_f64x2_zero(scaled));
      approximate = roundToFloats(scaled);
    } else {
      whole = f64x2.sub(f64x2.add(scaled, rounders), rounders);
      approximate = f64x2.div(whole, divisors);
      if (kind === ROUNDED_RATIO) approximate = roundToFloats(approximate);
    }
    const ulps = i64x2.sub(pair, approximate);
    anyUlps = v128.or(anyUlps, ulps);
    anyBiased = v128.or(anyBiased, i64x2.add(ulps, bias));
    v128.store(at(integers, index), whole);
    v128.store(at(corrections, index), f64x2.sub(i64x2.add(ulps, rounders), rounders));
  }
  const corrected = v128.any_true(anyUlps);
  const excepted = v128.any_true(v128.andnot(anyBiased, i64x2.splat(2 * MAX_CORRECTION - 1)));
  if (excepted) setExceptionsAside(integers, corrections, count);
  startSegment(kind | (corrected ? HAS_CORRECTIONS : 0) | (excepted ? HAS_EXCEPTIONS : 0), count);
  if (kind !== FLOAT_BITS) writeVarint(i64(divisor));
  writeIntegers(integers, count);
  if (corrected) writeIntegers(corrections, count);
  if (excepted) writeExceptions(values);
}

/** How many values, from the first on, are exactly `integer / divisor * factor`. Keeps the integers for `writeProducts`. */
export function matchProducts(values: usize, count: i32, divisor: f64, factor: f64): i32 {
  const lows = f64x2.splat(-MAX_WHOLE);
  const highs = f64x2.splat(MAX_WHOLE);
  const scales = f64x2.splat(divisor / factor);
  const divisors = f64x2.splat(divisor);
  const factors = f64x2.splat(factor);
  const rounders = f64x2.splat(ROUNDER);
  for (let index = 0; index < count; index += 2) {
    const pair = pairAt(values, index);
    const whole = f64x2.sub(f64x2.add(clamp(f64x2.mul(pair, scales), lows, highs), rounders), rounders);
    v128.store(at(integers, index), whole);
    const differences = v128.xor(pair, f64x2.mul(f64x2.div(whole, divisors), factors));
    if (v128.any_true(differences)) return i64x2.extract_lane(differences, 0) === 0 ? index + 1 : index;
  }
  return count;
}

export function writeProducts(count: i32, divisor: f64, factor: f64): void {
  startSegment(RATIO | HAS_FACTOR, count);
  writeVarint(i64(divisor));
  writeBits64(reinterpret<u64>(factor));
  writeIntegers(integers, count);
}

/** May write one number past `count`. */
export function readScaled(values: usize, count: i32, header: u32): void {
  const kind = header & KIND_BITS;
  const divisor = kind === FLOAT_BITS ? 1 : readUnsigned();
  const factor = header & HAS_FACTOR ? reinterpret<f64>(readBits64()) : 1;
  readIntegers(integers, count);
  if (header & HAS_CORRECTIONS) readIntegers(corrections, count);
  if (malformed) return;
  if (kind === FLOAT_BITS) expandFloatBits(values, count);
  else expandRatios(values, count, divisor, factor);
  if (kind === ROUNDED_RATIO) {
    for (let index = 0; index < count; index += 2) v128.store(at(values, index), roundToFloats(pairAt(values, index)));
  }
  if (header & HAS_CORRECTIONS) correct(values, count);
  if (header & HAS_EXCEPTIONS) readExceptions(values, count);
}

function expandRatios(values: usize, count: i32, divisor: f64, factor: f64): void {
  const divisors = f64x2.splat(divisor);
  const factors = f64x2.splat(factor);
  for (let index = 0; index < count; index += 2) {
    v128.store(at(values, index), f64x2.mul(f64x2.div(pairAt(integers, index), divisors), factors));
  }
}

function expandFloatBits(values: usize, count: i32): void {
  const rounders = f64x2.splat(ROUNDER);
  for (let index = 0; index < count; index += 2) {
    const bits = f64x2.add(pairAt(integers, index), rounders);
    v128.store(at(values, index), f64x2.promote_low_f32x4(v128.shuffle<i32>(bits, bits, 0, 2, 0, 2)));
  }
}

function correct(values: usize, count: i32): void {
  const rounders = f64x2.splat(ROUNDER);
  for (let index = 0; index < count; index += 2) {
    const ulps = i64x2.sub(f64x2.add(pairAt(corrections, index), rounders), rounders);
    v128.store(at(values, index), i64x2.add(pairAt(values, index), ulps));
  }
}
