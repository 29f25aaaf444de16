import { DateTime } from "luxon";
import { type Cycle, DAY_MS, followsCalendar, meanLengthMs, takesOffsetOf2025 } from "./cycles.ts";
import type { Range } from "./ranges.ts";
import { instantIn, offsetIn, UTC_RULES, type ZoneRules } from "./zone-rules.ts";
import { hasRules, rulesOf } from "./zones.ts";

/** A cycle in a zone: boundaries that cut all time into intervals. Equal grids are the same object. */
export interface Grid {
  /** The length of every interval, or 0 when they differ. */
  stepMs: number;
  meanLengthMs: number;
  /** Counts from the anchor. */
  boundary(index: number): number;
  /** The start of the interval that holds a time. An infinite time stays as it is. */
  startOf(time: number): number;
  endOf(time: number): number;
  /** The boundaries of the intervals that hold `first` to `last`, both ends included. */
  boundaries(first: number, last: number): number[];
}

const fixedGrids = new Map<string, Grid>();
const calendarGrids = new Map<ZoneRules, Map<string, Grid>>();
const gridsByCycle = new WeakMap<Cycle, Map<ZoneRules, Grid>>();

function remembered<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

/** `boundary` counts from the anchor, and `indexOf` gives the last one that is not after a time. */
function gridOver(
  stepMs: number,
  meanLengthMs: number,
  boundary: (index: number) => number,
  indexOf: (time: number) => number,
): Grid {
  return {
    stepMs,
    meanLengthMs,
    boundary,
    startOf: (time) => (Number.isFinite(time) ? boundary(indexOf(time)) : time),
    endOf: (time) => (Number.isFinite(time) ? boundary(indexOf(time) + 1) : time),
    boundaries(first, last) {
      const found: number[] = [];
      for (let index = indexOf(first), end = indexOf(last) + 1; index <= end; index++) {
        const time = boundary(index);
        // A zone that skips a whole day gives the same boundary twice.
        if (time !== found.at(-1)) found.push(time);
      }
      return found;
    },
  };
}

function fixedGrid(anchor: number, stepMs: number): Grid {
  const origin = ((anchor % stepMs) + stepMs) % stepMs;
  return remembered(fixedGrids, `${origin} ${stepMs}`, () =>
    gridOver(
      stepMs,
      stepMs,
      (index) => origin + index * stepMs,
      (time) => Math.floor((time - origin) / stepMs),
    ),
  );
}

const countsMonths = (cycle: Cycle) => cycle.unit === "MONTH" || cycle.unit === "YEAR";

function calendarGrid(cycle: Cycle, rules: ZoneRules): Grid {
  const lengthMs = meanLengthMs(cycle);
  const months = cycle.count * (cycle.unit === "YEAR" ? 12 : 1);
  const anchor = DateTime.fromMillis(cycle.anchor, { zone: "utc" });
  const wall = (index: number) =>
    countsMonths(cycle) ? anchor.plus({ months: index * months }).toMillis() : cycle.anchor + index * lengthMs;
  const known = new Map<number, number>();
  const boundary = (index: number) => known.get(index) ?? remembered(known, index, () => instantIn(rules, wall(index)));
  return gridOver(0, lengthMs, boundary, (time) => {
    let index = Math.floor((time - cycle.anchor) / lengthMs);
    while (boundary(index) > time) index--;
    while (boundary(index + 1) <= time) index++;
    return index;
  });
}

/** Summer time puts the clocks forward, in January or in July. */
const standardOffsetOf2025 = (rules: ZoneRules) =>
  Math.min(offsetIn(rules, Date.UTC(2025, 0)), offsetIn(rules, Date.UTC(2025, 6)));

/** The instant of the boundary that the anchor names. */
export const anchorIn = (rules: ZoneRules, cycle: Cycle): number =>
  takesOffsetOf2025(cycle) ? cycle.anchor - standardOffsetOf2025(rules) : instantIn(rules, cycle.anchor);

function makeGrid(cycle: Cycle, rules: ZoneRules): Grid {
  const lengthMs = meanLengthMs(cycle);
  const fixed = !followsCalendar(cycle) || (rules === UTC_RULES && !countsMonths(cycle));
  if (fixed) return fixedGrid(anchorIn(rules, cycle), lengthMs);
  const grids = remembered(calendarGrids, rules, () => new Map<string, Grid>());
  return remembered(grids, `${countsMonths(cycle)} ${lengthMs} ${cycle.anchor}`, () => calendarGrid(cycle, rules));
}

export function gridIn(rules: ZoneRules, cycle: Cycle): Grid {
  const byRules = gridsByCycle.get(cycle) ?? remembered(gridsByCycle, cycle, () => new Map<ZoneRules, Grid>());
  return byRules.get(rules) ?? remembered(byRules, rules, () => makeGrid(cycle, rules));
}

export const gridOf = (cycle: Cycle, componentZone: string): Grid =>
  gridIn(rulesOf(cycle.zone ?? componentZone), cycle);

/** Every millisecond is an interval. On it, regular samples and rows follow the same rules as intervals. */
export const INSTANTS = fixedGrid(0, 1);

export const gridOrInstants = (cycle: Cycle | null, zone: string): Grid => (cycle ? gridOf(cycle, zone) : INSTANTS);

/** As `gridOrInstants`, but instants in a zone that has no rules. For work that must go on although such streams fail. */
export const gridIfKnown = (cycle: Cycle | null, zone: string): Grid =>
  cycle && hasRules(cycle.zone ?? zone) ? gridOf(cycle, zone) : INSTANTS;

/** The whole intervals that a range touches. */
export const widen = (grid: Grid, range: Range): Range => ({
  from: grid.startOf(range.from),
  to: grid.endOf(range.to - 1),
});

/** The first boundary that is not before a time. */
export const ceilTo = (grid: Grid, time: number): number => grid.endOf(time - 1);

/** No interval of the cycle is longer, in any zone. */
export const longestLengthMs = (cycle: Cycle): number =>
  meanLengthMs(cycle) + (followsCalendar(cycle) ? 4 * DAY_MS : 0);

/** The boundary so many intervals after a boundary, or before it for a negative count. */
export function stepped(grid: Grid, boundary: number, count: number): number {
  if (grid.stepMs) return boundary + count * grid.stepMs;
  let time = boundary;
  for (let i = 0; i < Math.abs(count); i++) time = count > 0 ? grid.endOf(time) : grid.startOf(time - 1);
  return time;
}
