// Values as TypeScript holds them and as a column does, and functions of the first kind applied to the second.

import { groupRows } from "../../../../core-wasm/distinct.ts";
import type { Operand } from "../../../../core-wasm/formula.ts";
import type { TextPool } from "../../../../core-wasm/pool.ts";
import { translate } from "../../../../core-wasm/samples.ts";
import { cite } from "../../../errors.ts";
import { isDecimal } from "../../../language/cell-text.ts";
import type { FormulaType } from "../../../language/formula/formula.ts";
import { MAX_PAGE_TEXT, MAX_TEXT_LENGTH } from "../../../limits.ts";
import type { JsonValue } from "../../storage/reference-buckets.ts";
import type { HostStep } from "./host-step.ts";
import { checkRoomToParse, pooled, TooMuchText } from "./page-text.ts";

export const FAULT = Infinity;

/** `FAULT` stands for a fault of any type. */
export type Value = string | number | boolean | null;

export const cellAt = (operand: Operand, row: number): number =>
  typeof operand === "number" ? operand : (operand[row] as number);

function computedCell(text: string, pool: TextPool): number {
  const known = pool.all().length;
  const cell = pooled(text, pool);
  if (cell === known) pool.computedLength += text.length;
  if (pool.computedLength <= MAX_PAGE_TEXT) return cell;
  throw new TooMuchText(`one page of rows computes more text than ${cite({ MAX_PAGE_TEXT })}; take fewer at a time`);
}

export function cellOf(value: Value, pool: TextPool): number {
  if (typeof value === "string") return value.length > MAX_TEXT_LENGTH ? FAULT : computedCell(value, pool);
  return value === null ? Number.NaN : Number(value);
}

/** What an operation gives when some operand is not finite: a fault outranks a null. */
export const spread = (cells: number[]): number =>
  cells.some((cell) => Math.abs(cell) === FAULT) ? FAULT : Number.NaN;

/** Calls `compute` with one row of each set of rows that have the same operands, and gives its result to them all. */
export function mapDistinct(operands: Operand[], compute: (row: number) => number): Operand {
  const columns = operands.filter((operand) => typeof operand !== "number");
  if (columns.length === 0) return compute(0);
  const { groups, firstRows } = groupRows(columns);
  const results = new Array<number>(firstRows.length);
  for (let group = 0; group < results.length; group++) results[group] = compute(firstRows[group] as number);
  translate(groups, results);
  return groups;
}

/** A step that is computed once for each distinct input. The checker has seen to the types of its arguments. */
export function perDistinct(compute: (...values: never[]) => Value): HostStep {
  return (operands, { pool }, { operandTypes }) =>
    mapDistinct(operands, (row) => {
      const cells = operands.map((operand) => cellAt(operand, row));
      if (!cells.every(Number.isFinite)) return spread(cells);
      const values = cells.map((cell, position) => {
        const type = operandTypes[position];
        return type === "text" ? pool.textOf(cell) : type === "boolean" ? cell === 1 : cell;
      });
      return cellOf(compute(...(values as never[])), pool);
    });
}

export const numberIn = (text: string): number => (isDecimal(text.trim()) ? Number(text) : FAULT);

export function parseJson(text: string): JsonValue | undefined {
  checkRoomToParse(text);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A fault if the value nests deeper than the stack. */
export function jsonText(value: JsonValue): string | typeof FAULT {
  try {
    return JSON.stringify(value);
  } catch {
    return FAULT;
  }
}

/** A JSON value as the type that was inferred for it. The type "null" asks only whether there is a value. */
export function converted(value: JsonValue, type: FormulaType): Value {
  if (value === null) return null;
  if (type === "null") return true;
  if (typeof value === "boolean") return type === "boolean" ? value : FAULT;
  if (type === "text") {
    if (typeof value === "object") return jsonText(value);
    return typeof value === "string" || Number.isFinite(value) ? String(value) : FAULT;
  }
  if (type === "boolean" || typeof value === "object") return FAULT;
  return typeof value === "string" ? numberIn(value) : value;
}
