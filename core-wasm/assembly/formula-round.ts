// Comparing and rounding see through binary noise: they first take a number to 13 significant digits, or to four
// decimals if that is more.
import { fromUnits, MAX_EXACT_POWER, placesFor, TWO_TO_53, tenTo, toUnits } from "./decimals";

const DIGITS = 13;
const LEAST_PLACES = 4;

/** Taking a number moves it by at most half of this much of itself. */
const NOISE: f64 = 1.0001e-12;

/** No double has a significant digit further than this from the decimal point. */
const MAX_PLACES: f64 = 400;

/** The places to which a magnitude is taken: at least `least`, as far as a double has digits there. */
function placesTaken(magnitude: f64, least: i32): i32 {
  const places = placesFor(magnitude, DIGITS);
  const sixteenDigits = places + 16 - DIGITS;
  if (least < sixteenDigits) return max(places, least);
  return toUnits(magnitude, sixteenDigits) < TWO_TO_53 ? sixteenDigits : sixteenDigits - 1;
}

function taken(x: f64): f64 {
  if (x === floor(x) && abs(x) <= TWO_TO_53) return x;
  if (!Number.isFinite(x)) return x;
  const places = placesTaken(abs(x), LEAST_PLACES);
  return places < LEAST_PLACES ? x : copysign(fromUnits(toUnits(abs(x), places), places), x);
}

export function takenPair(x: v128): v128 {
  return f64x2(taken(f64x2.extract_lane(x, 0)), taken(f64x2.extract_lane(x, 1)));
}

/** Whether, in either row, the numbers differ by so little that taking them may make them equal. */
export function isNearlyEqual(a: v128, b: v128): bool {
  const isNear = f64x2.lt(f64x2.abs(f64x2.sub(a, b)), f64x2.mul(f64x2.abs(a), f64x2.splat(2 * NOISE)));
  return v128.any_true(v128.and(isNear, f64x2.ne(a, b)));
}

/** `a < b`, as a formula sees it. */
export function isBelow(a: f64, b: f64): bool {
  return a < b && (b - a > 2 * NOISE * abs(a) || taken(a) < taken(b));
}

function roundMagnitude(magnitude: f64, places: i32): f64 {
  const finer = placesTaken(magnitude, max(LEAST_PLACES, places + 2));
  if (finer < places) return magnitude;
  if (finer - places > 16) return 0;
  const unit = <i64>tenTo(finer - places);
  return fromUnits(<f64>((<i64>toUnits(magnitude, finer) + unit / 2) / unit), places);
}

function roundExactly(x: f64, places: f64): f64 {
  if (x === 0 || !Number.isFinite(x + 0 * places)) return x + 0;
  return copysign(roundMagnitude(abs(x), <i32>max(-MAX_PLACES, min(places, MAX_PLACES))), x) + 0;
}

/** The power of ten that turns places into whole numbers, or NaN if no double holds it. */
function scaleFor(places: f64): f64 {
  return places >= 0 && places <= MAX_EXACT_POWER ? tenTo(<i32>places) : NaN;
}

/** Rounds two rows, halves away from zero. Never gives -0. */
export function roundDecimals(x: v128, places: v128): v128 {
  const firstPlaces = f64x2.extract_lane(places, 0);
  const secondPlaces = f64x2.extract_lane(places, 1);
  const scale = f64x2(inline.always(scaleFor(firstPlaces)), inline.always(scaleFor(secondPlaces)));
  const scaled = f64x2.mul(x, scale);
  const whole = f64x2.nearest(scaled);
  let result = f64x2.add(f64x2.div(whole, scale), f64x2.splat(0));
  // Taking the number first matters only if it is that close to a half.
  const reach = f64x2.add(f64x2.abs(f64x2.sub(scaled, whole)), f64x2.mul(f64x2.abs(scaled), f64x2.splat(NOISE)));
  const settled = i64x2.bitmask(f64x2.lt(reach, f64x2.splat(0.5)));
  if (!(settled & 1)) result = f64x2.replace_lane(result, 0, roundExactly(f64x2.extract_lane(x, 0), firstPlaces));
  if (!(settled & 2)) result = f64x2.replace_lane(result, 1, roundExactly(f64x2.extract_lane(x, 1), secondPlaces));
  return result;
}
