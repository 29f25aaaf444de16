// The core's cells as the values that the API gives.

import { TextPool } from "../../../../core-wasm/pool.ts";
import type { Variable } from "../../../language/definitions.ts";
import type { FormulaType } from "../../../language/formula/formula.ts";
import type { ValueType } from "../../../language/value-types.ts";
import { isJsonText, isText } from "../../../language/value-types.ts";
import { parseJson } from "../../evaluate/formula/cells.ts";
import { ROLLUPS } from "../../evaluate/inputs/rollups.ts";
import { type Taken, takeText } from "../../model/allowance.ts";
import { countsMembers } from "../../model/traits.ts";
import { valueOfCell } from "../../storage/typed-chunks.ts";

/** The pool of a page whose values a request is given, and must have room for. */
export class ShownPool extends TextPool {
  constructor(readonly taken: Taken | undefined) {
    super();
  }
}

/** Null for a gap and for a fault. */
export function apiValue(cell: number, type: ValueType, pool: TextPool): unknown {
  if (!Number.isFinite(cell)) return null;
  if (!isText(type)) return valueOfCell(cell, type);
  const text = pool.textOf(cell);
  if (pool instanceof ShownPool) takeText(pool.taken, text, type);
  // A DEFAULT need not be JSON.
  return isJsonText(type) ? (parseJson(text) ?? text) : text;
}

export function memberType({ function: rollup, input }: Variable): ValueType {
  if (ROLLUPS[rollup].givesTime) return "DATETIME";
  return ["FIRST", "LAST", "MIN", "MAX"].includes(rollup) ? input.type : "DOUBLE";
}

export const variableType = (variable: Variable): ValueType =>
  countsMembers(variable) || variable.fan === "SUM" || variable.fan === "AVG" ? "DOUBLE" : memberType(variable);

export const PART_TYPES: Record<FormulaType, ValueType> = {
  number: "DOUBLE",
  boolean: "BOOLEAN",
  text: "STRING",
  null: "DOUBLE",
};
