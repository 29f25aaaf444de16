// What an example's generator gives, and the means to make it.
import type { SeriesInput, StreamRef } from "../api/engine/model/nouns.ts";

export interface Example {
  /** Components that have a folder or a zone, or that no write would create. */
  components?: { template: string; id: string; folder?: string; zone?: string }[];
  series: Series[];
  /** The derived streams worth looking at, each as `template/component/stream`. */
  show: string[];
}

export interface Series extends SeriesInput {
  times: number[];
}

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function refOf(path: string): StreamRef {
  const [template = "", component = "", stream = ""] = path.split("/");
  return { template, component, stream };
}

/** A few samples, by their times in RFC 3339. */
export const changes = (path: string, samples: Record<string, unknown>): Series => ({
  ref: refOf(path),
  times: Object.keys(samples).map(Date.parse),
  values: Object.values(samples),
});

/** A sample at every step of `[from, to)`, except where `value` gives null. */
export function readings(
  path: string,
  { from, to, step }: { from: string; to: string; step: number },
  value: (time: number) => number | null,
): Series {
  const times: number[] = [];
  const values: number[] = [];
  for (let time = Date.parse(from); time < Date.parse(to); time += step) {
    const reading = value(time);
    if (reading === null) continue;
    times.push(time);
    values.push(Number(reading.toFixed(3)));
  }
  return { ref: refOf(path), times, values };
}

/** Numbers between 0 and 1 that look random, and are the same on every run. */
export function noise(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = seed * 7_654_321;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}

/** 0 at midnight UTC, and 1 at noon. */
export const daylight = (time: number): number => (1 - Math.cos((2 * Math.PI * time) / DAY)) / 2;

export const during = (time: number, from: string, to: string): boolean =>
  time >= Date.parse(from) && time < Date.parse(to);
