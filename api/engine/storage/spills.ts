// Adds the samples that have left the tails of many streams to those streams' last chunks, in three statements.
import { scratch } from "../../../core-wasm/host.ts";
import { sliceSamples } from "../../../core-wasm/samples.ts";
import { type Chunk, deleteChunks, insertChunks } from "../../../db/queries/chunks.ts";
import { visitLastChunks } from "../../../db/queries/last-chunks.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import type { CachedStream } from "../model/chunk-cache.ts";
import type { Context } from "../model/context.ts";
import { countOf, decode, encodeNumbers, holdsNumbers, isIntact, typeOf } from "./typed-chunks.ts";

export interface Spill {
  /** The stream as it was before. */
  old: CachedStream;
  /** Plain numbers, later than all of the stream's chunks. */
  chunk: Chunk;
  /** The stream's new stamp. */
  stamp: number;
}

function inFullChunks(chunks: readonly Chunk[], size: number): Chunk[] {
  const type = typeOf(chunks[0] as Chunk);
  return scratch(() => {
    const samples = decode(chunks);
    const full: Chunk[] = [];
    for (let start = 0; start < samples.times.length; start += size) {
      full.push(encodeNumbers(sliceSamples(samples, start, start + size), type));
    }
    return full;
  });
}

export async function storeSpills({ tx, cache, sizes }: Context, spills: readonly Spill[]): Promise<void> {
  const cached = spills.map(({ old }) => cache.get(old));
  const lasts = cached.map((chunks) => chunks?.at(-1));
  const unknown = spills.flatMap(({ old: { component, column } }, index) =>
    cached[index] ? [] : { component, column, to: Infinity, limit: 1, index },
  );
  await visitLastChunks(tx, unknown, (chunk, request) => {
    lasts[unknown[request]?.index as number] = chunk;
  });
  const removed: (StreamKey & { first: number })[] = [];
  const added: (StreamKey & Chunk)[] = [];
  spills.forEach(({ old, chunk, stamp }, i) => {
    const { component, column } = old;
    const last = lasts[i];
    const joins = last && isIntact(last) && holdsNumbers(last, typeOf(chunk)) && countOf(last) < sizes.chunk;
    const fresh = inFullChunks(joins ? [last, chunk] : [chunk], sizes.chunk);
    if (joins) removed.push({ component, column, first: last.first });
    for (const { first, last, data } of fresh) added.push({ component, column, first, last, data });
    const kept = joins ? cached[i]?.slice(0, -1) : cached[i];
    if (kept) cache.set({ ...old, stamp }, kept.concat(fresh));
  });
  await Promise.all([deleteChunks(tx, removed), insertChunks(tx, added)]);
}
