// What one script plays with: a few features, and a short stretch of time with its cycles, zones and filters.
import { BUILT_IN, type Cycle, gridOf, intervalsThrough, meanMs } from "./cycles.ts";
import type { Dice } from "./dice.ts";
import type { Filter } from "./filters.ts";
import { DAY, MINUTE } from "./spans.ts";

// biome-ignore format: grouped by where they apply
export const FEATURES = [
  "zones", "cycles", "filters",
  "holds", "delta", "shares", "extremeTimes", "counts", "windowEnds", "maxAge", "default", "offset", "ownPast", "folders",
  "history", "time", "lookups",
  "points", "kickers", "effective", "untilNow", "bounds", "text", "retype", "dense",
] as const;

export type Feature = (typeof FEATURES)[number];

export interface Scene extends Dice {
  has(feature: Feature): boolean;
  /** Whether the feature is in play, and comes up this time. */
  uses(feature: Feature, probability: number): boolean;
  /** Shortest first. */
  cycles: Cycle[];
  zones: string[];
  filters: Filter[];
  durationsMs: number[];
  /** In order. Few, and mostly boundaries of some cycle, so that samples, links and windows often meet. */
  times: number[];
}

const SHORT: Cycle[] = [
  { name: "shifted", count: 20, unit: "MINUTE", anchor: "2020-01-01T00:07" },
  { name: "nepali", count: 1, unit: "HOUR", zone: "Asia/Kathmandu" },
  { name: "ninety", count: 90, unit: "MINUTE" },
];
// Half past one is skipped or repeated when some of the clocks change.
const DAILY: Cycle[] = [
  { name: "shift", count: 8, unit: "HOUR", anchor: "2020-01-01T06:00" },
  { name: "nightly", count: 1, unit: "DAY", anchor: "2020-01-01T01:30" },
  { name: "british", count: 1, unit: "DAY", anchor: "2030-01-01T01:30", zone: "Europe/London" },
  { name: "couple", count: 2, unit: "DAY" },
];
const LONG: Cycle[] = [
  { name: "billing", count: 1, unit: "MONTH", anchor: "2023-10-31T00:00" },
  { name: "tenDays", count: 10, unit: "DAY", zone: "America/Chicago" },
  { name: "fortnight", count: 2, unit: "WEEK", anchor: "2024-03-10T02:30" },
];

const stretch = (first: string, last: string, builtIn: string, custom: Cycle[], zones: string) => ({
  first: Date.parse(`${first}Z`),
  last: Date.parse(`${last}Z`),
  builtIn: BUILT_IN.filter(({ name }) => builtIn.split(" ").includes(name)),
  custom,
  zones: [...zones.split(" "), "Asia/Kathmandu"],
});

const STRETCHES = [
  stretch("2025-06-01T00:00", "2025-06-01T03:59", "15min 30min hour", SHORT, "Europe/London Asia/Kolkata Asia/Colombo"),
  stretch("1969-12-31T23:00", "1970-01-01T00:59", "5min 15min hour", SHORT, "Europe/Paris UTC"),
  // Weeks straddle months.
  stretch("2024-01-01T00:00", "2024-05-31T00:00", "week month quarter", LONG, "Europe/London America/Chicago"),
];

const CLOCK_CHANGES = [
  stretch("2025-03-29T00:00", "2025-03-31T12:00", "hour day", DAILY, "Europe/London Europe/Madrid"),
  stretch("2025-10-26T00:00", "2025-10-26T03:59", "15min 30min hour", SHORT, "Europe/London Europe/Madrid"),
  // Havana repeats midnight, São Paulo skips it, and Lord Howe moves by half an hour.
  stretch("2025-11-01T00:00", "2025-11-03T12:00", "hour day", DAILY, "America/Havana America/Chicago"),
  stretch("2018-10-27T00:00", "2018-11-12T00:00", "day week", DAILY, "America/Sao_Paulo Europe/London"),
  stretch("2025-04-04T12:00", "2025-04-07T00:00", "hour day", DAILY, "Australia/Lord_Howe Pacific/Chatham"),
  stretch("1967-10-28T00:00", "1967-10-30T12:00", "hour day", DAILY, "America/New_York Europe/London"),
];

function drawFilter(dice: Dice, name: string, times: number[], zones: string[]): Filter {
  const date = () => new Date(dice.pick(times));
  const quarter = () =>
    new Date(Math.floor(dice.pick(times) / (15 * MINUTE)) * 15 * MINUTE).toISOString().slice(11, 16);
  const [from, to] = [quarter(), dice.pick([quarter(), quarter(), "01:30", "06:00", "22:00"])];
  const isLong = times[times.length - 1] - times[0] > DAY;
  const clause = <T>(draw: () => T) =>
    dice.chance(isLong ? 0.3 : 0.1) ? [...new Set(dice.some(2, 4, draw))] : undefined;
  const dates = {
    days: clause(() => date().getUTCDay() || 7),
    months: clause(() => date().getUTCMonth() + 1),
    exceptDates: clause(() => date().toISOString().slice(0, 10))?.slice(0, 2),
  };
  const hasHours = !Object.values(dates).some(Boolean) || dice.chance(0.5);
  return {
    name,
    ...dates,
    hours: hasHours ? [from, from === to ? "13:45" : to] : undefined,
    zone: dice.maybe(0.3, zones),
  };
}

export function drawScene(dice: Dice, allowed: readonly Feature[]): Scene {
  const isPlain = allowed.length === FEATURES.length && dice.chance(0.1);
  const features = allowed.length <= 3 ? allowed : isPlain ? [] : dice.some(2, 5, () => dice.pick(allowed));
  const has = (feature: Feature) => features.includes(feature);

  const isLocal = has("zones") || has("cycles") || has("filters") || has("time");
  const { first, last, builtIn, custom, zones } = dice.pick(isLocal ? [...STRETCHES, ...CLOCK_CHANGES] : STRETCHES);
  const cycles = [...builtIn, ...(has("cycles") ? dice.some(2, 3, () => dice.pick(custom)) : [])];
  cycles.sort((a, b) => meanMs(a) - meanMs(b));
  const boundary = () => {
    const grid = gridOf(dice.pick([cycles[0], cycles[0], ...cycles]), has("zones") ? dice.pick(zones) : "UTC");
    return dice.pick(intervalsThrough(grid, first, last)).from;
  };
  const inside = () => boundary() + dice.pick([0.2, 0.5]) * meanMs(builtIn[0]);
  const times = [...dice.some(12, 30, boundary), ...(has("dense") ? dice.some(8, 16, inside) : [])];
  times.sort((a, b) => a - b);
  return {
    ...dice,
    has,
    uses: (feature, probability) => has(feature) && dice.chance(probability),
    cycles,
    zones,
    times,
    filters: ["busy", "quiet"].map((name) => drawFilter(dice, name, times, zones)),
    durationsMs: [0.4, 1, 2, 3, 7].map((intervals) => intervals * meanMs(builtIn[0])),
  };
}

export const drawTime = (scene: Scene) => scene.pick(scene.times) + scene.pick([0, 0, 0, 0, 0, 0, -1, 1]);
