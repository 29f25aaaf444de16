import { MAX_JSON_DEPTH } from "../limits.ts";

export type JsonValue = boolean | number | string | null | JsonValue[] | { [key: string]: JsonValue };

export const JSON_RULE = `finite numbers, nested at most ${MAX_JSON_DEPTH} deep`;

/** Whether its JSON text gives it back. `JSON.parse` reads 1e999 as an infinity, which would come back as null. */
export function isJson(value: unknown, depthLeft = MAX_JSON_DEPTH): value is JsonValue {
  if (value === null || typeof value === "string" || typeof value === "boolean") return true;
  if (typeof value !== "object") return Number.isFinite(value);
  return depthLeft > 0 && Object.values(value).every((item) => isJson(item, depthLeft - 1));
}
