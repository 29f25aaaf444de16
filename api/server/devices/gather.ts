// A long message lists its readings one by one. As columns, they take a small part of the memory and the time.
import type { Readings } from "../../engine/write/devices/api.ts";
import { countOfWrite } from "../../engine/write/writer.ts";
import { weighJsonText } from "../../json-weight.ts";
import { type Hold, SERIES_BYTES } from "../../memory.ts";

/** The heap that a reading takes beside its JSON, as it is copied into a series and sorted. */
const READING_BYTES = 32;

/** A list may come as text, which is parsed for a column of arrays. */
const weighValue = (value: unknown) =>
  READING_BYTES + (typeof value === "string" && /^\s*\[/.test(value) ? weighJsonText(value) : 0);

interface Columns extends Readings {
  times: unknown[];
  values: unknown[];
}

const isSingle = ({ times, values }: Readings) => values.length === 1 && (times === null || times.length === 1);

/** Joins the single readings of each stream, and keeps each stream's order. Takes room for storing them. */
export function gatherReadings(readings: Iterable<Readings>, hold: Hold): Readings[] {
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
    hold.grow(SERIES_BYTES);
    const started = isSingle(each) ? { ...each, times: [time], values: [value] } : null;
    if (started) open.set(key, started);
    else open.delete(key);
    message.push(started ?? each);
  }
  // Streams may share one list of values, so a short message can stand for a long write.
  countOfWrite(message);
  for (const { values } of message) hold.grow(values.reduce((sum: number, value) => sum + weighValue(value), 0));
  return message;
}
