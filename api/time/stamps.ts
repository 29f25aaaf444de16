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

const STAMP =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,3})0*)?)?(?:(Z)|([+-])(\d\d)(?:(:?)(\d\d))?)?)?$/i;

/** The calendar repeats after 400 years, which gets round `Date.UTC` taking the years 0 to 99 for 1900 to 1999. */
const ERA_YEARS = 400;
const ERA_MS = Date.UTC(2000 + ERA_YEARS, 0) - Date.UTC(2000, 0);

/** Null unless it is a date of the calendar, with or without a time of day in whole milliseconds. */
export function readStamp(text: string): Stamp | null {
  const parts = STAMP.exec(text);
  if (!parts) return null;
  const part = (index: number) => Number(parts[index] ?? 0);
  const [year, month, day] = [part(1) + ERA_YEARS, part(2), part(3)];
  if (month < 1 || month > 12 || day < 1 || part(4) > 23 || part(5) > 59 || part(6) > 59) return null;
  if (part(10) > 23 || part(12) > 59) return null;
  const shiftedMs = Date.UTC(year, month - 1, day, part(4), part(5), part(6), Number(parts[7]?.padEnd(3, "0") ?? 0));
  if (day > 28 && shiftedMs >= Date.UTC(year, month)) return null;
  return {
    wallMs: shiftedMs - ERA_MS,
    offsetMs: parts[8] || parts[9] ? (parts[9] === "-" ? -1 : 1) * (part(10) * 60 + part(12)) * 60_000 : null,
    hasTimeOfDay: parts[4] !== undefined,
    isRfc3339: parts[6] !== undefined && (parts[8] !== undefined || parts[11] === ":"),
  };
}

/** RFC 3339 in UTC, with milliseconds only if there are some. */
export const writeStamp = (time: number): string => new Date(time).toISOString().replace(".000Z", "Z");
