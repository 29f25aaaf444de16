import type { StreamRef } from "../engine/model/nouns.ts";
import type { Refusal } from "../errors.ts";
import { groupBy } from "../groups.ts";
import { roughLength } from "../json-weight.ts";
import { ask } from "./ask.ts";
import type { Client } from "./client.ts";
import type { Page } from "./operations.ts";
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
  /** Shared by the streams of a column. */
  usualValue: { characters: number };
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

/** By how much pages shrink once the server has found them too large. */
const SHRINKING = 8;

async function askForPages(
  client: Pick<Client, "call">,
  options: PageOptions,
  wanted: [Source, number][],
): Promise<Page[]> {
  const shared = "to: $to, cycle: $cycle, function: $function, per: $per";
  try {
    return await ask<[Source, number], Page>(client, wanted, ([source, size], i) => ({
      ref: source.ref,
      field: `samples(from: $from${i}, first: $first${i}, ${shared}) { times values next }`,
      variables: {
        [`from${i}`]: ["Instant", Number.isFinite(source.next) ? source.next : null],
        [`first${i}`]: ["Int!", size],
        to: ["Instant", options.to],
        cycle: ["String", options.cycle],
        function: ["RollupFunction", options.function],
        per: ["String", options.per],
      },
    }));
  } catch (error) {
    // The command's refusals and the studio's both have the error's extensions as their details.
    if ((error as Partial<Refusal>).details?.code !== "LIMIT_EXCEEDED") throw error;
    if (wanted.some(([, size]) => size > 1)) {
      return askForPages(
        client,
        options,
        wanted.map(([source, size]) => [source, Math.ceil(size / SHRINKING)]),
      );
    }
    if (wanted.length === 1) throw error;
    const half = wanted.length >> 1;
    return (await askForPages(client, options, wanted.slice(0, half))).concat(
      await askForPages(client, options, wanted.slice(half)),
    );
  }
}

/** A page may be shorter than its size, if its values are long. */
export function createPageReader(client: Pick<Client, "call">, options: PageOptions): PageReader {
  return async (sources, sizeOf) => {
    const pages = await askForPages(
      client,
      options,
      sources.map((source) => [source, sizeOf(source)]),
    );
    for (const [usualValue, own] of groupBy([...sources.entries()], ([, source]) => source.usualValue)) {
      const columns = own.map(([i]) => (pages[i] as Page).values).filter((values) => typeof values[0] !== "number");
      const count = columns.reduce((sum, { length }) => sum + length, 0);
      if (count > 0) usualValue.characters = roughLength(columns, Infinity) / count;
    }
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
