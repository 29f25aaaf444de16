// RFC 3339 in a zone, for millions of times: the zone and the calendar are asked once for each day.
import { MAX_TIME, MIN_TIME } from "../limits.ts";
import { DAY_MS } from "../time/cycles.ts";
import { stretchesOfOneOffset } from "../time/filters.ts";
import { isEmpty, type Range } from "../time/ranges.ts";

/** Times that share a date and an offset. */
interface Stretch extends Range {
  midnight: number;
  date: string;
  /** Each second of a minute, with the offset after it. */
  endings: string[];
  offset: string;
}

const MINUTE_MS = 60_000;
const REMEMBERED_DAYS = 20_000;

const padded = (value: number, length = 2) => String(value).padStart(length, "0");
const CLOCK = Array.from(
  { length: 24 * 60 },
  (_, minute) => `${padded(Math.floor(minute / 60))}:${padded(minute % 60)}`,
);
const SECONDS = Array.from({ length: 60 }, (_, second) => `:${padded(second)}`);
const startOfDay = (time: number) => Math.floor(time / DAY_MS) * DAY_MS;

export function createStampWriter(zone: string): (time: number) => string {
  const days = new Map<number, Stretch[]>();
  const endingsByOffset = new Map<string, string[]>();

  function stretchesAt(range: Range, zoneOffset: number): Stretch[] {
    // RFC 3339 cannot spell the seconds in an old local mean time, nor a year outside 1 to 9999.
    const canSpell =
      zoneOffset % MINUTE_MS === 0 && range.from + zoneOffset >= MIN_TIME && range.to - 1 + zoneOffset <= MAX_TIME;
    const ahead = canSpell ? zoneOffset : 0;
    const offset = ahead === 0 ? "Z" : (ahead < 0 ? "-" : "+") + CLOCK[Math.abs(ahead) / MINUTE_MS];
    const endings = endingsByOffset.get(offset) ?? SECONDS.map((second) => second + offset);
    endingsByOffset.set(offset, endings);
    const first = startOfDay(range.from + ahead);
    return [first, first + DAY_MS].flatMap((wall) => {
      const midnight = wall - ahead;
      const part = { from: Math.max(range.from, midnight), to: Math.min(range.to, midnight + DAY_MS) };
      return isEmpty(part)
        ? []
        : { ...part, midnight, date: new Date(wall).toISOString().slice(0, 11), endings, offset };
    });
  }

  function stretchOf(time: number): Stretch {
    const from = startOfDay(time);
    let day = days.get(from);
    if (!day) {
      if (days.size === REMEMBERED_DAYS) days.clear();
      day = stretchesOfOneOffset(zone, { from, to: from + DAY_MS }).flatMap((each) => stretchesAt(each, each.offset));
      days.set(from, day);
    }
    return day.find(({ to }) => time < to) as Stretch;
  }

  let stretch = stretchOf(0);
  return (time) => {
    if (time < stretch.from || time >= stretch.to) stretch = stretchOf(time);
    const ms = (time - stretch.midnight) | 0;
    const start = stretch.date + CLOCK[(ms / MINUTE_MS) | 0];
    const second = ((ms % MINUTE_MS) / 1000) | 0;
    if (ms % 1000 === 0) return start + stretch.endings[second];
    return `${start}${SECONDS[second]}.${padded(ms % 1000, 3)}${stretch.offset}`;
  };
}
