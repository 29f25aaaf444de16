// A batch of samples, and the request that writes it.

import { setImmediate } from "node:timers/promises";
import { type SentSeries, writeRequest } from "../../client/operations.ts";
import type { StreamRef } from "../../engine/model/nouns.ts";
import { readsAsEpochSeconds } from "../../time/bounds.ts";
import { writeStamp } from "../../time/stamps.ts";
import { numberListOf } from "./number-list.ts";

/** Samples that are turned into text before the event loop has a turn, in which it uploads the last request. */
const SAMPLES_A_TURN = 4096;

export interface BatchSeries {
  ref: StreamRef;
  /** Its part of the batch's columns. */
  from: number;
  to: number;
  /** If not 0, its samples lie in order on intervals of this length, with few holes. */
  stepMs: number;
  /** The values that are not numbers, in order. The column has NaN for each. */
  others: unknown[] | null;
}

export interface Batch {
  series: BatchSeries[];
  times: Float64Array;
  values: Float64Array;
}

const CLOSING = Buffer.from("}");

/** The server would take some weeks of 1970 for epoch seconds, if they came as numbers. */
const sendable = (time: number) => (readsAsEpochSeconds(time) ? writeStamp(time) : time);

/** Several times as fast as `Array.from`. */
function listOf(times: Float64Array): (number | string)[] {
  const list = new Array<number>(times.length);
  for (let i = 0; i < times.length; i++) list[i] = times[i] as number;
  return list.some(readsAsEpochSeconds) ? list.map(sendable) : list;
}

/** Puts each value into the slot of its interval. */
function inSlots<Slots extends Float64Array | unknown[]>(
  slots: Slots,
  values: Slots,
  times: Float64Array,
  stepMs: number,
): Slots {
  for (let i = 0; i < times.length; i++)
    slots[((times[i] as number) - (times[0] as number)) / stepMs] = values[i] as number;
  return slots;
}

/** The JSON of a series, in pieces. */
function jsonOf(batch: Batch, { ref, from, to, stepMs, others }: BatchSeries): Buffer[] {
  const [times, numbers] = [batch.times.subarray(from, to), batch.values.subarray(from, to)];
  const first = times[0] as number;
  // Without its times, a request is half the size.
  const slots = stepMs === 0 ? times.length : ((times.at(-1) as number) - first) / stepMs + 1;
  const hasHoles = slots > times.length;
  const placed =
    stepMs === 0 ? { times: listOf(times) } : { start: sendable(first), ...(hasHoles && { skipNulls: true }) };
  const input: Omit<SentSeries, "values"> = { ref, ...placed };
  const opening = Buffer.from(`${JSON.stringify(input).slice(0, -1)},"values":`);
  if (!others) {
    const values = hasHoles ? inSlots(new Float64Array(slots).fill(NaN), numbers, times, stepMs) : numbers;
    return [opening, numberListOf(values), CLOSING];
  }
  let taken = 0;
  const given = Array.from(numbers, (value) => (Number.isNaN(value) ? others[taken++] : value));
  const values = hasHoles ? inSlots(new Array<unknown>(slots).fill(null), given, times, stepMs) : given;
  return [opening, Buffer.from(JSON.stringify(values)), CLOSING];
}

export async function requestOf(batch: Batch): Promise<Uint8Array<ArrayBuffer>> {
  const empty = writeRequest([], "overwritten warning");
  const listEnd = empty.lastIndexOf("]");
  const pieces: Buffer[] = [Buffer.from(empty.slice(0, listEnd))];
  let lastTurn = 0;
  for (const series of batch.series) {
    if (pieces.length > 1) pieces.push(Buffer.from(","));
    pieces.push(...jsonOf(batch, series));
    if (series.to - lastTurn < SAMPLES_A_TURN) continue;
    lastTurn = series.to;
    await setImmediate();
  }
  pieces.push(Buffer.from(empty.slice(listEnd)));
  return Buffer.concat(pieces);
}
