import { type Chunk, type ChunkRequest, FEWEST_CHUNKS, LOAD_BYTES, loadChunks } from "../../../db/queries/chunks.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { isText } from "../../language/value-types.ts";
import { firstWhere, overlap, type Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { claimedCount } from "./typed-chunks.ts";

/** The last chunk that begins before `from`, and all that begin in the range. The tail counts as a chunk. */
export interface Run extends Range {
  chunks: Chunk[];
}

export { FEWEST_CHUNKS };

export const tailCount = (head: Head): number => (head.tail ? claimedCount(head.tail) : 0);

/** How many samples a range would hold if they were evenly spread. */
export function estimateSamples(head: Head, range: Range): number {
  const held = overlap(range, { from: head.first, to: head.last + 1 });
  return held.from < held.to ? Math.ceil((head.count * (held.to - held.from)) / (head.last + 1 - head.first)) : 0;
}

/** One stream's chunks, as its head describes them. It asks the database only for what was not prefetched. */
export class StreamReader {
  readonly prefetched = new Set<Run>();
  private latest: Run | null = null;
  /** From a look at a neighbouring sample. It is too short to serve anything else. */
  private glimpse: Run | null = null;
  private readonly tail: Chunk[];
  private whole: Run | undefined;

  constructor(
    private readonly context: Context,
    readonly head: Head,
  ) {
    this.tail = head.tail
      ? [{ first: head.tailFrom, last: head.last, data: head.tail, isVerified: false, stream: head }]
      : [];
  }

  /** The run for a range, if the head or the cache gives it. */
  runAtHand({ from, to }: Range): Run | null {
    if (!this.whole) {
      const cached = this.context.cache.get(this.head);
      if (cached) this.whole = { from: -Infinity, to: Infinity, chunks: cached.concat(this.tail) };
    }
    if (this.whole) return this.whole;
    const { first, tailFrom } = this.head;
    if (from > tailFrom) return { from: tailFrom + 1, to: Infinity, chunks: this.tail };
    return to <= first ? { from: -Infinity, to: first, chunks: [] } : null;
  }

  private stepOfChunks(): number {
    const { step, chunk } = this.context.sizes;
    return Math.max(FEWEST_CHUNKS, Math.floor(step / chunk));
  }

  request({ from, to }: Range, chunks: number): ChunkRequest {
    const { component, column } = this.head;
    return { component, column, from, to, limit: Math.max(FEWEST_CHUNKS, Math.min(chunks, this.stepOfChunks())) };
  }

  runOf(request: ChunkRequest, chunks: Chunk[]): Run {
    for (const chunk of chunks) chunk.stream = request;
    const firstStart = chunks[0]?.first ?? Infinity;
    const from = firstStart < request.from ? firstStart + 1 : -Infinity;
    const end = (chunks.at(-1)?.last ?? -Infinity) + 1;
    const lastIsHere = end > this.head.last || (chunks.length < request.limit && request.to > this.head.tailFrom);
    if (firstStart === this.head.first && lastIsHere) this.context.cache.set(this.head, chunks);
    if (chunks.length === request.limit) return { from, to: end, chunks };
    if (request.to > this.head.tailFrom) return { from, to: Infinity, chunks: [...chunks, ...this.tail] };
    return { from, to: Math.max(request.to, end), chunks };
  }

  /** A run from `range.from`, which ends short of `range.to` if that takes more than a step or `maxChunks`. */
  async run(range: Range, maxChunks = Infinity): Promise<Run> {
    const { to, chunks } =
      this.runAtHand(range) ?? this.loadedRun(range, maxChunks) ?? (await this.load(range, maxChunks));
    const start = Math.max(0, firstWhere(chunks, (chunk) => chunk.first >= range.from) - 1);
    const end = firstWhere(chunks, (chunk) => chunk.first >= range.to);
    const limit = this.endOfText(chunks, start, Math.min(end, start + Math.min(maxChunks, this.stepOfChunks())));
    return {
      from: range.from,
      to: Math.min(to, range.to, chunks[limit]?.first ?? to),
      chunks: chunks.slice(start, limit),
    };
  }

  /** Text is decoded onto the heap, so a step of it is also bounded in bytes. */
  private endOfText(chunks: readonly Chunk[], start: number, end: number): number {
    const type = end - start > FEWEST_CHUNKS && this.context.catalog.columns.get(this.head.column)?.type;
    if (!type || !isText(type)) return end;
    for (let at = start, bytes = 0; at < end; at++) {
      bytes += (chunks[at] as Chunk).data.length;
      if (bytes > LOAD_BYTES && at >= start + FEWEST_CHUNKS) return at;
    }
    return end;
  }

  /** As `run`, with only the chunks that reach into the range. */
  async piece(range: Range, maxChunks = Infinity): Promise<Run> {
    const run = await this.run(range, maxChunks);
    if ((run.chunks[0]?.last ?? Infinity) < range.from) run.chunks.shift();
    return run;
  }

  /** Every chunk that reaches into the range, a piece at a time. */
  async *chunksIn(range: Range, maxChunks = Infinity): AsyncGenerator<Chunk> {
    for (let { from } = range; from < range.to && from <= this.head.last; ) {
      const piece = await this.piece({ from, to: range.to }, maxChunks);
      yield* piece.chunks;
      from = piece.to;
    }
  }

  async chunkBefore(time: number): Promise<Chunk | undefined> {
    return (await this.run({ from: time, to: time }, FEWEST_CHUNKS)).chunks[0];
  }

  private loadedRun({ from, to }: Range, maxChunks: number): Run | null {
    const serves = (run: Run) => run.from <= from && (from < run.to || to <= run.to);
    for (const run of this.prefetched) if (serves(run)) return run;
    return [this.latest, maxChunks <= FEWEST_CHUNKS ? this.glimpse : null].find((run) => run && serves(run)) ?? null;
  }

  private async load(range: Range, maxChunks: number): Promise<Run> {
    const request = this.request(range, maxChunks);
    const [chunks = []] = await loadChunks(this.context.tx, [request]);
    const run = this.runOf(request, chunks);
    if (maxChunks <= FEWEST_CHUNKS) this.glimpse = run;
    else this.latest = run;
    return run;
  }

  /** Frees what was read on demand. */
  release(): void {
    this.latest = null;
    this.glimpse = null;
    this.whole = undefined;
  }
}
