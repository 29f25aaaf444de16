export type CycleUnit = "SECOND" | "MINUTE" | "HOUR" | "DAY" | "WEEK" | "MONTH" | "YEAR";

export interface Cycle {
  name: string;
  count: number;
  unit: CycleUnit;
  /** A boundary's wall-clock time, as the milliseconds that it would be in UTC. */
  anchor: number;
  /** Null for the zone of the component that it is used on. */
  zone: string | null;
  /** Set in a table with `ANCHOR_YEAR = 2001`, where the default anchor keeps the offset of its own date. */
  keepsOffsetOf2001?: true;
}

export const DAY_MS = 86_400_000;

/** A Monday that starts a year. */
export const DEFAULT_ANCHOR = Date.UTC(2001, 0, 1);

const MEAN_MONTH_MS = (365.2425 / 12) * DAY_MS;

const UNIT_MS: Record<CycleUnit, number> = {
  SECOND: 1000,
  MINUTE: 60_000,
  HOUR: 3_600_000,
  DAY: DAY_MS,
  WEEK: 7 * DAY_MS,
  MONTH: MEAN_MONTH_MS,
  YEAR: 12 * MEAN_MONTH_MS,
};

const builtIn = (name: string, count: number, unit: CycleUnit): [string, Cycle] => [
  name,
  { name, count, unit, anchor: DEFAULT_ANCHOR, zone: null },
];

export const BUILT_IN_CYCLES: ReadonlyMap<string, Cycle> = new Map([
  builtIn("second", 1, "SECOND"),
  builtIn("minute", 1, "MINUTE"),
  builtIn("5min", 5, "MINUTE"),
  builtIn("15min", 15, "MINUTE"),
  builtIn("30min", 30, "MINUTE"),
  builtIn("hour", 1, "HOUR"),
  builtIn("day", 1, "DAY"),
  builtIn("week", 1, "WEEK"),
  builtIn("month", 1, "MONTH"),
  builtIn("quarter", 3, "MONTH"),
  builtIn("year", 1, "YEAR"),
]);

/** The mean length of an interval, by which one cycle is finer or longer than another. */
export const meanLengthMs = (cycle: Cycle): number => cycle.count * UNIT_MS[cycle.unit];

/** Whether its anchor is read on the zone's standard time of 2025, as zones have changed their offsets since 2001. */
export const takesOffsetOf2025 = (cycle: Cycle): boolean =>
  cycle.anchor === DEFAULT_ANCHOR && meanLengthMs(cycle) < DAY_MS && !cycle.keepsOffsetOf2001;

/** The years whose offset a table's cycles can take. */
export const ANCHOR_YEARS = [2001, 2025] as const;

export type AnchorYear = (typeof ANCHOR_YEARS)[number];

export const DEFAULT_ANCHOR_YEAR = 2025;

/** The cycle as a table with this `ANCHOR_YEAR` has it. */
export const inAnchorYear = (cycle: Cycle, year: AnchorYear): Cycle =>
  year === 2001 && takesOffsetOf2025(cycle) ? { ...cycle, keepsOffsetOf2001: true } : cycle;

/** Days and longer follow the calendar; shorter units have a fixed length. */
export const followsCalendar = (cycle: Cycle): boolean => UNIT_MS[cycle.unit] >= DAY_MS;
