// A long message lists its readings one by one. As columns, they take a small part of the memory and the time.

import type { Readings } from "../../engine/devices/api.ts";
import { MAX_SAMPLES_PER_WRITE } from "../../limits.ts";
import { type Hold, SERIES_BYTES } from "../../memory.ts";

interface Columns extends Readings {
  times: unknown[];
  values: unknown[];
}

/** The heap that a reading takes, as its time and its value are copied into a series. */
const READING_BYTES = 24;

const isSingle = ({ times, values }: Readings) => values.length === 1 && (times === null || times.length === 1);

/** Joins the single readings of each stream, and keeps each stream's order. Takes the room that storing them needs. */
export function gatherReadings(readings: Iterable<Readings>, hold?: Hold): Readings[] {
  const message: Readings[] = [];
  const open = new Map<string, Columns>();
  for (const each of readings) {
    const key = `${each.component}\0${each.stream}`;
    const [time = null, value] = [each.times?.[0], each.values[0]];
    const columns = open.get(key);
    if (isSingle(each) && columns?.template === each.template && columns.isText === each.isText) {
      columns.times.push(time);
      columns.values.push(value);
      continue;
    }
    hold?.grow(SERIES_BYTES);
    const started = isSingle(each) ? { ...each, times: [time], values: [value] } : null;
    if (started) open.set(key, started);
    else open.delete(key);
    message.push(started ?? each);
  }
  const samples = message.reduce((sum, { values }) => sum + values.length, 0);
  // More are refused before they are copied.
  if (samples <= MAX_SAMPLES_PER_WRITE) hold?.grow(samples * READING_BYTES);
  return message;
}
