import type { JsonValue } from "../../engine/json.ts";
import { ruleOf } from "../../engine/write/value-rules.ts";
import { Refusal } from "../../errors.ts";
import type { ValueType } from "../../language/definitions.ts";
import { MAX_ID_LENGTH } from "../../limits.ts";
import type { ColumnFacts } from "../operations.ts";
import { unguardFormula } from "../text.ts";
import type { TimeReader } from "../times.ts";

/** Gives the cell's value as the API takes it, or null if it has none. */
export type CellReader = (cell: string) => JsonValue;

const NO_VALUE = /^(|null|nan|-|unavailable|unknown)$/i;

/** `Number` alone would also take 0x10, Infinity and blanks. */
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const WHOLE = /^([+-]?\d+)(\.0*)?$/;

const BOOLEANS = new Map(Object.entries({ true: true, false: false, 1: true, 0: false }));

const refuse = (text: string, cause: string) =>
  new Refusal("BAD_VALUE", `${JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}...` : text)} ${cause}`);

function noValue(text: string, expected: string): null {
  if (NO_VALUE.test(text)) return null;
  throw refuse(text, `is not ${expected}.`);
}

function readDecimal(text: string, round: (value: number) => number): number | null {
  if (!DECIMAL.test(text)) return noValue(text, "a number. Write it as 1234.5, with no comma and no unit");
  const value = Number(text);
  if (Number.isFinite(round(value))) return value;
  throw refuse(text, "is too large for the stream's type.");
}

function readWhole(text: string, bits: number): number | string | null {
  const digits = WHOLE.exec(text)?.[1];
  if (digits === undefined) return noValue(text, "a whole number");
  if (digits.length < 10) return Number(digits);
  const value = BigInt(digits);
  if (BigInt.asIntN(bits, value) !== value) throw refuse(text, `does not fit in ${bits} bits.`);
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

function readString(text: string): string | null {
  if (text.includes("\0")) throw refuse(text, "holds a NUL character.");
  return text.trim() === "" ? null : unguardFormula(text);
}

/** Spaces around an id are padding: "m1" and " m1" must not become two components. */
export function readId(cell: string): string | null {
  const id = readString(cell.trim());
  if (id && id.length > MAX_ID_LENGTH) throw refuse(id, `is over the ${MAX_ID_LENGTH} characters that an id may have.`);
  return id;
}

function readJson(cell: string): JsonValue {
  try {
    return JSON.parse(cell);
  } catch {
    return noValue(cell.trim(), 'JSON, such as [1.5, 2] or "text" in quotes');
  }
}

const READERS: Record<ValueType, (cell: string, times: TimeReader) => JsonValue> = {
  BOOLEAN: (cell) => BOOLEANS.get(cell.trim().toLowerCase()) ?? noValue(cell.trim(), "true, false, 1 or 0"),
  INTEGER: (cell) => readWhole(cell.trim(), 32),
  LONG: (cell) => readWhole(cell.trim(), 64),
  FLOAT: (cell) => readDecimal(cell.trim(), Math.fround),
  DOUBLE: (cell) => readDecimal(cell.trim(), Number),
  STRING: readString,
  DATETIME: (cell, times) => (NO_VALUE.test(cell.trim()) ? null : times.read(cell.trim())),
  JSON: readJson,
  "FLOAT[]": readJson,
  "DOUBLE[]": readJson,
};

export function cellReaderOf(column: ColumnFacts, times: TimeReader): CellReader {
  const parse = column.references && column.type === "STRING" ? readId : READERS[column.type];
  const names = new Set(column.values?.map(({ name }) => name));
  const { read, wanted } = ruleOf(column);
  return (cell) => {
    const value = names.size > 0 && names.has(cell.trim()) ? cell.trim() : parse(cell, times);
    if (value === null || read(value) !== undefined) return value;
    throw refuse(cell, `is not ${wanted}.`);
  };
}
