// Sums as on paper: the exact sum of the decimals that the terms stand for, rounded at the 15th significant digit of
// the largest term or of the sum itself.
//
// A sum under way is three cells: the sum in doubles, what that has lost so far, and the largest term's magnitude.
// It holds about 30 digits, so it can go on in a later call, and the order of its terms does not show.
import { get, isGap, set } from "./cells";
import { fromUnits, MAX_EXACT_POWER, placesFor, TWO_TO_53, tenTo, toUnits } from "./decimals";

export const SUM_CELLS = 3;
const HIGH = 0;
const LOW = 1;
const LARGEST = 2;

/** As the largest magnitude, says that there is no term yet. */
export const NO_TERMS: f64 = -1;

const DIGITS = 15;
/** Fewer units than this are a decimal of at most 15 digits. */
export const MOST_UNITS: f64 = 1e15;
const BIAS = 1023;
const MANTISSA_BITS = 52;

/** For each sign and binary exponent, two cells for `offDecimal`. Zeros leave a term as it is. */
const DECIMALS = memory.data(4096 * 16, 16);

/** For each binary exponent: the power of ten in its range, and the scales of the 15th digit below and above that. */
const SCALES = memory.data(2048 * 32, 16);

function scaleOfPlaces(places: i32): f64 {
  return places > MAX_EXACT_POWER ? NaN : tenTo(max(places, 0));
}

function fillTables(): void {
  for (let exponent = -40; exponent <= MANTISSA_BITS; exponent++) {
    const decade = <i32>floor(exponent * Math.LOG10E * Math.LN2);
    const places = DIGITS - 1 - decade;
    const scales = SCALES + <usize>(exponent + BIAS) * 32;
    set(scales, 0, decade >= -1 ? tenTo(decade + 1) : 1 / tenTo(-decade - 1));
    set(scales, 1, scaleOfPlaces(places));
    set(scales, 2, scaleOfPlaces(places - 1));

    const fractionBits = MANTISSA_BITS - exponent - places;
    if (places < 0 || fractionBits > 64) continue;
    for (let sign = 0; sign < 2; sign++) {
      const decimals = DECIMALS + <usize>(sign * 2048 + exponent + BIAS) * 16;
      store<u64>(decimals, (<u64>5 ** <u64>places) << (<u64>(64 - fractionBits)));
      set(decimals, 1, (sign ? 1 : -1) * fromUnits(NativeMath.scalbn(1, -64), places));
    }
  }
}

fillTables();

/**
 * What a double lacks of the decimal of up to 15 digits that it stands for, or 0 if it stands for none.
 * The mantissa times a power of five, overflowing, leaves the signed distance to the nearest such decimal in 64 bits.
 */
function offDecimal(x: f64): f64 {
  const bits = reinterpret<u64>(x);
  const entry = DECIMALS + ((<usize>(bits >> MANTISSA_BITS)) << 4);
  const lastBit = load<u64>(entry);
  const leadingBit = (<u64>1) << MANTISSA_BITS;
  const distance = ((bits & (leadingBit - 1)) | leadingBit) * lastBit;
  return <f64>(<i64>select<u64>(distance, 0, distance + (lastBit >> 1) <= lastBit)) * load<f64>(entry, 8);
}

/** Exactly what `a + b` loses to rounding (Knuth's two-sum). */
function sumError(a: f64, b: f64): f64 {
  const sum = a + b;
  const partOfB = sum - a;
  return a - (sum - partOfB) + (b - partOfB);
}

/** The power of ten that makes the 15th digit of a magnitude the units, but no less than 1. Not above 0 if there is none. */
function scaleOf(magnitude: f64): f64 {
  const scales = SCALES + ((<usize>(reinterpret<u64>(magnitude) >> MANTISSA_BITS)) << 5);
  return get(scales, 1 + <i32>(magnitude >= get(scales, 0)));
}

function roundedSlowly(x: f64, magnitude: f64): f64 {
  if (x === 0 || !Number.isFinite(x)) return x + 0;
  if (magnitude === TWO_TO_53) return nearest(x);
  const places = placesFor(magnitude, DIGITS);
  const result = fromUnits(toUnits(abs(x), places), places);
  // A sum that is too large for a LONG must not be rounded into one that fits, nor a finite one into a fault.
  const changesKind = (abs(x) >= TWO_TO_53 && result < TWO_TO_53) || !Number.isFinite(result);
  return changesKind ? x : copysign(result, x) + 0;
}

/** Rounds at the 15th digit of `x` or of the magnitude of its `largest` term. Never gives -0. */
function rounded(x: f64, largest: f64): f64 {
  const magnitude = reinterpret<f64>(max(reinterpret<u64>(abs(x)), reinterpret<u64>(largest)));
  const scale = inline.always(scaleOf(magnitude));
  return scale > 0 ? nearest(x * scale) / scale + 0 : roundedSlowly(x, magnitude);
}

