import type { StreamRef } from "../../engine/api.ts";
import type { Client } from "../client.ts";
import type { Page } from "../operations.ts";
import { ask } from "./ask.ts";
import { addUnlinks } from "./unlinks.ts";

/** A stream, and its samples that are read but not yet printed. */
export interface Source {
  ref: StreamRef;
  /** Whether it is a link whose samples hold until the next. */
  canUnlink: boolean;
  /** Of all its stored samples. */
  count: number;
  /** Where its next page starts: -Infinity at the beginning of time, and Infinity when there is none. */
  next: number;
  times: number[];
  values: unknown[];
}

export interface PageOptions {
  to: number | null;
  cycle?: string;
  function?: string;
  per?: string;
}

/** Adds a page to each source. */
export type PageReader = (sources: Source[], sizeOf: (source: Source) => number) => Promise<void>;

export const countSamples = (client: Pick<Client, "call">, refs: StreamRef[]): Promise<number[]> =>
  ask(client, refs, (ref) => ({ ref, field: "count", variables: {} }));

export function createPageReader(client: Pick<Client, "call">, options: PageOptions): PageReader {
  const shared = "to: $to, cycle: $cycle, function: $function, per: $per";
  return async (sources, sizeOf) => {
    const pages = await ask<Source, Page>(client, sources, (source, i) => ({
      ref: source.ref,
      field: `samples(from: $from${i}, first: $first${i}, ${shared}) { times values next }`,
      variables: {
        [`from${i}`]: ["Instant", Number.isFinite(source.next) ? source.next : null],
        [`first${i}`]: ["Int!", sizeOf(source)],
        to: ["Instant", options.to],
        cycle: ["String", options.cycle],
        function: ["RollupFunction", options.function],
        per: ["String", options.per],
      },
    }));
    const read = sources.map((source, i) => {
      const { times, values, next } = pages[i] as Page;
      const end = next === null ? Infinity : Date.parse(next);
      return { source, ref: source.ref, times, values, end, from: source.next, to: Math.min(end, options.to ?? end) };
    });
    if (!options.cycle)
      await addUnlinks(
        client,
        read.filter(({ source }) => source.canUnlink),
      );
    for (const { source, times, values, end } of read) {
      source.times = source.times.concat(times);
      source.values = source.values.concat(values);
      source.next = end;
    }
  };
}
