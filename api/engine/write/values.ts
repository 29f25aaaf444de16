import { TextPool } from "../../../core-wasm/pool.ts";
import { REMOVED } from "../../../core-wasm/samples.ts";
import type { Column, ValueType } from "../../language/definitions.ts";
import { ID_RULE, isId } from "../names.ts";

interface TypeRule {
  wanted: string;
  /** The value as a number or as text; undefined if it does not fit. */
  read(value: unknown): number | string | undefined;
}

function readLong(value: unknown): number | string | undefined {
  if (Number.isSafeInteger(value)) return (value as number) + 0;
  if (typeof value !== "string" || !/^(0|-?[1-9]\d{0,18})$/.test(value)) return undefined;
  const long = BigInt(value);
  if (BigInt.asIntN(64, long) !== long) return undefined;
  return Number.isSafeInteger(Number(long)) ? Number(long) : String(long);
}

const finite = (value: unknown) => (Number.isFinite(value) ? (value as number) : undefined);

const RULES: Record<ValueType, TypeRule> = {
  BOOLEAN: { wanted: "true or false", read: (value) => (typeof value === "boolean" ? Number(value) : undefined) },
  INTEGER: {
    wanted: "a whole number from -2147483648 to 2147483647",
    read: (value) => (typeof value === "number" && (value | 0) === value ? value | 0 : undefined),
  },
  LONG: { wanted: "a whole number of 64 bits, as a decimal string from 2^53 on", read: readLong },
  FLOAT: {
    wanted: "a number within the range of 32 bits",
    read: (value) => (typeof value === "number" ? finite(Math.fround(value)) : undefined),
  },
  DOUBLE: { wanted: "a finite number", read: finite },
  STRING: { wanted: "text", read: (value) => (typeof value === "string" ? value : undefined) },
};

const STRING_LINK: TypeRule = {
  wanted: `a component's id, or null for none (${ID_RULE})`,
  read: (value) => (typeof value === "string" && isId(value) ? value : undefined),
};

export interface CheckedValues {
  values: Float64Array;
  /** Set when any value is text. Then every value is its number in the pool. */
  pool: TextPool | null;
  removes: boolean;
}

/** Calls `refuse` with the position of the first value that does not fit the column, and what would. */
export function checkValues(
  column: Column,
  given: readonly unknown[],
  refuse: (index: number, wanted: string) => never,
): CheckedValues {
  const { wanted, read } = column.references && column.type === "STRING" ? STRING_LINK : RULES[column.type];
  const forNull = column.references && column.kind === "REGULAR" ? NaN : REMOVED;
  const pool = column.type !== "DOUBLE" && given.some((value) => typeof value === "string") ? new TextPool() : null;
  const values = new Float64Array(given.length);
  let removes = false;
  for (let i = 0; i < given.length; i++) {
    const value = given[i];
    if (value === null) {
      values[i] = forNull;
      removes = true;
    } else {
      const cell = read(value) ?? refuse(i, wanted);
      values[i] = pool ? pool.numberOf(String(cell)) : (cell as number);
    }
  }
  return { values, pool, removes };
}
