// A batch of samples, and the request that writes it.
import { setImmediate } from "node:timers/promises";
import { type SentSeries, writeRequest } from "../../client/operations.ts";
import type { StreamRef } from "../../engine/model/nouns.ts";
import { readsAsEpochSeconds } from "../../time/bounds.ts";
import { writeStamp } from "../../time/stamps.ts";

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

/** Several times as fast as `Array.from`. */
function listOf(column: Float64Array, from: number, to: number): number[] {
  const list = new Array<number>(to - from);
  for (let i = from; i < to; i++) list[i - from] = column[i] as number;
  return list;
}

/** The server would take some weeks of 1970 for epoch seconds, if they came as numbers. */
const sendable = (time: number) => (readsAsEpochSeconds(time) ? writeStamp(time) : time);

function inputOf(batch: Batch, { ref, from, to, stepMs, others }: BatchSeries): SentSeries {
  const numbers = listOf(batch.values, from, to);
  let taken = 0;
  const values = others ? numbers.map((value) => (Number.isNaN(value) ? others[taken++] : value)) : numbers;
  if (stepMs === 0) {
    const times = listOf(batch.times, from, to);
    return { ref, times: times.some(readsAsEpochSeconds) ? times.map(sendable) : times, values };
  }
  // Without its times, a request is half the size.
  const first = batch.times[from] as number;
  const slots: unknown[] = [];
  for (let i = from, time = first; i < to; time += stepMs)
    slots.push(batch.times[i] === time ? values[i++ - from] : null);
  const start = sendable(first);
  return slots.length > values.length ? { ref, start, values: slots, skipNulls: true } : { ref, start, values };
}

export async function requestOf(batch: Batch): Promise<Uint8Array<ArrayBuffer>> {
  const empty = writeRequest([], "overwritten warning");
  const listEnd = empty.lastIndexOf("]");
  const pieces = [Buffer.from(empty.slice(0, listEnd))];
  let lastTurn = 0;
  for (const series of batch.series) {
    if (pieces.length > 1) pieces.push(Buffer.from(","));
    pieces.push(Buffer.from(JSON.stringify(inputOf(batch, series))));
    if (series.to - lastTurn < SAMPLES_A_TURN) continue;
    lastTurn = series.to;
    await setImmediate();
  }
  pieces.push(Buffer.from(empty.slice(listEnd)));
  return Buffer.concat(pieces);
}
