// The times that a table takes. One stray sample stretches every stream that is derived from it.
import { DateTime, Duration } from "luxon";
import { writeStamp } from "./stamps.ts";

/** A table's own bounds, each of which takes the place of the defaults on its side. */
export interface BoundedTable {
  name: string;
  earliest: number | null;
  /** An ISO 8601 duration. */
  ahead: string | null;
}

export interface TimeBounds {
  table: BoundedTable;
  isForDevice: boolean;
  now: number;
  earliest: number;
  latest: number;
  /** No time from here to `latest` is refused, however it was given. */
  safeFrom: number;
}

const DEVICE_EARLIEST = Date.UTC(2001, 0);
const DEVICE_AHEAD = "P1W";
const DEFAULT_AHEAD = "P1Y";

/** The years 2001 to 2100 in seconds. As milliseconds, they are 12 January to 17 February 1970. */
const EPOCH_SECONDS = { from: Date.UTC(2001, 0) / 1000, to: Date.UTC(2101, 0) / 1000 };

export const readsAsEpochSeconds = (time: number): boolean => time >= EPOCH_SECONDS.from && time < EPOCH_SECONDS.to;

/** Whether the text is an ISO 8601 duration that is not negative. Unlike others, it may have months and years. */
export const isAhead = (text: string): boolean => /^P[^-]*\d/.test(text) && Duration.fromISO(text).isValid;

function boundsOfTable(table: BoundedTable, now: number, isForDevice: boolean): TimeBounds {
  const ahead = Duration.fromISO(table.ahead ?? (isForDevice ? DEVICE_AHEAD : DEFAULT_AHEAD));
  const latest = DateTime.fromMillis(now, { zone: "utc" }).plus(ahead);
  const earliest = table.earliest ?? (isForDevice ? DEVICE_EARLIEST : -Infinity);
  return {
    table,
    isForDevice,
    now,
    earliest,
    // A date is invalid when it is too far off to count.
    latest: latest.isValid ? latest.toMillis() : Infinity,
    safeFrom: table.earliest ?? Math.max(earliest, EPOCH_SECONDS.to),
  };
}

interface BoundedStream {
  template: BoundedTable;
  kind: string;
  references: unknown;
}

/** Gives the bounds of any stream at one moment, and works out each table's once. */
export function boundsAt(now: number, isForDevice = false): (stream: BoundedStream) => TimeBounds {
  const known = new Map<BoundedTable, TimeBounds>();
  return ({ template, kind, references }) => {
    const bounds = known.get(template) ?? boundsOfTable(template, now, isForDevice);
    known.set(template, bounds);
    // A link or a point may be set for any later day, except by a device, whose clock is then more likely wrong.
    return !isForDevice && (references || kind === "POINT") ? { ...bounds, latest: Infinity } : bounds;
  };
}

/** The quick test for each sample. Only a time that fails it needs `objectionTo`. */
export const isSafe = (time: number, { safeFrom, latest }: TimeBounds): boolean => time >= safeFrom && time <= latest;

/** Why a time is refused and what to do, or null if it is taken. `isNumber` is false for a date that was spelled out. */
export function objectionTo(time: number, isNumber: boolean, bounds: TimeBounds): string | null {
  const { table, isForDevice } = bounds;
  const allow = (setting: string) => `if it is meant, allow it with ALTER TABLE ${table.name} SET (${setting})`;
  const allowEarlier = () => allow(`EARLIEST = '${writeStamp(time).slice(0, 4)}-01-01T00:00:00Z'`);
  if (isNumber && table.earliest === null && readsAsEpochSeconds(time)) {
    const readings = `looks like epoch seconds (${writeStamp(time * 1000)}), and as milliseconds is ${writeStamp(time)}`;
    return `the time ${time} ${readings}; multiply it by 1000 or, ${allowEarlier()}`;
  }
  const fix = isForDevice ? "set the device's clock" : "check the year";
  if (time < bounds.earliest) {
    const bound = table.earliest === null ? "2001" : `the table's EARLIEST, ${writeStamp(table.earliest)}`;
    return `the time ${writeStamp(time)} is before ${bound}; ${fix} or, ${allowEarlier()}`;
  }
  if (time <= bounds.latest) return null;
  const bound = table.ahead ? `${table.ahead} (the table's AHEAD)` : isForDevice ? "a week" : "a year";
  const years = Math.ceil(Duration.fromMillis(time - bounds.now).as("years"));
  return `the time ${writeStamp(time)} is over ${bound} ahead of the clock; ${fix} or, ${allow(`AHEAD = 'P${years}Y'`)}`;
}
