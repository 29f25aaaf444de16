// Times as files and arguments spell them.
import { Info } from "luxon";
import { Refusal } from "../errors.ts";
import { MAX_TIME, MIN_TIME } from "../limits.ts";
import { DAY_MS } from "../time/cycles.ts";
import { readStamp } from "../time/stamps.ts";
import { instantOf, offsetMs } from "../time/zones.ts";

export type EpochUnit = "ms" | "s";

export interface TimeReader {
  read(text: string): number;
  /** Whether any time so far had no offset of its own. */
  usedZone: boolean;
}

const refuse = (text: string, cause: string) => new Refusal("BAD_VALUE", `${JSON.stringify(text)} ${cause}`);

/** Thirteen digits are the years 2001 to 2286 in milliseconds. Other numbers may be seconds, or 20250601. */
function readEpoch(text: string, unit: EpochUnit | undefined): number {
  if (!unit && !/^[1-9]\d{12}$/.test(text)) {
    throw refuse(text, "could be several times. If it counts from 1970, say in what with --epoch ms or --epoch s.");
  }
  return Number(unit === "s" ? `${text}e3` : text);
}

export function createTimeReader(zone: string, epoch?: EpochUnit): TimeReader {
  if (!Info.isValidIANAZone(zone)) throw refuse(zone, "is not a time zone. Name one such as Europe/London or UTC.");
  /** Per day, the zone's offset, or null if it changes about then. Asking the zone is slow. */
  const steadyOffsets = new Map<number, number | null>();

  function fromWallClock(text: string, wallMs: number, hasTimeOfDay: boolean): number {
    const day = Math.floor(wallMs / DAY_MS);
    if (!steadyOffsets.has(day)) {
      const offset = offsetMs(zone, (day - 1) * DAY_MS);
      steadyOffsets.set(day, offset === offsetMs(zone, (day + 2) * DAY_MS) ? offset : null);
    }
    const steady = steadyOffsets.get(day);
    if (typeof steady === "number") return wallMs - steady;
    const time = instantOf(zone, wallMs);
    if (!hasTimeOfDay) return time;
    const fix =
      "Give the times offsets or, if their clock ignores summer time, name a --zone such as UTC or Etc/GMT-1.";
    if (time + offsetMs(zone, time) !== wallMs) throw refuse(text, `was skipped by the clocks of ${zone}. ${fix}`);
    const later = wallMs - offsetMs(zone, wallMs + DAY_MS);
    if (later !== time && later + offsetMs(zone, later) === wallMs) {
      throw refuse(text, `came twice on the clocks of ${zone}. ${fix}`);
    }
    return time;
  }

  function parse(text: string): number {
    if (/^-?\d+(\.\d+)?$/.test(text)) return readEpoch(text, epoch);
    const stamp = readStamp(text);
    if (!stamp) {
      throw refuse(
        text,
        "is not a time. Write 2025-06-01, 2025-06-01 10:30, 2025-06-01T10:30:00.250Z or epoch milliseconds.",
      );
    }
    if (stamp.offsetMs !== null) return stamp.wallMs - stamp.offsetMs;
    reader.usedZone = true;
    return fromWallClock(text, stamp.wallMs, stamp.hasTimeOfDay);
  }

  const reader: TimeReader = {
    usedZone: false,
    read(text) {
      const time = parse(text);
      if (Number.isInteger(time) && time >= MIN_TIME && time <= MAX_TIME) return time;
      throw refuse(text, "is not a whole millisecond in the years 1 to 9999.");
    },
  };
  return reader;
}
