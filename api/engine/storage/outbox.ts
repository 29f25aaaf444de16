import { type Chunk, chunkedExtents, deleteChunks, insertChunks } from "../../../db/chunks.ts";
import { type Head, saveHeads } from "../../../db/heads.ts";
import type { StreamKey } from "../../../db/statements.ts";
import type { Context } from "../context.ts";
import { breathe } from "../pacing.ts";
import { newStamp } from "./cache.ts";
import type { Rewrite } from "./rewrite.ts";

/** Another transaction changed a stream first. */
export class Conflict extends Error {}

const BATCH_BYTES = 1 << 19;

/** Collects the rewrites of many streams, each at most once, and stores them in a few statements. */
export class Outbox {
  private readonly heads: Head[] = [];
  private readonly withLostEdge: Head[] = [];
  private removed: (StreamKey & { first: number })[] = [];
  private added: (StreamKey & Chunk)[] = [];
  private bytes = 0;
  private sending: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: Context) {}

  add({ old, head, removed, added, changed, lostEdge }: Rewrite): void {
    const { component, column } = head;
    if (removed.length + added.length > 0) {
      const gone = new Set(removed.map(({ first }) => first));
      const kept = this.context.cache.get(old)?.filter(({ first }) => !gone.has(first));
      head.stamp = newStamp();
      if (kept)
        this.context.cache.set(
          head,
          kept.concat(added).sort((a, b) => a.first - b.first),
        );
    }
    if (changed.length > 0) head.modifiedAt = this.context.now;
    this.heads.push(head);
    if (lostEdge) this.withLostEdge.push(head);
    for (const { first } of removed) this.removed.push({ component, column, first });
    for (const { first, last, data } of added) {
      this.added.push({ component, column, first, last, data });
      this.bytes += data.length;
    }
  }

  /** Sends the chunks so far if they are many, so that the database stores them while the caller goes on. */
  async drain(): Promise<void> {
    await breathe();
    if (this.bytes < BATCH_BYTES) return;
    await this.sending;
    this.send();
  }

  /** Sends the rest of the chunks, and completes each head's `first` and `last`. */
  async storeChunks(): Promise<void> {
    this.send();
    if (this.withLostEdge.length === 0) return;
    await this.sending;
    const extents = await chunkedExtents(this.context.tx, this.withLostEdge);
    this.withLostEdge.forEach((head, i) => {
      const { first, last } = extents[i] as Head;
      head.first = Math.min(first, head.tailFrom);
      if (!head.tail) head.last = last;
    });
  }

  /** Saves the heads as they now stand. It comes after `storeChunks`. */
  async storeHeads(): Promise<void> {
    const [saved] = await Promise.all([saveHeads(this.context.tx, this.heads), this.sending]);
    if (!saved) throw new Conflict("another transaction changed a stream first");
  }

  private send(): void {
    const { tx } = this.context;
    this.sending = Promise.all([this.sending, deleteChunks(tx, this.removed), insertChunks(tx, this.added)]);
    // `drain` or `storeHeads` reports a failure.
    this.sending.catch(() => {});
    [this.removed, this.added, this.bytes] = [[], [], 0];
  }
}
