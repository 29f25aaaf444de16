// Turns an edit of a stream into the chunks that go, the chunks that come and the new head.

import { scratch } from "../../../core-wasm/host.ts";
import { lowerBound, overlay, type Samples, samplesWithin, sliceSamples } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import { copyHead, type Head } from "../../../db/queries/heads.ts";
import { cite, Refusal } from "../../errors.ts";
import { CHUNK_TEXT_LENGTH, MAX_REWRITTEN_BYTES, TAIL_BYTES } from "../../limits.ts";
import { ALL_TIME, hull, isEmpty, NO_TIME, normalize, overlap, type Range } from "../../time/ranges.ts";
import type { Sizes } from "../model/context.ts";
import { box, type TypedSamples } from "./boxing.ts";
import { spanOf } from "./damage.ts";
import { type StreamReader, tailCount } from "./reader.ts";
import { tailCapacity } from "./tails.ts";
import { claimedCount, countOf, isIntact } from "./typed-chunks.ts";

export interface Edit extends TypedSamples {
  /** Old samples in this range go, unless the edit has them too. */
  cleared: Range;
  /** Whether some value is `REMOVED`. */
  removes: boolean;
}

export interface Rewrite {
  old: Head;
  head: Head;
  removed: Chunk[];
  added: Chunk[];
  changed: Range[];
  /** The first or last chunk went with nothing in its place, so the head's `first` and `last` must be looked up. */
  lostEdge: boolean;
}

/** About how long a chunk of the stream lasts. */
const chunkSpanMs = (head: Head, sizes: Sizes) =>
  head.count > 1 ? ((head.last - head.first) / head.count) * sizes.chunk : 0;

const tailStart = (head: Head) => Math.min(head.tailFrom, head.last + 1);

function overflowsTail(head: Head, { times, values, pool }: Edit, sizes: Sizes): boolean {
  const start = lowerBound(times, tailStart(head));
  if (tailCount(head) + times.length - start > tailCapacity(head.component, sizes)) return true;
  if (!pool) return false;
  let bytes = head.tail?.length ?? 0;
  for (let i = start; i < times.length && bytes <= TAIL_BYTES; i++) {
    if (Number.isFinite(values[i])) bytes += pool.textOf(values[i] as number).length;
  }
  return bytes > TAIL_BYTES;
}

/** The ranges whose chunks an edit needs. Samples that lie far apart do not bring in the history between them. */
export function rangesToRead(head: Head, edit: Edit, sizes: Sizes): Range[] {
  if (head.count === 0) return [];
  const { times } = edit;
  const ranges = [edit.cleared];
  const spanMs = chunkSpanMs(head, sizes);
  for (let i = 0; i < times.length; ) {
    const from = times[i] as number;
    i = from > head.last ? times.length : lowerBound(times, from + spanMs + 1);
    ranges.push({ from, to: Math.max(times[i - 1] as number, head.first) + 1 });
  }
  if (overflowsTail(head, edit, sizes)) ranges.push({ from: tailStart(head), to: Infinity });
  return normalize(ranges, spanMs);
}

/** The chunks that are rewritten together, and the time from which new samples join them. */
interface Part {
  from: number;
  chunks: Chunk[];
}

function partsOf(head: Head, chunks: readonly Chunk[], edit: Edit, sizes: Sizes): Part[] {
  const parts = chunks.map((chunk) => ({ from: chunk.first, chunks: [chunk] }));
  if (!head.tail && (edit.times.at(-1) ?? -Infinity) > head.last) parts.push({ from: head.last + 1, chunks: [] });
  const [before, tail] = [parts.at(-2), parts.at(-1)];
  const hasRoom = (chunk: Chunk) =>
    isIntact(chunk) && countOf(chunk) < sizes.chunk && chunk.data.length < CHUNK_TEXT_LENGTH;
  if (before && tail && overflowsTail(head, edit, sizes) && hasRoom(before.chunks[0] as Chunk)) {
    before.chunks.push(...tail.chunks);
    parts.pop();
  }
  if (parts[0]) parts[0].from = -Infinity;
  return parts;
}

/** For the part that ends a stream: its last time before the edit, and how many samples its tail may hold. */
interface StreamEnd {
  last: number;
  capacity: number;
}

/** A small append that overfills the tail stays behind as the new one, where the deriver finds it. */
function spilledCount({ times }: Samples, { last, capacity }: StreamEnd): number {
  const old = lowerBound(times, last + 1);
  return times.length > capacity && times.length - old <= capacity / 4 ? old : times.length;
}

/** Appends fill each chunk. Elsewhere chunks are split evenly, so that the next insert has room. */
function cut(all: Samples, end: StreamEnd | null, sizes: Sizes): Samples[] {
  const length = end ? spilledCount(all, end) : all.times.length;
  const samples = sliceSamples(all, 0, length);
  const size = end ? sizes.chunk : Math.ceil(length / Math.ceil(length / sizes.chunk));
  const pieces: Samples[] = [];
  for (let start = 0; start < length; start += size) pieces.push(sliceSamples(samples, start, start + size));
  if (length < all.times.length) pieces.push(sliceSamples(all, length, all.times.length));
  return pieces;
}

