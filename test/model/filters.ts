// Time filters. Their hours and the zones' offsets are all whole quarters of an hour, so each quarter is tested once.
import { DateTime } from "luxon";
import { DAY, holds, joined, MINUTE, type Span } from "./spans.ts";

export interface Filter {
  name: string;
  /** 1 is Monday. */
  days?: number[];
  hours?: [from: string, to: string];
  months?: number[];
  exceptDates?: string[];
  zone?: string;
}

export type LocalFilter = Filter & { zone: string };

const QUARTER = 15 * MINUTE;

export const localFilter = (filter: Filter, zone: string): LocalFilter => ({ ...filter, zone: filter.zone ?? zone });

function meetsClauses({ days, hours, months, exceptDates, zone }: LocalFilter, time: number) {
  const local = DateTime.fromMillis(time, { zone });
  const [date, clock] = local.toISO()?.slice(0, 16).split("T") ?? [];
  const isInHours = (from: string, to: string) =>
    from < to ? from <= clock && clock < to : from <= clock || clock < to;
  return (
    (!days || days.includes(local.weekday)) &&
    (!hours || isInHours(...hours)) &&
    (!months || months.includes(local.month)) &&
    !exceptDates?.includes(date)
  );
}

const knownDays = new Map<string, Span[]>();

function passingOn(filter: LocalFilter, utcDay: number): Span[] {
  const key = JSON.stringify([filter, utcDay]);
  const known = knownDays.get(key);
  if (known) return known;
  const quarters = Array.from({ length: DAY / QUARTER }, (_, i) => utcDay * DAY + i * QUARTER);
  const passing = quarters.filter((from) => meetsClauses(filter, from));
  const spans = joined(passing.map((from) => ({ from, to: from + QUARTER })));
  knownDays.set(key, spans);
  return spans;
}

export const passes = (filter: LocalFilter | undefined, time: number) =>
  !filter || passingOn(filter, Math.floor(time / DAY)).some((span) => holds(span, time));

/** At least those that overlap `within`. */
export function passingSpans(filter: LocalFilter | undefined, within: Span): Span[] {
  if (!filter) return [within];
  const spans = [];
  for (let day = Math.floor(within.from / DAY); day * DAY < within.to; day++) spans.push(...passingOn(filter, day));
  return joined(spans);
}
