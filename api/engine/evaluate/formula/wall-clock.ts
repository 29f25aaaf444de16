// Local times for whole columns. A zone's offsets are found once, and only for the days that some row falls in.
import { LRUCache } from "lru-cache";
import { wallTimes } from "../../../../core-wasm/calendar.ts";
import { sortDistinct } from "../../../../core-wasm/samples.ts";
import { MAX_TIME, MIN_TIME } from "../../../limits.ts";
import { DAY_MS } from "../../../time/cycles.ts";
import { stretchesOfOneOffset } from "../../../time/filters.ts";
import type { Range } from "../../../time/ranges.ts";
import type { ZoneRules } from "../../../time/zone-rules.ts";
import { rulesOf, UTC } from "../../../time/zones.ts";

type Stretch = Range & { offset: number };

const ALL_TIME: Range = { from: MIN_TIME, to: MAX_TIME + 1 };

/** Every call copies its zone's stretches into the core, so a list that scattered times have made long is not kept. */
const known = new LRUCache<ZoneRules, Stretch[]>({
  max: 500,
  maxEntrySize: 4096,
  maxSize: 100_000,
  sizeCalculation: ({ length }) => length,
});

function joined(stretches: Stretch[]): Stretch[] {
  const result: Stretch[] = [];
  for (const stretch of stretches.filter(({ from, to }) => from < to).sort((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last?.to === stretch.from && last.offset === stretch.offset) last.to = stretch.to;
    else result.push({ ...stretch });
  }
  return result;
}

/** What the zone's clocks show, as the milliseconds that it would be in UTC. A time outside the years 1 to 9999 is a fault. */
export function wallClock(times: Float64Array, zone: string): Float64Array {
  const stretches = zone === UTC ? [{ ...ALL_TIME, offset: 0 }] : (known.get(rulesOf(zone)) ?? []);
  const { walls, missingDays } = wallTimes(times, ALL_TIME, stretches);
  if (missingDays.length === 0) return walls;
  const found = [...sortDistinct(missingDays)].flatMap((from) =>
    stretchesOfOneOffset(zone, { from, to: from + DAY_MS }),
  );
  const complete = joined([...stretches, ...found]);
  known.set(rulesOf(zone), complete);
  return wallTimes(times, ALL_TIME, complete).walls;
}
