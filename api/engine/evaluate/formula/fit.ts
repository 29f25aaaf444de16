import { allFit, allWithin, type Fit, type FittedRows, keepFitting } from "../../../../core-wasm/formula.ts";
import type { TextPool } from "../../../../core-wasm/pool.ts";
import type { Column } from "../../../language/definitions.ts";
import { formulaTypeOf } from "../../../language/formula/formula.ts";
import type { ValueType } from "../../../language/value-types.ts";
import { isJsonText } from "../../../language/value-types.ts";
import { MAX_TIME, MIN_TIME } from "../../../limits.ts";
import { ruleOf, type ValueRule } from "../../model/value-rules.ts";
import { mapDistinct, parseJson } from "./cells.ts";

type Target = Pick<Column, "type" | "min" | "max" | "values">;

/** Any other type is stored as a double. That a result is a boolean or text is checked when its formula is saved. */
const FITS: Partial<Record<ValueType, Fit>> = { INTEGER: "integer", LONG: "long", FLOAT: "float", DATETIME: "long" };

/** Finite, and below the least value of every column whose values are checked one by one. */
const MISFIT = -Number.MAX_VALUE;

const NO_TIMES = new Float64Array(0);

/** The text's cell in the spelling that a write stores. JSON's `null` is a gap, as it is in a write. */
function jsonCell(text: string, rule: ValueRule, pool: TextPool): number {
  const value = parseJson(text);
  if (value === null) return Number.NaN;
  const stored = rule.read(value);
  return typeof stored === "string" ? pool.numberOf(stored) : MISFIT;
}

/** What a finite cell is stored as, for a column that takes only some texts or some listed values. */
function screenOf(column: Target, pool: TextPool): ((cell: number) => number) | null {
  const { type, values } = column;
  if (isJsonText(type)) {
    const rule = ruleOf({ ...column, references: null });
    return (cell) => jsonCell(pool.textOf(cell), rule, pool);
  }
  if (!values) return null;
  const allowed = new Set(values.map(({ value }) => (typeof value === "string" ? pool.numberOf(value) : value)));
  return (cell) => (allowed.has(cell) ? cell : MISFIT);
}

export const fitOf = (type: ValueType): Fit => FITS[type] ?? "double";

export function boundsOf({ type, min, max }: Target): [least: number, greatest: number] {
  if (formulaTypeOf(type) !== "number") return [-Infinity, Infinity];
  // Rounded as the values are, so that `MAX 0.1` takes 0.1.
  if (type === "FLOAT") return [Math.fround(min ?? -Infinity), Math.fround(max ?? Infinity)];
  const [least, greatest] = type === "DATETIME" ? [MIN_TIME, MAX_TIME] : [-Infinity, Infinity];
  return [Math.max(least, min ?? least), Math.min(greatest, max ?? greatest)];
}

/** The rows that the column stores: no gaps and no faults. Gives its arguments back if none changes. */
export function fitRows(times: Float64Array, result: Float64Array, column: Target, pool: TextPool): FittedRows {
  const fit = fitOf(column.type);
  let [least, greatest] = boundsOf(column);
  let values = result;
  const screen = screenOf(column, pool);
  if (screen) {
    const stored = (cell: number) => (Number.isFinite(cell) ? screen(cell) : cell);
    values = mapDistinct([result], (row) => stored(result[row] as number)) as Float64Array;
    least = Math.max(least, MISFIT / 2);
  }
  const isBounded = least > -Infinity || greatest < Infinity;
  if (allFit(values, fit) && (!isBounded || allWithin(values, least, greatest))) {
    return { times, values, faults: { notFinite: NO_TIMES, misfit: NO_TIMES } };
  }
  return keepFitting(times, values, fit, least, greatest);
}
