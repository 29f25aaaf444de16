// What a time's text says. Luxon is too slow for each row, so it sees each date and each time of day once.
import { DateTime } from "luxon";
import { type EpochUnit, readEpoch, refuseTime } from "../../client/times.ts";
import { Refusal } from "../../errors.ts";
import { DAY_MS } from "../../time/cycles.ts";
import { readStamp, type Stamp } from "../../time/stamps.ts";
import type { DateOrder } from "./options.ts";

export type Spelled = Omit<Stamp, "isRfc3339">;

const PARTS =
  /^(.+?)(?:[T\s,_]+(\d{1,2}:\d\d[\d:.,]*(?:\s*[ap]m)?)\s*(?:(?:UTC|GMT)(?=[+-]))?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$/i;
const YEAR_LAST = /^(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)(?!\d)/;
const NUMBER = /^-?\d+(\.\d+)?$/;
const COMPACT_DATE = /^(19|20)\d{6}$/;
const MAX_REMEMBERED = 100_000;

const PLAIN_DATES = ["yyyy M d", "yyyyMMdd", "d MMM yyyy", "d MMMM yyyy", "MMM d yyyy", "MMMM d yyyy", "d MMM yy"];
const ORDERED_DATES = { dmy: ["d M yyyy", "d M yy"], mdy: ["M d yyyy", "M d yy"], ymd: ["yy M d"] };
const CLOCKS = ["H:mm", "H:mm:ss", "H:mm:ss.u", "h:mma", "h:mm:ssa", "h:mm:ss.ua"];

/** NaN if no format fits. */
function parse(text: string, formats: readonly string[]): number {
  for (const format of formats) {
    const parsed = DateTime.fromFormat(text, format, { zone: "utc", locale: "en-US" });
    if (parsed.isValid) return parsed.toMillis();
  }
  return NaN;
}

function dateMs(text: string, order: DateOrder | undefined): number {
  const words = text
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*/i, "")
    .replace(/[-/.,\s]+/g, " ")
    .trim();
  if (!YEAR_LAST.test(words)) return parse(words, PLAIN_DATES);
  if (order) return parse(words, ORDERED_DATES[order]);
  const readings = new Set(Object.values(ORDERED_DATES).map((formats) => parse(words, formats)));
  readings.delete(NaN);
  if (readings.size <= 1) return [...readings][0] ?? NaN;
  throw refuseTime(text, "could be more than one date. Say which with --date-order dmy, mdy or ymd.");
}

const clockMs = (text: string) =>
  parse(
    `1970 ${text.replace(",", ".").replace(/\s/g, "")}`,
    CLOCKS.map((format) => `yyyy ${format}`),
  );

function remembering(read: (text: string) => number): (text: string) => number {
  const known = new Map<string, number>();
  return (text) => {
    let value = known.get(text);
    if (value === undefined) {
      if (known.size >= MAX_REMEMBERED) known.clear();
      value = read(text);
      known.set(text, value);
    }
    return value;
  };
}

export function createSpellingReader(order?: DateOrder, epoch?: EpochUnit): (text: string) => Spelled {
  const [dateOf, clockOf] = [remembering((text) => dateMs(text, order)), remembering(clockMs)];
  return (text) => {
    const stamp = text[4] === "-" && readStamp(text);
    if (stamp) return stamp;
    if (NUMBER.test(text) && (epoch || text.length !== 8 || !COMPACT_DATE.test(text))) {
      return { wallMs: readEpoch(text, epoch), offsetMs: 0, hasTimeOfDay: true };
    }
    const [, date = "", clock, offset] = PARTS.exec(text) ?? [];
    const sinceMidnight = clock ? clockOf(clock) : 0;
    const offsetMs =
      offset === undefined ? null : (readStamp(`1970-01-01T00:00${offset.replace(/UTC|GMT/i, "Z")}`)?.offsetMs ?? NaN);
    const wallMs = dateOf(date) + sinceMidnight;
    if (sinceMidnight <= DAY_MS && !Number.isNaN(wallMs + (offsetMs ?? 0))) {
      return { wallMs, offsetMs, hasTimeOfDay: clock !== undefined };
    }
    const orderUsed = order ? ` Dates are read as ${order} (see --date-order).` : "";
    throw refuseTime(text, `is not a time such as 2025-06-01 10:30, 31/12/2025 or 2025-06-01T10:30:00Z.${orderUsed}`);
  };
}

/** Null if the text does not depend on an order, and "open" if it does not show which. */
export function dateOrderShownBy(text: string): DateOrder | "open" | null {
  const [, first, second, year] = YEAR_LAST.exec(text.trim().replace(/^[a-z]+[,\s]+(?=\d+[-/.])/i, "")) ?? [];
  if (year?.length !== 4) return null;
  return Number(first) > 12 ? "dmy" : Number(second) > 12 ? "mdy" : "open";
}

const readAnyOrder = createSpellingReader("dmy");

export function looksLikeTime(cell: string): boolean {
  const text = cell.trim();
  if (NUMBER.test(text)) return /^(1\d{9}(\d{3}|\.\d+)?|(19|20)\d\d[01]\d[0-3]\d)$/.test(text);
  const date = PARTS.exec(text)?.[1] ?? "";
  if (/^\d{1,4}([-/.])\d{1,2}\1\d{2,4}$/.test(date)) return true;
  if (!/^[\w ,-]{8,30}$/.test(date) || !/[a-z]{3}/i.test(date)) return false;
  try {
    return Boolean(readAnyOrder(text));
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
