// Samples keep the type that they were written in. These rules say which can stand for, or beside, which.
import type { ValueType } from "../../language/definitions.ts";

const PROMOTIONS: Partial<Record<ValueType, ValueType[]>> = {
  INTEGER: ["LONG", "DOUBLE"],
  FLOAT: ["DOUBLE"],
  LONG: ["DOUBLE"],
  "FLOAT[]": ["DOUBLE[]"],
};

/** The type itself, then the wider ones. A LONG's own value must also be exact as a DOUBLE. */
export const promotionsOf = (type: ValueType): ValueType[] => [type, ...(PROMOTIONS[type] ?? [])];

export const isExactAsDouble = (long: string): boolean => BigInt(Number(long)) === BigInt(long);
