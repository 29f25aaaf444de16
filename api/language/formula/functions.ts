// Every function, declared once. The checker, the evaluator and the reference in docs/formulas.md all read this table.

import { JSON_FUNCTIONS, REFERENCE_DATA, TEXT, TIME } from "./data-functions.ts";
import type { Declaration, FormulaFunction, Parameter } from "./declaration.ts";
import type { HistoryOp, KernelOp } from "./formula.ts";

const number = (name: string): Parameter => ({ name, type: "number" });
const any = (name: string): Parameter => ({ name, type: "any" });
const condition: Parameter = { name: "condition", type: "boolean" };

/** A function from numbers to a number, computed by the kernel of the same name. */
function numeric(name: KernelOp, parameters: string[], summary: string): Declaration {
  return { name, parameters: parameters.map(number), returns: "number", op: name, summary };
}

function repeating(name: string, parameter: Parameter, op: KernelOp, summary: string): Declaration {
  return { name, parameters: [parameter], returns: parameter.type, op, repeats: "fold", summary };
}

const LOGIC: Declaration[] = [
  {
    name: "if",
    parameters: [condition, any("then"), any("otherwise")],
    returns: "any",
    op: "choose",
    summary: "`then` where the condition is true, `otherwise` where it is false.",
  },
  { name: "isNull", parameters: [any("x")], returns: "boolean", op: "isNull", summary: "Whether `x` is null." },
  repeating("coalesce", any("x"), "coalesce", "The first argument that is not null."),
  repeating("and", condition, "and", "Whether every condition is true."),
  repeating("or", condition, "or", "Whether some condition is true."),
  { name: "not", parameters: [condition], returns: "boolean", op: "not", summary: "Whether the condition is false." },
];

const NUMBERS: Declaration[] = [
  numeric("abs", ["x"], "`x` without its sign."),
  numeric("sign", ["x"], "-1, 0 or 1."),
  {
    name: "round",
    parameters: [number("x"), { ...number("digits"), default: 0 }],
    returns: "number",
    op: "round",
    summary: "`x` to `digits` decimal places, halves away from zero. See [Rounding](#rounding).",
  },
  numeric("floor", ["x"], "The greatest whole number not above `x`."),
  numeric("ceil", ["x"], "The least whole number not below `x`."),
  numeric("trunc", ["x"], "`x` without its fraction."),
  numeric("mod", ["x", "divisor"], "The remainder, with the sign of `x`: `x % divisor`."),
  numeric("pow", ["x", "exponent"], "`x ^ exponent`."),
  numeric("sqrt", ["x"], "The square root."),
  numeric("exp", ["x"], "`e ^ x`."),
  numeric("ln", ["x"], "The natural logarithm."),
  numeric("log10", ["x"], "The logarithm to base 10."),
  numeric("clamp", ["x", "low", "high"], "`x` kept between two bounds: `min(max(x, low), high)`."),
  repeating("min", number("x"), "min", "The least argument."),
  repeating("max", number("x"), "max", "The greatest argument."),
  repeating("sum", number("x"), "add", "The arguments added up."),
  { ...repeating("avg", number("x"), "add", "The mean of the arguments."), repeats: "mean" },
];

const TRIGONOMETRY: Declaration[] = [
  numeric("sin", ["angle"], "The sine of an angle in radians."),
  numeric("cos", ["angle"], "The cosine of an angle in radians."),
  numeric("tan", ["angle"], "The tangent of an angle in radians."),
  numeric("asin", ["x"], "The angle whose sine is `x`, from -pi/2 to pi/2."),
  numeric("acos", ["x"], "The angle whose cosine is `x`, from 0 to pi."),
  numeric("atan", ["x"], "The angle whose tangent is `x`, from -pi/2 to pi/2."),
  numeric("atan2", ["y", "x"], "The angle of the point (`x`, `y`), from -pi to pi."),
  numeric("sinh", ["x"], "The hyperbolic sine."),
  numeric("cosh", ["x"], "The hyperbolic cosine."),
  numeric("tanh", ["x"], "The hyperbolic tangent."),
  numeric("degrees", ["angle"], "An angle in radians, in degrees."),
  numeric("radians", ["angle"], "An angle in degrees, in radians."),
];

function historic(op: HistoryOp, others: Parameter[], summary: string): Declaration {
  return { name: op, parameters: [number("x"), ...others], returns: "number", op, summary };
}

const duration: Parameter = { name: "duration", type: "text", literal: "durationMs" };

const HISTORY: Declaration[] = [
  { name: "prev", parameters: [any("x")], returns: "any", op: "prev", summary: "The latest earlier value of `x`." },
  historic("delta", [], "`x - prev(x)`."),
  historic("rate", [], "`delta(x)` for each second between the two rows."),
  historic(
    "runningSum",
    [{ name: "cycle", type: "text", literal: "cycle", optional: true }],
    "The sum of `x` up to this row, from the start of the stream or of the cycle's interval.",
  ),
  historic("rollingAvg", [duration], "The mean of `x` over the last `duration`. Each value weighs the same."),
  historic("rollingSum", [duration], "The sum of `x` over the last `duration`."),
  historic("rollingMin", [duration], "The least `x` in the last `duration`."),
  historic("rollingMax", [duration], "The greatest `x` in the last `duration`."),
  historic(
    "ewm",
    [{ ...number("alpha"), isWeight: true }],
    "The exponentially weighted mean: the first `x`, then `alpha * x + (1 - alpha) * mean`.",
  ),
];

const family = (name: FormulaFunction["family"], declarations: Declaration[]): FormulaFunction[] =>
  declarations.map((declaration) => ({ ...declaration, family: name }));

export const FUNCTIONS: readonly FormulaFunction[] = [
  ...family("Logic", LOGIC),
  ...family("Numbers", NUMBERS),
  ...family("Trigonometry", TRIGONOMETRY),
  ...family("Text", TEXT),
  ...family("Time", TIME),
  ...family("JSON", JSON_FUNCTIONS),
  ...family("Reference data", REFERENCE_DATA),
  ...family("History", HISTORY),
];

const BY_NAME = new Map(FUNCTIONS.map((declared) => [declared.name.toLowerCase(), declared]));

export function functionNamed(name: string): FormulaFunction | undefined {
  return BY_NAME.get(name.toLowerCase());
}

export const isRequired = (parameter: Parameter): boolean => parameter.default === undefined && !parameter.optional;

/** How a call is written, for messages and the reference: `round(x[, digits])`. */
export function usageOf({ name, parameters, repeats }: FormulaFunction): string {
  const list = parameters.map((parameter, position) => {
    const written = position === 0 ? parameter.name : `, ${parameter.name}`;
    return isRequired(parameter) ? written : `[${written}]`;
  });
  return `${name}(${list.join("")}${repeats ? ", ..." : ""})`;
}
