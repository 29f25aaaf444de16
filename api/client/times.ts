// Times as arguments spell them, and what files share with that.
import { Refusal } from "../errors.ts";
import { MAX_TIME, MIN_TIME } from "../limits.ts";
import { DAY_MS } from "../time/cycles.ts";
import { readStamp } from "../time/stamps.ts";
import { hasRules, instantOf, offsetMs } from "../time/zones.ts";

export type EpochUnit = "ms" | "s";

export interface TimeReader {
  read(text: string): number;
}

export interface WallClock {
  zone: string;
  /** When the clocks showed that, or both times if twice. If never, `first` is past the skip and `second` is null. */
  place(wallMs: number): number | { first: number; second: number | null };
}

export const refuseTime = (text: string, cause: string) =>
  new Refusal("BAD_VALUE", `${JSON.stringify(text.slice(0, 60))} ${cause}`);

/** Milliseconds of the years 2001 to 2286 and seconds of 2001 to 2033 look like nothing else. 2025060110 does. */
export function readEpoch(text: string, unit: EpochUnit | undefined): number {
  if (unit === "ms" || (!unit && /^[1-9]\d{12}$/.test(text))) return Number(text);
  if (unit === "s" || /^1\d{9}(\.|$)/.test(text)) return Number(`${text}e3`);
  throw refuseTime(text, "could be several times. If it counts from 1970, say in what with --epoch ms or --epoch s.");
}

export function checkedTime(text: string, time: number): number {
  if (Number.isInteger(time) && time >= MIN_TIME && time <= MAX_TIME) return time;
  throw refuseTime(text, "is not a whole millisecond in the years 1 to 9999.");
}

export function createWallClock(zone: string): WallClock {
  if (!hasRules(zone)) throw refuseTime(zone, "is not a time zone. Name one such as Europe/London or UTC.");
  /** Per day, the zone's offset, or null if it changes about then. Asking the zone is slow. */
  const steadyOffsets = new Map<number, number | null>();
  const nearChanges = new Map<number, ReturnType<WallClock["place"]>>();

  function placeNearChange(wallMs: number): ReturnType<WallClock["place"]> {
    const first = instantOf(zone, wallMs);
    if (first + offsetMs(zone, first) !== wallMs) return { first, second: null };
    const second = wallMs - offsetMs(zone, wallMs + DAY_MS);
    return second !== first && second + offsetMs(zone, second) === wallMs ? { first, second } : first;
  }

  function place(wallMs: number): ReturnType<WallClock["place"]> {
    const day = Math.floor(wallMs / DAY_MS);
    let steady = steadyOffsets.get(day);
    if (steady === undefined) {
      const offset = offsetMs(zone, (day - 1) * DAY_MS);
      steady = offset === offsetMs(zone, (day + 2) * DAY_MS) ? offset : null;
      steadyOffsets.set(day, steady);
    }
    if (steady !== null) return wallMs - steady;
    const found = nearChanges.get(wallMs) ?? placeNearChange(wallMs);
    if (wallMs % 60_000 === 0) nearChanges.set(wallMs, found);
    return found;
  }
  return { zone, place };
}

export function createTimeReader(zone: string, epoch?: EpochUnit): TimeReader {
  const { place } = createWallClock(zone);
  function parse(text: string): number {
    if (/^-?\d+(\.\d+)?$/.test(text)) return readEpoch(text, epoch);
    const stamp = readStamp(text);
    if (!stamp) {
      const forms = "2025-06-01, 2025-06-01 10:30, 2025-06-01T10:30:00.250Z or epoch milliseconds";
      throw refuseTime(text, `is not a time. Write ${forms}.`);
    }
    if (stamp.offsetMs !== null) return stamp.wallMs - stamp.offsetMs;
    const found = place(stamp.wallMs);
    if (typeof found === "number") return found;
    if (!stamp.hasTimeOfDay) return found.first;
    const cause = found.second === null ? "was skipped by" : "came twice on";
    throw refuseTime(text, `${cause} the clocks of ${zone}. Give it an offset.`);
  }
  return { read: (text) => checkedTime(text, parse(text)) };
}
