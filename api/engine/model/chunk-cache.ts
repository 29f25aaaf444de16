import { randomInt } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { CHUNK_CACHE_BYTES } from "../../limits.ts";

/** What a chunk's objects take beside its bytes. */
const OVERHEAD_BYTES = 200;

/** A scan of more than the cache holds would otherwise replace all of it, never hit, and leave it as garbage. */
const ADMITTED_WHEN_FULL = 1 / 16;
const FULL_SHARE = 7 / 8;

export const newStamp = (): number => randomInt(1, 2 ** 48);

export type CachedStream = Pick<Head, "component" | "column" | "stamp" | "first" | "tailFrom">;

/** All the chunks of recently used streams, still encoded. An entry counts only while the head shows its stamp. */
export class ChunkCache {
  private readonly streams = new LRUCache<string, { stamp: number; chunks: Chunk[] }>({
    maxSize: CHUNK_CACHE_BYTES,
    maxEntrySize: CHUNK_CACHE_BYTES / 8,
    sizeCalculation: ({ chunks }) =>
      chunks.reduce((sum, { data }) => sum + data.length + OVERHEAD_BYTES, OVERHEAD_BYTES),
  });

  get(head: CachedStream): Chunk[] | undefined {
    if (head.first >= head.tailFrom) return [];
    const entry = this.streams.get(`${head.component} ${head.column}`);
    return entry?.stamp === head.stamp ? entry.chunks : undefined;
  }

  clear(): void {
    this.streams.clear();
  }

  set({ component, column, stamp }: CachedStream, chunks: Chunk[]): void {
    const key = `${component} ${column}`;
    const isFull = this.streams.calculatedSize > CHUNK_CACHE_BYTES * FULL_SHARE;
    if (isFull && !this.streams.has(key) && Math.random() > ADMITTED_WHEN_FULL) return;
    this.streams.set(key, { stamp, chunks });
  }
}
