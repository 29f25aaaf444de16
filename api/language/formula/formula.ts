import type { ValueType } from "../definitions.ts";

/** `null` is the type of the literal `null` alone, which fits wherever any other type does. */
export type FormulaType = "number" | "boolean" | "text" | "null";

const FORMULA_TYPES: Record<ValueType, FormulaType> = {
  BOOLEAN: "boolean",
  INTEGER: "number",
  LONG: "number",
  FLOAT: "number",
  DOUBLE: "number",
  STRING: "text",
};

export function formulaTypeOf(type: ValueType): FormulaType {
  return FORMULA_TYPES[type];
}

/** A checked formula. */
export interface Formula {
  text: string;
  type: FormulaType;
}
