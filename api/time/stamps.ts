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

/** The calendar repeats after 400 years, which gets round `Date.UTC` taking the years 0 to 99 for 1900 to 1999. */
const ERA_YEARS = 400;
const ERA_MS = Date.UTC(2000 + ERA_YEARS, 0) - Date.UTC(2000, 0);

// Each part gives NaN if it is misspelt or out of range.

function digit(text: string, at: number): number {
  const value = at < text.length ? text.charCodeAt(at) - 48 : -1;
  return value >= 0 && value <= 9 ? value : NaN;
}

const twoDigits = (text: string, at: number) => digit(text, at) * 10 + digit(text, at + 1);

function dateMs(text: string): number {
  if (text[4] !== "-" || text[7] !== "-") return NaN;
  const year = twoDigits(text, 0) * 100 + twoDigits(text, 2) + ERA_YEARS;
  const month = twoDigits(text, 5);
  const day = twoDigits(text, 8);
  const start = Date.UTC(year, month - 1, day);
  return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || start < Date.UTC(year, month)) ? start - ERA_MS : NaN;
}

/** Times come in columns, where most share their date with the one before. */
const lastDate = { text: "", ms: NaN };

const clockMs = (hour: number, minute: number, second: number) =>
  hour < 24 && minute < 60 && second < 60 ? ((hour * 60 + minute) * 60 + second) * 1000 : NaN;

/** A point and digits, of which only three may differ from 0. */
const fractionMs = (fraction: string) =>
  /^\.\d{1,3}0*$/.test(fraction) ? Number(fraction.slice(1, 4).padEnd(3, "0")) : NaN;

/** Of the rest of the text: `Z`, `+01`, `+0100` or `+01:00`. */
function offsetMsAt(text: string, at: number): number {
  const sign = text[at];
  const length = text.length - at;
  if (length === 1 && (sign === "Z" || sign === "z")) return 0;
  const hasMinutes = length === 5 || (length === 6 && text[at + 3] === ":");
  if (length !== 3 && !hasMinutes) return NaN;
  const size = clockMs(twoDigits(text, at + 1), hasMinutes ? twoDigits(text, text.length - 2) : 0, 0);
  return sign === "-" ? -size : sign === "+" ? size : NaN;
}

/** Null unless it is a date of the calendar, with or without a time of day in whole milliseconds. */
export function readStamp(text: string): Stamp | null {
  let at = 10;
  const date = text.slice(0, at);
  if (date !== lastDate.text) {
    lastDate.text = date;
    lastDate.ms = dateMs(date);
  }
  let wallMs = lastDate.ms;
  const hasTimeOfDay = text.length > at;
  const hasSeconds = text.length > 16 && text[16] === ":";
  if (hasTimeOfDay) {
    if ((text[at] !== "T" && text[at] !== " " && text[at] !== "t") || text[13] !== ":") return null;
    wallMs += clockMs(twoDigits(text, 11), twoDigits(text, 14), hasSeconds ? twoDigits(text, 17) : 0);
    at = hasSeconds ? 19 : 16;
  }
  if (hasSeconds && at < text.length && text[at] === ".") {
    const point = at++;
    while (digit(text, at) >= 0) at++;
    wallMs += fractionMs(text.slice(point, at));
  }
  const offsetLength = text.length - at;
  const offsetMs = offsetLength > 0 ? offsetMsAt(text, at) : null;
  if (Number.isNaN(wallMs) || Number.isNaN(offsetMs)) return null;
  return { wallMs, offsetMs, hasTimeOfDay, isRfc3339: hasSeconds && (offsetLength === 1 || offsetLength === 6) };
}

/** RFC 3339 in UTC, with milliseconds only if there are some. */
export const writeStamp = (time: number): string => new Date(time).toISOString().replace(".000Z", "Z");
