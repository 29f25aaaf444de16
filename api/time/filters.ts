import { BUILT_IN_CYCLES, type Cycle, DAY_MS } from "./cycles.ts";
import { gridOf } from "./grid.ts";
import { clip, normalize, type Range } from "./ranges.ts";
import type { ZoneRules } from "./zone-rules.ts";
import { offsetMs, rulesOf } from "./zones.ts";

/** Keeps the times whose local time meets every clause. A clause that is null keeps all. */
export interface TimeFilter {
  name: string;
  /** 1 is Monday. */
  weekdays: number[] | null;
  /** Milliseconds since local midnight. They wrap past midnight when `to` is not after `from`. */
  hours: Range | null;
  /** 1 is January. */
  months: number[] | null;
  /** The starts of local days, as the milliseconds that they would be in UTC. */
  exceptDates: number[];
  /** Null for the zone of the component that it is used on. */
  zone: string | null;
}

/** The passing times of one day of the calendar, on the wall clock. */
function passingWallTimes({ weekdays, hours, months, exceptDates }: TimeFilter, midnight: number): Range[] {
  const date = new Date(midnight);
  if (weekdays?.includes(date.getUTCDay() || 7) === false || months?.includes(date.getUTCMonth() + 1) === false)
    return [];
  if (exceptDates.includes(midnight)) return [];
  const { from, to } = hours ?? { from: 0, to: DAY_MS };
  const parts =
    from < to
      ? [{ from, to }]
      : [
          { from: 0, to },
          { from, to: DAY_MS },
        ];
  return parts.map((part) => ({ from: midnight + part.from, to: midnight + part.to }));
}

/** A range of at most a day, cut where the zone's offset changes. */
export function stretchesOfOneOffset(zone: string, { from, to }: Range): (Range & { offset: number })[] {
  const [before, after] = [offsetMs(zone, from), offsetMs(zone, to - 1)];
  let change = to;
  for (let low = from; before !== after && change - low > 1; ) {
    const middle = Math.floor((low + change) / 2);
    if (offsetMs(zone, middle) === before) low = middle;
    else change = middle;
  }
  return [
    { from, to: change, offset: before },
    { from: change, to, offset: after },
  ];
}

function passingInDay(filter: TimeFilter, zone: string, day: Range): Range[] {
  return stretchesOfOneOffset(zone, day).flatMap(({ from, to, offset }) => {
    const midnight = Math.floor((from + offset) / DAY_MS) * DAY_MS;
    const wall = normalize([midnight, midnight + DAY_MS].flatMap((each) => passingWallTimes(filter, each)));
    return clip(
      wall.map((range) => ({ from: range.from - offset, to: range.to - offset })),
      { from, to },
    );
  });
}

const UTC_DAYS = gridOf(BUILT_IN_CYCLES.get("day") as Cycle, "UTC");
const knownDays = new WeakMap<TimeFilter, Map<ZoneRules, Map<number, Range[]>>>();

/** The normalized parts of a finite range that pass. A repeated hour passes twice, and a skipped one never. */
export function passingRanges(filter: TimeFilter, componentZone: string, range: Range): Range[] {
  const zone = filter.zone ?? componentZone;
  const rules = rulesOf(zone);
  const byRules = knownDays.get(filter) ?? new Map<ZoneRules, Map<number, Range[]>>();
  const known = byRules.get(rules) ?? new Map<number, Range[]>();
  knownDays.set(filter, byRules.set(rules, known));
  const passing: Range[] = [];
  for (let from = UTC_DAYS.startOf(range.from); from < range.to; from += DAY_MS) {
    const inDay = known.get(from) ?? passingInDay(filter, zone, { from, to: from + DAY_MS });
    known.set(from, inDay);
    passing.push(...inDay);
  }
  return clip(normalize(passing), range);
}
