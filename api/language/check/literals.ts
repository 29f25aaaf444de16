// Literals read as numbers, times and durations.
import { MAX_SPAN_YEARS, MIN_TIME } from "../../limits.ts";
import { BUILT_IN_CYCLES, type Cycle, meanLengthMs } from "../../time/cycles.ts";
import { durationMs } from "../../time/durations.ts";
import { readStamp } from "../../time/stamps.ts";
import { hasRules, instantOf } from "../../time/zones.ts";
import { Mistake } from "../mistakes.ts";
import type { Literal, Word } from "../syntax/tree.ts";

const MAX_SPAN_MS = MAX_SPAN_YEARS * meanLengthMs(BUILT_IN_CYCLES.get("year") as Cycle);

export const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export function expected(what: string, { kind, text, offset }: Literal): Mistake {
  return new Mistake(`expected ${what}, but found \`${kind === "text" ? quoted(text) : text}\``, offset);
}

/** Refuses a finite whole number, written out in digits, that a double would round. */
export function checkExact({ text, offset }: Word): void {
  const digits = /^(-?\d+)(?:\.0*)?$/.exec(text)?.[1];
  if (digits === undefined || BigInt(digits) === BigInt(Number(digits))) return;
  const fix = `write \`${Number(digits).toExponential()}\` if the nearest will do`;
  throw new Mistake(`no 64-bit float holds \`${text}\` exactly; ${fix}`, offset);
}

export function numberOf(literal: Literal): number {
  const value = Number(literal.text);
  if (literal.kind !== "number" || !Number.isFinite(value)) throw expected("a finite number", literal);
  checkExact(literal);
  return value;
}

export function wholeNumberOf(literal: Literal, least: number, most: number): number {
  const value = literal.kind === "number" ? Number(literal.text) : NaN;
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw expected(`a whole number from ${least} to ${most}`, literal);
}

export function textOf(literal: Literal): Word {
  if (literal.kind !== "text") throw expected("'text' in single quotes", literal);
  return literal;
}

export function booleanOf(literal: Literal): boolean {
  const word = literal.kind === "name" && literal.text.toLowerCase();
  if (word !== "true" && word !== "false") throw expected("true or false", literal);
  return word === "true";
}

/** A time with no offset is on the clocks of the zone. A table whose zone has no rules must load, but derives nothing. */
export function timeOf({ text, offset }: Word, zone: string | null): number {
  const stamp = readStamp(text);
  if (!stamp || stamp.wallMs < MIN_TIME) {
    throw new Mistake(`\`${text}\` is not a time; write one such as '2025-06-01' or '2025-06-01T08:00:00Z'`, offset);
  }
  if (stamp.offsetMs === null && zone !== null && hasRules(zone)) return instantOf(zone, stamp.wallMs);
  return stamp.wallMs - (stamp.offsetMs ?? 0);
}

export function checkSpan(what: string, lengthMs: number, offset: number): void {
  if (lengthMs > MAX_SPAN_MS)
    throw new Mistake(`${what} spans more than ${MAX_SPAN_YEARS} years (MAX_SPAN_YEARS); shorten it`, offset);
}

export function durationOf({ text, offset }: Word): number {
  const lengthMs = durationMs(text);
  if (!lengthMs) {
    const fix = "write one above zero such as 'PT90M' or 'P30D' (months and years have no fixed length)";
    throw new Mistake(`\`${text}\` is not a duration; ${fix}`, offset);
  }
  checkSpan(`\`${text}\``, lengthMs, offset);
  return lengthMs;
}
