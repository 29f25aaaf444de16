// Devices are loose about types. What cannot be converted is left as it is, for the write path to refuse.

import { isDecimal, isNoValue } from "../../../language/cell-text.ts";
import type { Column } from "../../../language/definitions.ts";
import { parseJsonValue } from "../../model/json.ts";

const BOOLEANS = new Map(Object.entries({ true: true, false: false, on: true, off: false, 1: true, 0: false }));

function parsedOrKept(text: string): unknown {
  try {
    return parseJsonValue(text);
  } catch {
    return text;
  }
}

function fromText({ type, values }: Column, text: string): unknown {
  if (values?.some(({ name }) => name === text)) return text;
  if (isNoValue(text)) return null;
  if (type === "BOOLEAN") return BOOLEANS.get(text.toLowerCase()) ?? text;
  if (type === "JSON" || (type.endsWith("[]") && text.startsWith("["))) return parsedOrKept(text);
  if (!isDecimal(text)) return text;
  return type === "LONG" && !Number.isSafeInteger(Number(text)) ? text : Number(text);
}

/** Parsing the JSON has rounded such a number, so its digits are no longer the device's. */
const isRounded = (value: unknown) => Number.isInteger(value) && !Number.isSafeInteger(value);

/** The value as the write path takes it, null if the device had none, or NaN for JSON that has lost digits. */
export function valueFor(column: Column, value: unknown, isText: boolean): unknown {
  if (value === null) return null;
  if (column.type === "JSON" && !isText) return isRounded(value) ? NaN : value;
  if (column.type === "STRING") {
    if (value === "") return null;
    return typeof value === "object" || isRounded(value) ? value : String(value);
  }
  if (typeof value === "string") return fromText(column, value.trim());
  return column.type === "BOOLEAN" && (value === 0 || value === 1) ? value === 1 : value;
}
