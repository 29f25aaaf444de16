import type { StreamRef } from "../../engine/api.ts";
import { IMPORT_BATCH_BYTES } from "../../limits.ts";
import { writeRequest } from "../operations.ts";
import type { Spool } from "./spool.ts";

/** About what a time and a number take as JSON, and what a series does before its first sample. */
const SAMPLE_BYTES = 20;
const SERIES_BYTES = 200;

interface Series {
  ref: StreamRef;
  times: number[];
  values: unknown[];
}

function countRepeats(times: readonly number[]): number {
  const ascending = times.every((time, index) => index === 0 || time > (times[index - 1] as number));
  return ascending ? 0 : times.length - new Set(times).size;
}

/** Gathers samples into columns, and hands them to the spool in requests of bounded size. */
export function createBatches(template: string, streams: readonly string[], spool: Spool) {
  const byComponent = new Map<string, Series[]>();
  let samples = 0;
  let bytes = 0;
  /** Samples with the stream and time of an earlier one. Those that fall in different batches are not noticed. */
  const totals = { samples: 0, repeats: 0 };

  function flush(): void {
    if (samples === 0) return;
    const series = [...byComponent.values()].flat().filter(({ times }) => times.length > 0);
    spool.add(writeRequest(series), samples);
    totals.samples += samples;
    for (const { times } of series) totals.repeats += countRepeats(times);
    byComponent.clear();
    samples = bytes = 0;
  }

  function add(component: string, streamIndex: number, time: number, value: unknown): void {
    let all = byComponent.get(component);
    if (!all) {
      all = streams.map((stream) => ({ ref: { template, component, stream }, times: [], values: [] }));
      byComponent.set(component, all);
      bytes += SERIES_BYTES * streams.length;
    }
    const series = all[streamIndex] as Series;
    series.times.push(time);
    series.values.push(value);
    samples++;
    bytes += SAMPLE_BYTES + (typeof value === "number" ? 0 : JSON.stringify(value).length);
    if (bytes >= IMPORT_BATCH_BYTES) flush();
  }

  return { add, flush, totals };
}
