// The built-in cycles, in UTC.

export interface Span {
  from: number;
  to: number;
}

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const ANCHOR = Date.UTC(2001, 0, 1);

const fixed = (lengthMs: number) => (time: number) => {
  const from = ANCHOR + Math.floor((time - ANCHOR) / lengthMs) * lengthMs;
  return { from, to: from + lengthMs };
};

const months = (count: number) => (time: number) => {
  const date = new Date(time);
  const month = date.getUTCMonth() - (date.getUTCMonth() % count);
  return { from: Date.UTC(date.getUTCFullYear(), month), to: Date.UTC(date.getUTCFullYear(), month + count) };
};

/** Shortest first. */
const CYCLES = {
  second: fixed(1000),
  minute: fixed(MINUTE),
  "5min": fixed(5 * MINUTE),
  "15min": fixed(15 * MINUTE),
  "30min": fixed(30 * MINUTE),
  hour: fixed(60 * MINUTE),
  day: fixed(DAY),
  week: fixed(7 * DAY),
  month: months(1),
  quarter: months(3),
  year: months(12),
};

export type Cycle = keyof typeof CYCLES;

export const holds = (span: Span, time: number) => span.from <= time && time < span.to;

export const intervalAt = (cycle: Cycle, time: number): Span => CYCLES[cycle](time);

export const isShorter = (a: Cycle, b: Cycle) => Object.keys(CYCLES).indexOf(a) < Object.keys(CYCLES).indexOf(b);

/** From the interval that holds `first` to the one that holds `last`. */
export function intervalsThrough(cycle: Cycle, first: number, last: number): Span[] {
  const intervals = [];
  for (let each = intervalAt(cycle, first); each.from <= last; each = intervalAt(cycle, each.to)) intervals.push(each);
  return intervals;
}
