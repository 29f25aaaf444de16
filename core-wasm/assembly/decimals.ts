// Rounds doubles at a decimal place, for any size of number. The callers' fast paths come here only when in doubt.

/** Every power of ten that a double holds exactly. */
const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);
export const MAX_EXACT_POWER = 22;

/** From here on, a double does not hold every whole number. */
export const TWO_TO_53: f64 = 9007199254740992;

/** What the last `timesPowerOfFive` had to round off. */
let roundedOff: f64 = 0;

export function tenTo(power: i32): f64 {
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

function shifted(magnitude: f64, places: i32): f64 {
  return timesPowerOfFive(NativeMath.scalbn(magnitude, places), places);
}

/** The decimal places that leave a number above 0 with so many significant digits. */
export function placesFor(magnitude: f64, digits: i32): i32 {
  // The estimate errs towards one digit more, which is then corrected.
  const places = digits - 1 - <i32>floor(Math.log10(magnitude) - 1e-9);
  return shifted(magnitude, places) >= tenTo(digits) ? places - 1 : places;
}

/** The magnitude as a whole number of units of a decimal place. Halves go up. */
export function toUnits(magnitude: f64, places: i32): f64 {
  const units = shifted(magnitude, places);
  const whole = floor(units);
  return units - whole - 0.5 + roundedOff >= 0 ? whole + 1 : whole;
}

export function fromUnits(units: f64, places: i32): f64 {
  return NativeMath.scalbn(timesPowerOfFive(units, -places), -places);
}