/** A damaged chunk can go only as a whole. */
const isDiscarded = (chunk: Chunk, { cleared }: Edit) =>
  cleared.from <= chunk.first && chunk.last < cleared.to && !isIntact(chunk);

function rewritePart(chunks: readonly Chunk[], edit: Edit, end: StreamEnd | null, sizes: Sizes) {
  if (edit.times.length === 0 && chunks.every((chunk) => isEmpty(overlap(spanOf(chunk), edit.cleared)))) return null;
  const discarded = chunks.filter((chunk) => isDiscarded(chunk, edit));
  const { old, fresh, encode } = box(
    chunks.filter((chunk) => !discarded.includes(chunk)),
    edit,
  );
  const { samples, changed: edited } =
    chunks.length > 0 || edit.removes
      ? overlay(old, fresh, edit.cleared)
      : { samples: fresh, changed: { from: fresh.times[0] ?? 0, to: (fresh.times.at(-1) ?? -1) + 1 } };
  const changed = discarded.map(spanOf).reduce(hull, isEmpty(edited) ? NO_TIME : edited);
  if (isEmpty(changed)) return null;
  const added: Chunk[] = [];
  for (const piece of cut(samples, end, sizes)) added.push(...encode(piece));
  return {
    added,
    changed,
    growth: samples.times.length - old.times.length,
  };
}

export async function chunksFor(reader: StreamReader, ranges: readonly Range[]): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  let bytes = 0;
  for (const range of ranges) {
    for (let { from } = range; from < range.to; ) {
      const run = await reader.run({ from, to: range.to });
      for (const chunk of run.chunks) if (chunk.first > (chunks.at(-1)?.first ?? -Infinity)) chunks.push(chunk);
      from = run.to;
      for (const { data } of run.chunks) bytes += data.length;
      if (bytes <= MAX_REWRITTEN_BYTES) continue;
      const excess = `more stored bytes than ${cite({ MAX_REWRITTEN_BYTES })}`;
      throw new Refusal("LIMIT_EXCEEDED", `the samples of one stream land among ${excess}; split the write by time`);
    }
  }
  return chunks;
}

/** How many samples a damaged chunk held is not known, so the others are counted. */
async function countWithoutDiscarded(reader: StreamReader, edit: Edit): Promise<number> {
  let count = 0;
  for await (const chunk of reader.chunksIn(ALL_TIME)) if (!isDiscarded(chunk, edit)) count += claimedCount(chunk.data);
  return count;
}

/** The caller keeps `edit.cleared` to what one run of the reader covers. */
export async function rewrite(reader: StreamReader, edit: Edit, sizes: Sizes): Promise<Rewrite> {
  const old = reader.head;
  const parts = partsOf(old, await chunksFor(reader, rangesToRead(old, edit, sizes)), edit, sizes);
  const result: Rewrite = { old, head: copyHead(old), removed: [], added: [], changed: [], lostEdge: false };
  const { head } = result;
  const capacity = tailCapacity(old.component, sizes);
  if (parts.some(({ chunks }) => chunks.some((chunk) => isDiscarded(chunk, edit)))) {
    head.count = await countWithoutDiscarded(reader, edit);
  }

  parts.forEach(({ from, chunks }, i) => {
    const atEnd = i === parts.length - 1 && (chunks.at(-1)?.last ?? old.last) === old.last;
    const end = atEnd ? { last: old.last, capacity } : null;
    const { type, pool, cleared, removes } = edit;
    const { times, values } = samplesWithin(edit, { from, to: parts[i + 1]?.from ?? Infinity });
    const part = scratch(() => rewritePart(chunks, { times, values, type, pool, cleared, removes }, end, sizes));
    if (!part) return;
    const [first, last] = [part.added[0], part.added.at(-1)];
    const [heldFirst, heldLast] = [chunks[0]?.first === old.first, chunks.at(-1)?.last === old.last];
    if (first && (heldFirst || first.first < head.first)) head.first = first.first;
    if (last && (heldLast || last.last > head.last)) head.last = last.last;
    result.lostEdge ||= !first && (heldFirst || heldLast);
    head.count += part.growth;
    if (atEnd) {
      const tail =
        last && countOf(last) <= capacity && last.data.length <= 2 * TAIL_BYTES ? part.added.pop() : undefined;
      head.tail = tail?.data ?? null;
      head.tailFrom = tail?.first ?? Infinity;
    }
    result.removed.push(...chunks.filter((chunk) => chunk.first !== old.tailFrom));
    for (const chunk of part.added) result.added.push(chunk);
    result.changed.push(part.changed);
  });
  result.changed = normalize(result.changed, chunkSpanMs(old, sizes));
  return result;
}
