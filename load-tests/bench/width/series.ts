// Generators of the samples that shapes are made of, and plain ways to look them up.
import type { StreamRef } from "../../../api/engine/model/nouns.ts";

export const HOUR_MS = 3_600_000;
export const START = Date.UTC(2025, 0, 1);

export interface Series {
  ref: StreamRef;
  times: number[];
  values: (number | string)[];
  /** Of consecutive intervals, which a client sends without their times. */
  start?: number;
}

/** Gives a whole number from 0 up to, but not including, the bound. */
export type Random = (bound: number) => number;

/** Lehmer's generator. */
export function randomFrom(seed: number): Random {
  const modulus = 2 ** 31 - 1;
  let state = 1 + (seed % (modulus - 1));
  return (bound) => {
    state = (state * 48_271) % modulus;
    return state % bound;
  };
}

export const listOf = <T>(length: number, item: (index: number) => T): T[] => Array.from({ length }, (_, i) => item(i));
export const total = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);
export const reading = (random: Random): number => random(5000) / 1000;
export const longDecimal = (random: Random): number => Math.sqrt(1 + random(2 ** 30)) / Math.PI;

const gauge = (id: number): StreamRef => ({ template: "gauge", component: String(id), stream: "v" });

export function hourly(random: Random, gauges: number, hours: number, value = reading): Series[] {
  const times = listOf(hours, (hour) => START + hour * HOUR_MS);
  return listOf(gauges, (id) => ({ ref: gauge(id), start: START, times, values: times.map(() => value(random)) }));
}

/** A hundred gauges, each read about once a minute at milliseconds of its own. */
export const irregular = (random: Random, samples: number): Series[] =>
  listOf(100, (id) => {
    const times = listOf(samples, (i) => START + i * 60_000 + (i > 0 ? random(60_000) : 0));
    return { ref: gauge(id), times, values: times.map(() => reading(random)) };
  });

/** For each component of `template.stream`, values that change at even steps. */
export function steps(
  path: string,
  { components, changes = 1, hours = 0 }: { components: number; changes?: number; hours?: number },
  value: (change: number) => number | string,
): Series[] {
  const [template = "", stream = ""] = path.split(".");
  const times = listOf(changes, (i) => START + i * hours * HOUR_MS);
  return listOf(components, (id) => ({
    ref: { template, component: String(id), stream },
    times,
    values: listOf(changes, value),
  }));
}

export const readingsOf = (data: Series[]): Series[] => data.filter(({ ref }) => ref.stream === "v");

export const valueAt = ({ times, values }: Series, time: number): number => Number(values[times.indexOf(time)] ?? 0);

export const heldAt = ({ times, values }: Series, time: number): number =>
  Number(values[times.findLastIndex((sampled) => sampled <= time)]);

/** From gauge 0, reads each stream in turn on the component that the one before it names. */
export const follow = (data: Series[], streams: string[], time: number): number =>
  streams.reduce((id, stream) => {
    const series = data.find(({ ref }) => ref.stream === stream && ref.component === String(id));
    return series ? heldAt(series, time) : Number.NaN;
  }, 0);
