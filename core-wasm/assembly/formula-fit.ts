// Fits a formula's results to the type of the column that stores them.

/** The host reads these numbers from the module's exports, by name. */
export enum FormulaFit {
  double,
  float,
  integer,
  long,
}

const TWO_TO_31: f64 = 2147483648;
/** 2^53 itself may be 2^53 + 1, rounded. */
const GREATEST_LONG: f64 = 9007199254740991;

/** The values as they are stored. One that does not fit, like a null or a fault, is not finite. */
export function stored(fit: FormulaFit, x: v128): v128 {
  if (fit === FormulaFit.double) return x;
  if (fit === FormulaFit.float) return f64x2.promote_low_f32x4(f32x4.demote_f64x2_zero(x));
  const least = f64x2.splat(fit === FormulaFit.integer ? -TWO_TO_31 : -GREATEST_LONG);
  const greatest = f64x2.splat(fit === FormulaFit.integer ? TWO_TO_31 - 1 : GREATEST_LONG);
  const fits = f64x2.eq(x, f64x2.pmin(f64x2.pmax(f64x2.trunc(x), least), greatest));
  // Adding 0 turns -0 into 0, and a lane with every bit set is a NaN.
  return v128.or(f64x2.add(x, f64x2.splat(0)), v128.not(fits));
}

/** Has a bit set if a value is not finite, or is not stored as it is. */
function flaws(fit: FormulaFit, x: v128): v128 {
  const notFinite = f64x2.sub(x, x);
  return fit === FormulaFit.double ? notFinite : v128.or(notFinite, v128.xor(x, inline.always(stored(fit, x))));
}

function scan(fit: FormulaFit, values: usize, count: usize): bool {
  const end = values + (count << 3);
  let found = f64x2.splat(0);
  let at = values;
  for (; at + 32 <= end; at += 32) {
    found = v128.or(
      found,
      v128.or(inline.always(flaws(fit, v128.load(at))), inline.always(flaws(fit, v128.load(at, 16)))),
    );
  }
  for (; at < end; at += 8) found = v128.or(found, inline.always(flaws(fit, v128.load64_splat(at))));
  return !v128.any_true(found);
}

/** Whether every value is finite and is stored as it is. */
export function formulaAllFit(fit: FormulaFit, values: usize, count: usize): bool {
  return fit === FormulaFit.double ? inline.always(scan(FormulaFit.double, values, count)) : scan(fit, values, count);
}

/** Whether no value is below `least` or above `greatest`. */
export function formulaAllWithin(values: usize, count: usize, least: f64, greatest: f64): bool {
  const end = values + (count << 3);
  let outside = f64x2.splat(0);
  for (let at = values; at < end; at += 16) {
    const x = at + 8 < end ? v128.load(at) : v128.load64_splat(at);
    outside = v128.or(outside, v128.or(f64x2.lt(x, f64x2.splat(least)), f64x2.gt(x, f64x2.splat(greatest))));
  }
  return !v128.any_true(outside);
}

/**
 * Copies the rows that fit to the front of the outputs. The times of faults fill `outTimes` from the back, and the
 * times of misfits `outValues`. `counts` gets the three numbers of rows, in that order.
 */
export function formulaKeepFitting(
  fit: FormulaFit,
  times: usize,
  values: usize,
  count: usize,
  least: f64,
  greatest: f64,
  outTimes: usize,
  outValues: usize,
  counts: usize,
): void {
  const end = count << 3;
  let kept: usize = 0;
  let faults: usize = 0;
  let misfits: usize = 0;
  for (let offset: usize = 0; offset < end; offset += 8) {
    const time = load<f64>(times + offset);
    const value = load<f64>(values + offset);
    const fitted = f64x2.extract_lane(inline.always(stored(fit, f64x2.splat(value))), 0);
    if (Number.isFinite(fitted) && fitted >= least && fitted <= greatest) {
      store<f64>(outTimes + kept, time);
      store<f64>(outValues + kept, fitted);
      kept += 8;
    } else if (Number.isFinite(value)) {
      misfits += 8;
      store<f64>(outValues + end - misfits, time);
    } else if (!Number.isNaN(value)) {
      faults += 8;
      store<f64>(outTimes + end - faults, time);
    }
  }
  store<f64>(counts, <f64>(kept >> 3));
  store<f64>(counts, <f64>(faults >> 3), 8);
  store<f64>(counts, <f64>(misfits >> 3), 16);
}
