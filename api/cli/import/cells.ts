import type { ColumnFacts } from "../../client/operations.ts";
import { textOfCell } from "../../client/spreadsheet.ts";
import { type JsonValue, parseJsonValue } from "../../engine/model/json.ts";
import { ID_RULE, isId } from "../../engine/model/names.ts";
import { ruleOf } from "../../engine/model/value-rules.ts";
import { Refusal } from "../../errors.ts";
import { isDecimal, isNoValue } from "../../language/cell-text.ts";
import type { ValueType } from "../../language/value-types.ts";
import { MAX_ID_LENGTH } from "../../limits.ts";
import { plainNumber } from "./decimals.ts";
import type { DecimalMark } from "./options.ts";
import { readShortDecimal } from "./short-decimal.ts";

/** Gives the cell's value as the API takes it, or null if it has none. */
export type CellReader = (cell: string, component: string) => JsonValue;

/** Fewer words than elsewhere, since "none" and "NA" are likely to be meant as text. */
const NO_TEXT = /^\s*(null|nan|-|unavailable|unknown)\s*$/i;

const WHOLE = /^([+-]?\d+)(\.0*)?$/;

const BOOLEANS = new Map(Object.entries({ true: true, false: false, 1: true, 0: false }));

const refuse = (text: string, cause: string) =>
  new Refusal("BAD_VALUE", `${JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}...` : text)} ${cause}`);

function noValue(text: string, expected: string): null {
  if (isNoValue(text)) return null;
  throw refuse(text, `is not ${expected}.`);
}

function readDecimal(text: string, round: (value: number) => number): number | null {
  if (!isDecimal(text)) return noValue(text, "a number. Write it as 1234.5, with no unit");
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

const readString = (text: string): string | null => (text.trim() === "" ? null : textOfCell(text));

/** Spaces around an id are padding: "m1" and " m1" must not become two components. */
export function readId(cell: string): string | null {
  const id = readString(cell.startsWith('="') ? cell.replace(/^="(.*)"$/, "$1") : cell.trim());
  if (id && id.length > MAX_ID_LENGTH) throw refuse(id, `is over the ${MAX_ID_LENGTH} characters that an id may have.`);
  if (id !== null && !isId(id)) throw refuse(cell, `is not an id: ${ID_RULE}.`);
  return id;
}

function readJson(cell: string): JsonValue {
  try {
    return parseJsonValue(cell);
  } catch {
    return noValue(cell.trim(), 'JSON, such as [1.5, 2] or "text" in quotes');
  }
}

const READERS: Record<Exclude<ValueType, "DATETIME">, (cell: string) => JsonValue> = {
  BOOLEAN: (cell) => BOOLEANS.get(cell.trim().toLowerCase()) ?? noValue(cell.trim(), "true, false, 1 or 0"),
  INTEGER: (cell) => readWhole(cell.trim(), 32),
  LONG: (cell) => readWhole(cell.trim(), 64),
  FLOAT: (cell) => readDecimal(cell.trim(), Math.fround),
  DOUBLE: (cell) => readDecimal(cell.trim(), Number),
  STRING: readString,
  JSON: readJson,
  "FLOAT[]": readJson,
  "DOUBLE[]": readJson,
};

export const isNumeric = ({ type }: ColumnFacts) => ["INTEGER", "LONG", "FLOAT", "DOUBLE"].includes(type);

function parserOf(column: ColumnFacts, mark: DecimalMark | undefined, readTime: CellReader): CellReader {
  const { type } = column;
  if (type === "DATETIME")
    return (cell, component) => (isNoValue(cell.trim()) ? null : readTime(cell.trim(), component));
  const parse = column.references && type === "STRING" ? readId : READERS[type];
  if (type === "STRING") {
    const listed = new Set(column.values?.map(({ value }) => value));
    return (cell) => (NO_TEXT.test(cell) && !listed.has(cell) ? null : parse(cell));
  }
  if (!isNumeric(column)) return parse;
  const unusual = mark === "point" ? /[^\d.-]/ : /[^\d-]/;
  const takesFractions = mark === "point" && (type === "FLOAT" || type === "DOUBLE");
  return (cell) => {
    const short = takesFractions || !cell.includes(".") ? readShortDecimal(cell) : NaN;
    // What is large may not fit a whole type, and its reader says so best.
    return Math.abs(short) < 1e9 ? short : parse(unusual.test(cell) ? plainNumber(cell, mark) : cell);
  };
}

export function cellReaderOf(column: ColumnFacts, mark: DecimalMark | undefined, readTime: CellReader): CellReader {
  const parse = parserOf(column, mark, readTime);
  const names = new Set(column.values?.map(({ name }) => name));
  const { read, wanted } = ruleOf(column);
  return (cell, component) => {
    if (column.references && cell === "'") return ""; // Linked to nothing, as an export spells it.
    const value = names.size > 0 && names.has(cell.trim()) ? cell.trim() : parse(cell, component);
    if (value === null || read(value) !== undefined) return value;
    throw refuse(cell, `is not ${wanted}.`);
  };
}
