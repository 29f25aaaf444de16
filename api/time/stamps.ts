// Times as ISO 8601 text. `Date.parse` would accept 30 February, and Luxon is too slow to call for each sample.

export interface Stamp {
  /** What the clock showed, as the milliseconds that it would be in UTC. */
  wallMs: number;
  /** Null if the text has none. */
  offsetMs: number | null;
  hasTimeOfDay: boolean;
  /** Whether it has all that RFC 3339 demands: seconds, and an offset as `Z` or `+01:00`. */
  isRfc3339: boolean;
}

const STAMP = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(:\d\d(?:\.(\d{1,3})0*)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** The calendar repeats after 400 years, which gets round `Date.UTC` taking the years 0 to 99 for 1900 to 1999. */
const ERA_YEARS = 400;
const ERA_MS = Date.UTC(2000 + ERA_YEARS, 0) - Date.UTC(2000, 0);

const twoDigits = (text: string, at: number) => (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;

// Each part gives NaN if it is out of range.

function dateMs(text: string): number {
  const year = twoDigits(text, 0) * 100 + twoDigits(text, 2) + ERA_YEARS;
  const month = twoDigits(text, 5);
  const day = twoDigits(text, 8);
  const start = Date.UTC(year, month - 1, day);
  return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || start < Date.UTC(year, month)) ? start - ERA_MS : NaN;
}

const clockMs = (hour: number, minute: number, second: number) =>
  hour < 24 && minute < 60 && second < 60 ? ((hour * 60 + minute) * 60 + second) * 1000 : NaN;

function offsetMsOf(offset: string): number {
  if (offset.length === 1) return 0;
  const size = clockMs(twoDigits(offset, 1), offset.length > 3 ? twoDigits(offset, offset.length - 2) : 0, 0);
  return offset[0] === "-" ? -size : size;
}

/** Null unless it is a date of the calendar, with or without a time of day in whole milliseconds. */
export function readStamp(text: string): Stamp | null {
  const parts = STAMP.exec(text);
  if (!parts) return null;
  const [, seconds, fraction, offset] = parts;
  const hasTimeOfDay = text.length > 10;
  let wallMs = dateMs(text);
  if (hasTimeOfDay) wallMs += clockMs(twoDigits(text, 11), twoDigits(text, 14), seconds ? twoDigits(text, 17) : 0);
  if (fraction) wallMs += Number(fraction.padEnd(3, "0"));
  const offsetMs = offset ? offsetMsOf(offset) : null;
  if (Number.isNaN(wallMs) || Number.isNaN(offsetMs)) return null;
  const isRfc3339 = seconds !== undefined && (offset?.length === 1 || offset?.length === 6);
  return { wallMs, offsetMs, hasTimeOfDay, isRfc3339 };
}

/** RFC 3339 in UTC, with milliseconds only if there are some. */
export const writeStamp = (time: number): string => new Date(time).toISOString().replace(".000Z", "Z");