/** `a + b` in two rows. */
export function plusPair(a: v128, b: v128): v128 {
  const sum = f64x2.add(a, b);
  const magnitude = f64x2.pmax(f64x2.pmax(f64x2.abs(a), f64x2.abs(b)), f64x2.abs(sum));
  const first = f64x2.extract_lane(magnitude, 0);
  const second = f64x2.extract_lane(magnitude, 1);
  const scale = f64x2(inline.always(scaleOf(first)), inline.always(scaleOf(second)));
  if (!i64x2.all_true(f64x2.gt(scale, f64x2.splat(0)))) {
    return f64x2(rounded(f64x2.extract_lane(sum, 0), first), rounded(f64x2.extract_lane(sum, 1), second));
  }
  return f64x2.add(f64x2.div(f64x2.nearest(f64x2.mul(sum, scale)), scale), f64x2.splat(0));
}

export function plus(a: f64, b: f64): f64 {
  return inline.always(rounded(a + b, select(abs(a), abs(b), abs(a) > abs(b))));
}

/** `a % b`, without what is left only because neither is exactly its decimal: 0.3 % 0.1 is 0. */
export function remainder(a: f64, b: f64): f64 {
  const rest = a % b;
  if (rest === a || (a === floor(a) && b === floor(b))) return rest;
  const scale = scaleOf(abs(a));
  const unitsOfA = nearest(a * scale);
  const unitsOfB = nearest(b * scale);
  if (unitsOfA / scale === a && unitsOfB / scale === b) return (unitsOfA % unitsOfB) / scale + 0;
  // Past a million times the divisor, rounding at the 15th digit of `a` would leave too few of the remainder's.
  if (abs(a) > 1e6 * abs(b)) return rest;
  const result = rounded(rest, abs(a));
  return abs(result) === rounded(abs(b), abs(a)) ? 0 : result;
}

export function sumAt(sums: usize, index: i32): usize {
  return sums + <usize>index * SUM_CELLS * 8;
}

export function clearSum(sum: usize): void {
  set(sum, HIGH, 0);
  set(sum, LOW, 0);
  set(sum, LARGEST, NO_TERMS);
}

/** A gap among the terms makes the sum one. */
export function addTerm(sum: usize, term: f64): void {
  const high = get(sum, HIGH);
  set(sum, HIGH, high + term);
  set(sum, LOW, get(sum, LOW) + (inline.always(sumError(high, term)) + inline.always(offDecimal(term))));
  set(sum, LARGEST, f64x2.extract_lane(f64x2.pmax(f64x2.splat(get(sum, LARGEST)), f64x2.splat(abs(term))), 0));
}

/** Adds the exact total of some short decimals, which is a short decimal itself. */
export function addTotal(sum: usize, total: f64, largestTerm: f64): void {
  const largest = max(get(sum, LARGEST), largestTerm);
  inline.always(addTerm(sum, total));
  set(sum, LARGEST, largest);
}

/** The largest magnitude among the terms that `shortTotal` last added. */
let largestShort: f64 = 0;

/**
 * The total of the cells `[from, to)` if they are short decimals, and else a gap. As whole numbers of some decimal
 * place they add up exactly, and several times faster than by `addTerm`.
 */
export function shortTotal(terms: usize, from: i32, to: i32): f64 {
  const count = <f64>(to - from);
  const scale = inline.always(scaleOf(16 * count * abs(get(terms, from)) + 1e6));
  const scales = f64x2.splat(scale);
  let at = terms + ((<usize>from) << 3);
  const end = terms + ((<usize>to) << 3);
  let pair = (to - from) & 1 ? v128.load64_zero(at) : v128.load(at);
  at += (to - from) & 1 ? 8 : 16;
  let totals = f64x2.splat(0);
  let largest = totals;
  for (; ; at += 16) {
    const units = f64x2.nearest(f64x2.mul(pair, scales));
    if (v128.any_true(f64x2.ne(f64x2.div(units, scales), pair))) return NaN;
    totals = f64x2.add(totals, units);
    largest = f64x2.pmax(largest, f64x2.abs(pair));
    if (at >= end) break;
    pair = v128.load(at);
  }
  largestShort = f64x2.extract_lane(f64x2.pmax(largest, v128.shuffle<f64>(largest, largest, 1, 0)), 0);
  const total = f64x2.extract_lane(totals, 0) + f64x2.extract_lane(totals, 1);
  return count * largestShort * scale < MOST_UNITS ? total / scale : NaN;
}

/** `addTerm` for the cells `[from, to)`. `short` is what `shortTotal` has just given for them. */
export function addTerms(sum: usize, terms: usize, from: i32, to: i32, short: f64): void {
  if (!isGap(short)) addTotal(sum, short, largestShort);
  else for (let i = from; i < to; i++) inline.always(addTerm(sum, get(terms, i)));
}

function totalOfParts(high: f64, low: f64, largest: f64): f64 {
  if (largest === Infinity || abs(high) === Infinity) return Infinity;
  return largest === NO_TERMS ? NaN : inline.always(rounded(high + low, largest));
}

/** A gap if there is no term. A fault among the terms, or an overflow, gives a fault. */
export function totalOf(sum: usize): f64 {
  return inline.always(totalOfParts(get(sum, HIGH), get(sum, LOW), get(sum, LARGEST)));
}

/** The total of the terms of two sums. */
export function totalOfBoth(a: usize, b: usize): f64 {
  const low = sumError(get(a, HIGH), get(b, HIGH)) + get(a, LOW) + get(b, LOW);
  return totalOfParts(get(a, HIGH) + get(b, HIGH), low, max(get(a, LARGEST), get(b, LARGEST)));
}
