// Which JSON is stored. Its numbers are doubles, so a long whole number, such as an id, could lose digits unnoticed.
import { MAX_JSON_DEPTH } from "../../limits.ts";

export type JsonValue = boolean | number | string | null | JsonValue[] | { [key: string]: JsonValue };

export const JSON_RULE = `finite numbers, nested at most ${MAX_JSON_DEPTH} deep, and in quotes any whole number that a double would round`;

const LONG_WHOLE_NUMBER = /(?<=^|[\s,:[])-?\d{16,}(?=$|[\s,\]}])/g;

const isLong = (value: unknown): value is number => typeof value === "number" && Math.abs(value) >= 2 ** 53;

/** For each list or object that holds a long number: the numbers that parsing its text made by rounding. */
const roundedIn = new WeakMap<object, ReadonlySet<number>>();

function roundedNumbers(text: string): Set<number> {
  const rounded = new Set<number>();
  for (const [digits] of text.matchAll(LONG_WHOLE_NUMBER)) {
    const value = Number(digits);
    const isKept = String(value) === digits || (Number.isFinite(value) && BigInt(value) === BigInt(digits));
    if (!isKept) rounded.add(value);
  }
  return rounded;
}

/** Remembers which numbers of a parsed value are not those of its text. The text is searched only if one is long. */
export function noteRounding<Value>(parsed: Value, textOf: () => string): Value {
  let rounded: Set<number> | undefined;
  function visit(holder: unknown, depthLeft: number): void {
    if (typeof holder !== "object" || holder === null || depthLeft === 0) return;
    const items: unknown[] = Array.isArray(holder) ? holder : Object.values(holder);
    for (let i = 0; i < items.length; i++) {
      // `items[i]` would have V8 box every number of a column.
      const item = items.at(i);
      if (typeof item === "object") visit(item, depthLeft - 1);
      else if (isLong(item)) {
        rounded ??= roundedNumbers(textOf());
        if (rounded.size > 0) roundedIn.set(holder, rounded);
      }
    }
  }
  visit(parsed, 2 * MAX_JSON_DEPTH);
  return parsed;
}

/** `JSON.parse`, for a value that will be stored. A bare number that it would round is not finite, and so does not fit. */
export function parseJsonValue(text: string): JsonValue {
  const value: JsonValue = noteRounding(JSON.parse(text), () => text);
  return isLong(value) && roundedNumbers(text).size > 0 ? NaN : value;
}

/** For a list of some items of another. */
export function inheritRounding<Part extends object>(part: Part, whole: object): Part {
  const rounded = roundedIn.get(whole);
  if (rounded) roundedIn.set(part, rounded);
  return part;
}

export const wasRounded = (item: unknown, holder: object): boolean =>
  isLong(item) && roundedIn.get(holder)?.has(item) === true;

/** Whether its JSON text gives it back. `JSON.parse` reads 1e999 as an infinity, which would come back as null. */
export function isJson(value: unknown, depthLeft = MAX_JSON_DEPTH): value is JsonValue {
  if (value === null || typeof value === "string" || typeof value === "boolean") return true;
  if (typeof value !== "object") return Number.isFinite(value);
  return depthLeft > 0 && Object.values(value).every((item) => isJson(item, depthLeft - 1) && !wasRounded(item, value));
}
