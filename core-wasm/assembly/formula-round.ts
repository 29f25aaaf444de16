// Decimal rounding: half away from zero, on the value taken to 15 significant digits.

/** Every power of ten that a double holds exactly. */
const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);
const MAX_EXACT_POWER = 22;

/** No double has a significant digit further than this from the decimal point. */
const MAX_DIGITS: f64 = 400;

/** What the last `timesPowerOfFive` had to round off. */
let roundedOff: f64 = 0;

function tenTo(power: i32): f64 {
  return load<f64>(POWERS_OF_TEN + <usize>(power << 3));
}

/** The upper 26 bits, so that products of halves are exact. */
function upperHalf(x: f64): f64 {
  const spread = x * 134217729;
  return spread - (spread - x);
}

/** Exactly what `a * b` loses to rounding (Dekker's product). */
function productError(a: f64, b: f64): f64 {
  const aUpper = upperHalf(a);
  const bUpper = upperHalf(b);
  return aUpper * bUpper - a * b + aUpper * (b - bUpper) + (a - aUpper) * bUpper + (a - aUpper) * (b - bUpper);
}

/** Works in about 30 digits. Callers apply the twos of a power of ten apart, which keeps this clear of overflow. */
function timesPowerOfFive(x: f64, power: i32): f64 {
  let high = x;
  let low: f64 = 0;
  for (let left = abs(power); left > 0; left -= MAX_EXACT_POWER) {
    const stride = min(left, MAX_EXACT_POWER);
    const factor = tenTo(stride) / <f64>(1 << stride);
    const rough = power > 0 ? high * factor : high / factor;
    const error =
      power > 0
        ? productError(high, factor) + low * factor
        : (high - rough * factor - productError(rough, factor) + low) / factor;
    high = rough + error;
    low = error - (high - rough);
  }
  roundedOff = low;
  return high;
}

function roundByDigits(magnitude: f64, digits: i32): f64 {
  // The shift that puts 15 digits before the point. The estimate errs towards 16, which is then corrected.
  let shift = 14 - <i32>floor(Math.log10(magnitude) - 1e-9);
  let shifted = timesPowerOfFive(NativeMath.scalbn(magnitude, shift), shift);
  if (shifted >= 1e15) {
    shift--;
    shifted = timesPowerOfFive(NativeMath.scalbn(magnitude, shift), shift);
  }
  let whole = floor(shifted);
  if (shifted - whole - 0.5 + roundedOff >= 0) whole += 1;

  if (shift - digits > 15) return 0;
  if (shift > digits) {
    const unit = tenTo(shift - digits);
    whole = floor((whole + unit / 2) / unit);
    shift = digits;
  }
  return NativeMath.scalbn(timesPowerOfFive(whole, -shift), -shift);
}

function roundExactly(x: f64, places: f64): f64 {
  if (x === 0 || !Number.isFinite(x + 0 * places)) return x + 0;
  return copysign(roundByDigits(abs(x), <i32>max(-MAX_DIGITS, min(places, MAX_DIGITS))), x) + 0;
}

/** The power of ten that turns places into whole numbers, or NaN if no double holds it. */
function scaleFor(places: f64): f64 {
  return places >= 0 && places <= MAX_EXACT_POWER ? tenTo(<i32>places) : NaN;
}

/** Rounds two rows. Never gives -0. */
export function roundDecimals(x: v128, places: v128): v128 {
  const firstPlaces = f64x2.extract_lane(places, 0);
  const secondPlaces = f64x2.extract_lane(places, 1);
  const scale = f64x2(inline.always(scaleFor(firstPlaces)), inline.always(scaleFor(secondPlaces)));
  const scaled = f64x2.mul(x, scale);
  const whole = f64x2.nearest(scaled);
  let result = f64x2.add(f64x2.div(whole, scale), f64x2.splat(0));
  // Taking 15 digits moves a value by under 1e-14 of itself, which matters only that close to a half.
  const reach = f64x2.add(f64x2.abs(f64x2.sub(scaled, whole)), f64x2.mul(f64x2.abs(scaled), f64x2.splat(1e-14)));
  const settled = i64x2.bitmask(f64x2.lt(reach, f64x2.splat(0.5)));
  if (!(settled & 1)) result = f64x2.replace_lane(result, 0, roundExactly(f64x2.extract_lane(x, 0), firstPlaces));
  if (!(settled & 2)) result = f64x2.replace_lane(result, 1, roundExactly(f64x2.extract_lane(x, 1), secondPlaces));
  return result;
}
