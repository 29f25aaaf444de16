// Cycles, and their intervals in a zone.
import { DateTime, IANAZone } from "luxon";
import { DAY, HOUR, MINUTE, type Span } from "./spans.ts";

const MEAN_MS = { MINUTE, HOUR, DAY, WEEK: 7 * DAY, MONTH: 30.436875 * DAY };

export interface Cycle {
  name: string;
  count: number;
  unit: keyof typeof MEAN_MS;
  /** A local time. */
  anchor?: string;
  zone?: string;
}

/** A cycle in the zone that applies to it. */
export type Grid = Cycle & { zone: string };

export const BUILT_IN: Cycle[] = [
  { name: "5min", count: 5, unit: "MINUTE" },
  { name: "15min", count: 15, unit: "MINUTE" },
  { name: "30min", count: 30, unit: "MINUTE" },
  { name: "hour", count: 1, unit: "HOUR" },
  { name: "day", count: 1, unit: "DAY" },
  { name: "week", count: 1, unit: "WEEK" },
  { name: "month", count: 1, unit: "MONTH" },
  { name: "quarter", count: 3, unit: "MONTH" },
];

export const gridOf = (cycle: Cycle, componentZone: string): Grid => ({ ...cycle, zone: cycle.zone ?? componentZone });

export const meanMs = (cycle: Cycle) => cycle.count * MEAN_MS[cycle.unit];

export const isShorter = (a: Cycle, b: Cycle) => meanMs(a) < meanMs(b);

export const followsCalendar = (cycle: Cycle) => MEAN_MS[cycle.unit] >= DAY;

/** A repeated local time is its first occurrence; a skipped one moves forward by the skip. */
function instantOf(local: DateTime, zone: string): number {
  const wall = local.toMillis();
  const offsetMs = (time: number) => IANAZone.create(zone).offset(time) * MINUTE;
  const candidates = [wall - offsetMs(wall - DAY), wall - offsetMs(wall + DAY)];
  return candidates.find((time) => time + offsetMs(time) === wall) ?? candidates[0];
}

/** Of the zone's offsets in the two midwinters of 2025, the one without summer time. */
function standardOffsetMs(zone: string): number {
  const offsets = [1, 7].map((month) => DateTime.fromObject({ year: 2025, month, day: 15 }, { zone }).offset);
  return Math.min(...offsets) * MINUTE;
}

const knownBoundaries = new Map<string, number>();

function boundary(grid: Grid, index: number): number {
  if (index !== 0 && !followsCalendar(grid)) return boundary(grid, 0) + index * meanMs(grid);
  const isOnStandardTime = grid.anchor === undefined && meanMs(grid) < DAY;
  const key = `${index * grid.count} ${grid.unit} ${grid.anchor} ${grid.zone} ${isOnStandardTime}`;
  const known = knownBoundaries.get(key);
  if (known !== undefined) return known;
  const anchor = DateTime.fromISO(grid.anchor ?? "2001-01-01T00:00", { zone: "UTC" });
  const local = anchor.plus({ [grid.unit.toLowerCase()]: index * grid.count });
  const time = isOnStandardTime ? local.toMillis() - standardOffsetMs(grid.zone) : instantOf(local, grid.zone);
  knownBoundaries.set(key, time);
  return time;
}

export function intervalAt(grid: Grid, time: number): Span {
  let index = Math.floor((time - boundary(grid, 0)) / meanMs(grid));
  while (boundary(grid, index) > time) index--;
  while (boundary(grid, index + 1) <= time) index++;
  return { from: boundary(grid, index), to: boundary(grid, index + 1) };
}

/** From the interval that holds `first` to the one that holds `last`. */
export function intervalsThrough(grid: Grid, first: number, last: number): Span[] {
  const intervals = [];
  for (let each = intervalAt(grid, first); each.from <= last; each = intervalAt(grid, each.to)) intervals.push(each);
  return intervals;
}
