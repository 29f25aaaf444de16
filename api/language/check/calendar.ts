// Cycles and time filters read nothing else, so each is checked by its own statement.
import { MIN_TIME } from "../../limits.ts";
import { type Cycle, type CycleUnit, DAY_MS, DEFAULT_ANCHOR, meanLengthMs } from "../../time/cycles.ts";
import type { TimeFilter } from "../../time/filters.ts";
import type { Range } from "../../time/ranges.ts";
import { readStamp } from "../../time/stamps.ts";
import { Mistake } from "../mistakes.ts";
import type { CycleSyntax, FilterSyntax, Literal, Word } from "../syntax/tree.ts";
import { checkSpan, expected, textOf, wholeNumberOf } from "./literals.ts";
import { oneOf } from "./words.ts";

export const UNITS: CycleUnit[] = ["SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "YEAR"];

export const WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];

export function checkCycle({ name, count, unit, clauses: { ANCHOR, TIMEZONE_ID } }: CycleSyntax): Cycle {
  const cycle = {
    name: name.text,
    count: wholeNumberOf(count, 1, 2 ** 31 - 1),
    unit: oneOf("unit", { ...unit, text: unit.text.replace(/s$/i, "") }, UNITS),
    anchor: ANCHOR ? anchorOf(ANCHOR.value) : DEFAULT_ANCHOR,
    zone: TIMEZONE_ID?.value.text ?? null,
  };
  checkSpan(`an interval of '${name.text}'`, meanLengthMs(cycle), count.offset);
  return cycle;
}

function anchorOf({ text, offset }: Word): number {
  const stamp = readStamp(text);
  if (stamp?.offsetMs === null && stamp.wallMs >= MIN_TIME) return stamp.wallMs;
  const fix = "write one such as '2025-01-15T06:00', with no offset; TIMEZONE_ID gives the zone";
  throw new Mistake(`\`${text}\` is not a local time; ${fix}`, offset);
}

export function checkFilter({ name, clauses: { DAYS, HOURS, MONTHS, EXCEPT, TIMEZONE_ID } }: FilterSyntax): TimeFilter {
  return {
    name: name.text,
    weekdays: DAYS ? setOf(DAYS, (day) => WEEKDAYS.indexOf(oneOf("day", day, WEEKDAYS)) + 1) : null,
    hours: HOURS ? hoursOf(HOURS.value) : null,
    months: MONTHS ? setOf(MONTHS, (month) => wholeNumberOf(month, 1, 12)) : null,
    exceptDates: EXCEPT ? setOf(EXCEPT, dateOf) : [],
    zone: TIMEZONE_ID?.value.text ?? null,
  };
}

function setOf({ offset, value }: { offset: number; value: Literal[] }, read: (item: Literal) => number): number[] {
  if (value.length === 0) throw new Mistake("this list is empty; fill it, or remove the clause", offset);
  return [...new Set(value.map(read))].sort((a, b) => a - b);
}

function dateOf(literal: Literal): number {
  const stamp = readStamp(textOf(literal).text);
  if (!stamp || stamp.hasTimeOfDay) throw expected("a date such as '2025-12-25'", literal);
  return stamp.wallMs;
}

function hoursOf(span: { from: Word; to: Word }): Range {
  const from = timeOfDay(span.from);
  const to = /^24:00(:00)?$/.test(span.to.text) ? DAY_MS : timeOfDay(span.to);
  if (from !== to) return { from, to };
  throw new Mistake("these hours end where they start; to keep the whole day, remove HOURS", span.to.offset);
}

function timeOfDay({ text, offset }: Word): number {
  const stamp = readStamp(`1970-01-01T${text}`);
  if (stamp?.offsetMs === null) return stamp.wallMs;
  throw new Mistake(`\`${text}\` is not a time of day; write one such as '06:30'`, offset);
}
