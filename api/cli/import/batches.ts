import type { StreamRef } from "../../engine/model/nouns.ts";
import { IMPORT_BATCH_BYTES } from "../../limits.ts";
import type { Batch } from "./request.ts";
import type { Spool } from "./spool.ts";

/** About what a time and a number take as JSON. */
const SAMPLE_BYTES = 20;
/** A series and a text count for more than their JSON, so that a batch of them fits a server with a small heap. */
const SERIES_BYTES = 500;
const TEXT_BYTES = 80;
const CAPACITY = Math.ceil(IMPORT_BATCH_BYTES / SAMPLE_BYTES);

/** The length of every interval of a component's stream, or 0 if there is no such length. */
export type StepFinder = (component: string, streamIndex: number) => number;

function countRepeats(times: Float64Array): number {
  for (let i = 1; i < times.length; i++) {
    if ((times[i] as number) <= (times[i - 1] as number)) return times.length - new Set(times).size;
  }
  return 0;
}

/** Whether the times ascend by whole steps, and fill at least half of them. */
function isDense(times: Float64Array, stepMs: number): boolean {
  for (let i = 1; i < times.length; i++) {
    const gapMs = (times[i] as number) - (times[i - 1] as number);
    if (gapMs !== stepMs && (gapMs <= 0 || gapMs % stepMs !== 0)) return false;
  }
  return stepMs > 0 && (times.at(-1) as number) - (times[0] as number) < 2 * times.length * stepMs;
}

/** Gathers samples into columns, and hands them to the spool in batches of bounded size. */
export function createBatches(
  template: string,
  streams: readonly string[],
  spool: Pick<Spool, "add">,
  stepOf: StepFinder = () => 0,
) {
  // Samples are held in the file's order, each with the index of its series, in columns that every batch reuses.
  const seriesIndexes = new Int32Array(CAPACITY);
  const held = { times: new Float64Array(CAPACITY), values: new Float64Array(CAPACITY) };
  const grouped = { times: new Float64Array(CAPACITY), values: new Float64Array(CAPACITY) };
  const series: { ref: StreamRef; count: number; others: unknown[] | null }[] = [];
  const firstSeriesOf = new Map<string, number>();
  let lastComponent: string | null = null;
  let firstSeries = 0;
  let samples = 0;
  let bytes = 0;
  /** Samples with the stream and time of an earlier one. Those that fall in different batches are not noticed. */
  const totals = { samples: 0, repeats: 0 };

  /** A counting sort, so each series keeps the file's order. Gives where each one ends. */
  function groupBySeries(): Int32Array {
    const next = new Int32Array(series.length);
    for (let i = 1; i < next.length; i++) next[i] = (next[i - 1] as number) + (series[i - 1]?.count as number);
    for (let i = 0; i < samples; i++) {
      const to = (next[seriesIndexes[i] as number] as number)++;
      grouped.times[to] = held.times[i] as number;
      grouped.values[to] = held.values[i] as number;
    }
    return next;
  }

  function flush(): void {
    if (samples === 0) return;
    const ends = groupBySeries();
    const batch: Batch = {
      series: [],
      times: grouped.times.subarray(0, samples),
      values: grouped.values.subarray(0, samples),
    };
    for (const [index, { ref, count, others }] of series.entries()) {
      if (count === 0) continue;
      const to = ends[index] as number;
      const times = grouped.times.subarray(to - count, to);
      const step = stepOf(ref.component, index % streams.length);
      // A link's null is a value, so it cannot also stand for a hole.
      const stepMs = !others?.includes(null) && isDense(times, step) ? step : 0;
      if (stepMs === 0) totals.repeats += countRepeats(times);
      batch.series.push({ ref, from: to - count, to, stepMs, others });
    }
    spool.add(batch);
    totals.samples += samples;
    firstSeriesOf.clear();
    lastComponent = null;
    series.length = samples = bytes = 0;
  }

  function addComponent(component: string): number {
    const first = series.length;
    for (const stream of streams) series.push({ ref: { template, component, stream }, count: 0, others: null });
    firstSeriesOf.set(component, first);
    bytes += SERIES_BYTES * streams.length;
    return first;
  }

  function add(component: string, streamIndex: number, time: number, value: unknown): void {
    if (component !== lastComponent) {
      firstSeries = firstSeriesOf.get(component) ?? addComponent(component);
      lastComponent = component;
    }
    const own = series[firstSeries + streamIndex] as (typeof series)[number];
    own.count++;
    seriesIndexes[samples] = firstSeries + streamIndex;
    held.times[samples] = time;
    held.values[samples++] = typeof value === "number" ? value : NaN;
    if (typeof value !== "number") {
      own.others ??= [];
      own.others.push(value);
      bytes += JSON.stringify(value).length + (typeof value === "boolean" ? 0 : TEXT_BYTES);
    }
    bytes += SAMPLE_BYTES;
    if (bytes >= IMPORT_BATCH_BYTES) flush();
  }

  return { add, flush, totals };
}
