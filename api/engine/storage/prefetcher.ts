import { setImmediate } from "node:timers/promises";
import { loadChunks } from "../../../db/queries/chunks.ts";
import { ALL_TIME, normalize, type Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { handledLater } from "../model/pacing.ts";
import { estimateSamples, FEWEST_CHUNKS, type StreamReader } from "./reader.ts";

interface Batch {
  ranges: Map<StreamReader, Range[]>;
  samples: number;
  /** Gives the function that frees its chunks. */
  loading: Promise<() => void> | null;
}

/**
 * Reads the chunks of many streams in a few queries of about a step each. Ranges are added in the order of their use,
 * and the database works on the next batch while the caller works on this one.
 */
export class Prefetcher {
  private readonly batches: Batch[] = [];
  private current = -1;

  constructor(private readonly context: Context) {}

  /** Gives the number of the batch to wait for. */
  add(reader: StreamReader, needed: Range): number {
    if (reader.runAtHand(needed)) return -1;
    const { sizes } = this.context;
    // Only whole streams are cached, so a good part of a short one brings the rest along.
    const { count } = reader.head;
    const range = count * 4 <= sizes.step && count <= estimateSamples(reader.head, needed) * 8 ? ALL_TIME : needed;
    const samples = estimateSamples(reader.head, range) + Math.min(sizes.chunk, reader.head.count);
    let batch = this.batches.at(-1);
    if (!batch || batch.samples + samples > sizes.step) {
      batch = { ranges: new Map(), samples: 0, loading: null };
      this.batches.push(batch);
    }
    const ranges = batch.ranges.get(reader) ?? [];
    if (ranges.at(-1)?.from !== range.from || ranges.at(-1)?.to !== range.to) {
      ranges.push(range);
      batch.ranges.set(reader, ranges);
      batch.samples += samples;
    }
    return this.batches.length - 1;
  }

  async ready(index: number): Promise<void> {
    if (index < 0 || index === this.current) return;
    const previous = this.current;
    this.current = index;
    const loading = this.load(index);
    this.load(index + 1);
    await loading;
    for (const near of [previous - 1, previous, previous + 1]) if (Math.abs(near - index) > 1) await this.free(near);
    // Lets the next query leave, and other requests in.
    await setImmediate();
  }

  private async free(index: number): Promise<void> {
    const batch = this.batches[index];
    if (!batch?.loading) return;
    (await batch.loading)();
    batch.loading = null;
  }

  private load(index: number): Promise<unknown> | undefined {
    const batch = this.batches[index];
    if (!batch) return;
    batch.loading ??= handledLater(this.fetch(batch));
    return batch.loading;
  }

  private async fetch(batch: Batch): Promise<() => void> {
    const wanted = [...batch.ranges].flatMap(([reader, ranges]) =>
      normalize(ranges).map((range) => {
        // Chunks that are split in two are half full.
        const chunks = Math.ceil((2 * estimateSamples(reader.head, range)) / this.context.sizes.chunk) + FEWEST_CHUNKS;
        return { reader, request: reader.request(range, chunks) };
      }),
    );
    const found = await loadChunks(
      this.context.tx,
      wanted.map(({ request }) => request),
    );
    const runs = wanted.map(({ reader, request }, i) => ({ reader, run: reader.runOf(request, found[i] ?? []) }));
    for (const { reader, run } of runs) reader.prefetched.add(run);
    return () => {
      for (const { reader, run } of runs) reader.prefetched.delete(run);
    };
  }
}
