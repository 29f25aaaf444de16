// What each operation gives for two rows. NaN is null, an infinity is a fault, and a boolean is 0 or 1.
import { isNearlyEqual, roundDecimals, takenPair } from "./formula-round";
import { plusPair, remainder } from "./sums";

/** The host reads these numbers from the module's exports, by name. */
export enum FormulaOp {
  add,
  subtract,
  multiply,
  divide,
  negate,
  less,
  lessOrEqual,
  greater,
  greaterOrEqual,
  equal,
  notEqual,
  and,
  or,
  not,
  choose,
  isNull,
  coalesce,
  blank,
  abs,
  sign,
  floor,
  ceil,
  trunc,
  sqrt,
  clamp,
  min,
  max,
  degrees,
  radians,
  round,
  mod,
  pow,
  exp,
  ln,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
}

/** The operations after `round`, which have no SIMD form. */
function ofOneRow(op: FormulaOp, a: f64, b: f64): f64 {
  switch (op) {
    case FormulaOp.mod:
      return remainder(a, b);
    case FormulaOp.pow:
      return a ** b;
    case FormulaOp.exp:
      return Math.exp(a);
    case FormulaOp.ln:
      return Math.log(a);
    case FormulaOp.log10:
      return Math.log10(a);
    case FormulaOp.sin:
      return Math.sin(a);
    case FormulaOp.cos:
      return Math.cos(a);
    case FormulaOp.tan:
      return Math.tan(a);
    case FormulaOp.asin:
      return Math.asin(a);
    case FormulaOp.acos:
      return Math.acos(a);
    case FormulaOp.atan:
      return Math.atan(a);
    case FormulaOp.atan2:
      return Math.atan2(a, b);
    case FormulaOp.sinh:
      return Math.sinh(a);
    case FormulaOp.cosh:
      return Math.cosh(a);
    case FormulaOp.tanh:
      return Math.tanh(a);
    default:
      return unreachable();
  }
}

function truth(mask: v128): v128 {
  return v128.and(mask, f64x2.splat(1));
}

function nulls(x: v128): v128 {
  return f64x2.ne(x, x);
}

function faults(x: v128): v128 {
  return f64x2.eq(f64x2.abs(x), f64x2.splat(Infinity));
}

/** The result, where the operands are finite. Inlined with a constant `op`, only that case remains. */
export function compute(op: FormulaOp, a: v128, b: v128, c: v128): v128 {
  if (op > FormulaOp.round) {
    return f64x2(
      ofOneRow(op, f64x2.extract_lane(a, 0), f64x2.extract_lane(b, 0)),
      ofOneRow(op, f64x2.extract_lane(a, 1), f64x2.extract_lane(b, 1)),
    );
  }
  const zero = f64x2.splat(0);
  if (op >= FormulaOp.less && op <= FormulaOp.notEqual && inline.always(isNearlyEqual(a, b))) {
    a = inline.always(takenPair(a));
    b = inline.always(takenPair(b));
  }
  if (op >= FormulaOp.floor && op <= FormulaOp.trunc && inline.always(isNearlyEqual(a, f64x2.nearest(a)))) {
    a = inline.always(takenPair(a));
  }
  if (op === FormulaOp.add) return inline.always(plusPair(a, b));
  if (op === FormulaOp.subtract) return inline.always(plusPair(a, f64x2.neg(b)));
  if (op === FormulaOp.multiply) return f64x2.mul(a, b);
  if (op === FormulaOp.divide) return f64x2.div(a, b);
  if (op === FormulaOp.negate) return f64x2.neg(a);
  if (op === FormulaOp.less) return truth(f64x2.lt(a, b));
  if (op === FormulaOp.lessOrEqual) return truth(f64x2.le(a, b));
  if (op === FormulaOp.greater) return truth(f64x2.gt(a, b));
  if (op === FormulaOp.greaterOrEqual) return truth(f64x2.ge(a, b));
  if (op === FormulaOp.equal) return truth(f64x2.eq(a, b));
  if (op === FormulaOp.notEqual) return truth(f64x2.ne(a, b));
  if (op === FormulaOp.and) return v128.and(a, b);
  if (op === FormulaOp.or) return v128.or(a, b);
  if (op === FormulaOp.not) return truth(f64x2.eq(a, zero));
  if (op === FormulaOp.choose) return v128.bitselect(c, b, f64x2.eq(a, zero));
  if (op === FormulaOp.isNull) return truth(nulls(a));
  if (op === FormulaOp.coalesce) return v128.bitselect(b, a, nulls(a));
  if (op === FormulaOp.blank) return v128.bitselect(b, a, nulls(b));
  if (op === FormulaOp.abs) return f64x2.abs(a);
  if (op === FormulaOp.sign) return f64x2.sub(truth(f64x2.gt(a, zero)), truth(f64x2.lt(a, zero)));
  if (op === FormulaOp.floor) return f64x2.floor(a);
  if (op === FormulaOp.ceil) return f64x2.ceil(a);
  if (op === FormulaOp.trunc) return f64x2.trunc(a);
  if (op === FormulaOp.sqrt) return f64x2.sqrt(a);
  if (op === FormulaOp.clamp) return f64x2.pmin(f64x2.pmax(a, b), c);
  if (op === FormulaOp.min) return f64x2.pmin(a, b);
  if (op === FormulaOp.max) return f64x2.pmax(a, b);
  if (op === FormulaOp.degrees) return f64x2.mul(a, f64x2.splat(180 / Math.PI));
  if (op === FormulaOp.radians) return f64x2.mul(a, f64x2.splat(Math.PI / 180));
  return inline.always(roundDecimals(a, b));
}

/** Finite only if the result and all operands are. An unused `b` is 0. */
export function witness(op: FormulaOp, result: v128, a: v128, b: v128, c: v128): v128 {
  if (op === FormulaOp.add || op === FormulaOp.subtract || op === FormulaOp.multiply) return result;
  const sum = f64x2.add(f64x2.add(a, b), result);
  return op === FormulaOp.choose || op === FormulaOp.clamp ? f64x2.add(sum, c) : sum;
}

/** Spreads nulls and faults into what `compute` gave. A finite result of finite operands is left as it is. */
export function spread(op: FormulaOp, result: v128, a: v128, b: v128, c: v128): v128 {
  if (op === FormulaOp.coalesce || op === FormulaOp.blank) return result;
  if (op === FormulaOp.isNull) return v128.bitselect(a, result, faults(a));
  if (op === FormulaOp.choose) return v128.bitselect(a, result, v128.or(nulls(a), faults(a)));
  const fault = f64x2.splat(Infinity);
  const anyFault = v128.or(v128.or(faults(a), faults(b)), faults(c));
  const anyNull = v128.or(v128.or(nulls(a), nulls(b)), nulls(c));
  const defined = v128.bitselect(fault, result, nulls(result));
  return v128.bitselect(fault, v128.bitselect(f64x2.splat(NaN), defined, anyNull), anyFault);
}
