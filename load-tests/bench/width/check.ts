// Compares what Headrace gives with a shape's plain calculation, so that a fast wrong answer fails.
import { deepEqual, equal, ok } from "node:assert/strict";
import { connect } from "../../../api/client/client.ts";
import type { StreamRef } from "../../../api/engine/model/nouns.ts";
import { MAX_SAMPLES_PER_READ } from "../../../api/limits.ts";
import { listOf } from "./series.ts";

const PROBES = 7;
const TOLERANCE = 1e-9;

const READ = `query ($ref: StreamRef!, $from: Instant, $first: Int!) {
  stream(ref: $ref) { samples(from: $from, first: $first) { times values } } }`;

export interface Rows {
  times: number[];
  values: unknown[];
}

export interface Expected {
  ref: StreamRef;
  times: number[];
  valueAt(time: number): number;
}

export async function readRows(
  url: string,
  ref: StreamRef,
  from?: number,
  first = MAX_SAMPLES_PER_READ,
): Promise<Rows> {
  return (await connect(url).call<{ stream: { samples: Rows } }>(READ, { ref, from, first })).stream.samples;
}

/** The first row, the last, and some between. */
const probes = ({ times }: Expected): number[] =>
  listOf(PROBES, (i) => Math.round((i * (times.length - 1)) / (PROBES - 1)));

export function checkValue({ ref, valueAt }: Expected, time: number | undefined, value: unknown): void {
  const wanted = valueAt(time ?? Number.NaN);
  ok(
    Math.abs(Number(value ?? Number.NaN) - wanted) <= TOLERANCE * Math.max(1, Math.abs(wanted)),
    `${ref.template}/${ref.component}/${ref.stream} has ${value} at ${time}, but should have ${wanted}.`,
  );
}

export function checkRows(expected: Expected, { times, values }: Rows): void {
  equal(times.length, expected.times.length, "The number of rows differs.");
  for (const row of probes(expected)) {
    equal(times[row], expected.times[row]);
    checkValue(expected, times[row], values[row]);
  }
}

/** Reads each probed row with the one after it, which also shows a row too many. */
export async function checkStored(url: string, expected: Expected): Promise<void> {
  for (const row of probes(expected)) {
    const { times, values } = await readRows(url, expected.ref, expected.times[row], 2);
    deepEqual(times, expected.times.slice(row, row + 2));
    checkValue(expected, times[0], values[0]);
  }
}
