// The parts of a device's JSON, checked as they are taken.

import { shown } from "../../engine/model/names.ts";
import { cite, Refusal } from "../../errors.ts";
import { MAX_DEVICE_FIELDS } from "../../limits.ts";

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown, form: string): Fields {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) {
    if (Object.keys(value).length <= MAX_DEVICE_FIELDS) return value as Fields;
    throw new Refusal("LIMIT_EXCEEDED", `An object has more fields than ${cite({ MAX_DEVICE_FIELDS })}. Send ${form}.`);
  }
  throw new Refusal("BAD_VALUE", `Expected ${form}, but found ${value === undefined ? "nothing" : shown(value)}.`);
}

/** One item stands for a list of it. */
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

export function nameOf(value: unknown, field: string): string {
  if (typeof value === "string" || Number.isSafeInteger(value)) return String(value);
  throw new Refusal("BAD_VALUE", `\`${field}\` is ${value == null ? "missing" : shown(value)}. Give it as text.`);
}

export const templateOf = (value: unknown): string | null => (value == null ? null : nameOf(value, "compTmplId"));

const TIME_NAME = /^(t|ts|time|times|timestamp|date|datetime)$/i;

/** Ignoring a time under another name would store the reading at the time of arrival. */
export function refuseMisnamedTime(fields: Fields, name: string): void {
  if (fields[name] != null) return;
  const other = Object.keys(fields).find((key) => TIME_NAME.test(key) && fields[key] != null);
  if (other) throw new Refusal("BAD_VALUE", `\`${other}\` is not read. Give the time as \`${name}\`.`);
}

export function present(value: unknown, field: string): unknown {
  if (value !== undefined) return value;
  throw new Refusal("BAD_VALUE", `\`${field}\` is missing. Give a value, or null for none.`);
}
