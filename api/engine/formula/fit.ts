import { allFit, type Fit, type FittedRows, keepFitting } from "../../../core-wasm/formula.ts";
import type { TextPool } from "../../../core-wasm/pool.ts";
import type { Column, ValueType } from "../../language/definitions.ts";

/** Booleans and text need no check of their own: a formula's type is checked when it is saved. */
export const FITS: Record<ValueType, Fit> = {
  BOOLEAN: "double",
  INTEGER: "integer",
  LONG: "long",
  FLOAT: "float",
  DOUBLE: "double",
  STRING: "double",
  DATETIME: "long",
  JSON: "double",
  "FLOAT[]": "double",
  "DOUBLE[]": "double",
};

const NO_TIMES = new Float64Array(0);

/** The rows that a column of this type stores: no gaps and no faults. Gives its arguments back if none changes. */
export function fitRows(
  times: Float64Array,
  result: Float64Array,
  { type }: Pick<Column, "type" | "min" | "max" | "values">,
  _pool: TextPool,
): FittedRows {
  if (!allFit(result, FITS[type])) return keepFitting(times, result, FITS[type]);
  return { times, values: result, faults: { notFinite: NO_TIMES, misfit: NO_TIMES } };
}
