import { type Chunk, chunkedExtents, deleteChunks, insertChunks } from "../../../db/queries/chunks.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import { newStamp } from "../model/chunk-cache.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf } from "../model/dependents.ts";
import { breathe, handledLater } from "../model/pacing.ts";
import { type HeadTable, saveHeadTable } from "./head-table.ts";
import { saveHeads } from "./heads.ts";
import type { Rewrite } from "./rewrite.ts";

const BATCH_BYTES = 1 << 19;
const BATCH_HEADS = 512;

/** Collects the rewrites of many streams, each at most once, and stores them in a few statements. */
export class Outbox {
  private readonly heads: Head[] = [];
  private readonly withLostEdge: Head[] = [];
  private removed: (StreamKey & { first: number })[] = [];
  private added: (StreamKey & Chunk)[] = [];
  private bytes = 0;
  private sending: Promise<unknown> = Promise.resolve();

  /** Heads that belong in `table` are put there, and `close` saves all of it, so its `scratch` must last until then. */
  constructor(
    private readonly context: Context,
    private readonly table?: HeadTable,
  ) {}

  add({ old, head, removed, added, changed, lostEdge }: Rewrite): void {
    const { component, column } = head;
    if (removed.length + added.length > 0) {
      // A backfill that no definition reads would only push useful chunks out of the cache.
      const isWanted =
        old.count > 0 ||
        dependentsOf(this.context.catalog, column).length > 0 ||
        !this.context.catalog.columns.get(column)?.derivation;
      const gone = new Set(removed.map(({ first }) => first));
      const kept = isWanted && this.context.cache.get(old)?.filter(({ first }) => !gone.has(first));
      head.stamp = newStamp();
      if (kept)
        this.context.cache.set(
          head,
          kept.concat(added).sort((a, b) => a.first - b.first),
        );
    }
    if (changed.length > 0) head.modifiedAt = this.context.now;
    if (lostEdge) this.withLostEdge.push(head);
    else this.keep(head);
    for (const { first } of removed) this.removed.push({ component, column, first });
    for (const { first, last, data } of added) {
      this.added.push({ component, column, first, last, data });
      this.bytes += data.length;
    }
  }

  /** Sends what it has if that is much, so that the database stores it while the caller goes on. */
  async drain(): Promise<void> {
    await breathe();
    if (this.bytes < BATCH_BYTES && this.heads.length < BATCH_HEADS) return;
    await this.sending;
    this.send();
  }

  /** Stores the rest. Only then does a head that lost an edge have its right `first` and `last`. */
  async close(): Promise<void> {
    if (this.withLostEdge.length > 0) await this.findEdges();
    const saving = this.table && saveHeadTable(this.context, this.table);
    this.send(true);
    await Promise.all([saving, this.sending]);
  }

  private keep(head: Head): void {
    const index = this.table?.indexOf(head) ?? -1;
    if (index < 0) this.heads.push(head);
    else this.table?.put(index, head);
  }

  private async findEdges(): Promise<void> {
    this.send();
    await this.sending;
    const extents = await chunkedExtents(this.context.tx, this.withLostEdge);
    this.withLostEdge.forEach((head, i) => {
      const { first, last } = extents[i] as Head;
      head.first = Math.min(first, head.tailFrom);
      if (!head.tail) head.last = last;
      this.keep(head);
    });
  }

  private send(isLast = false): void {
    const { tx } = this.context;
    const heads = isLast || this.heads.length >= BATCH_HEADS ? this.heads.splice(0) : [];
    this.sending = handledLater(
      Promise.all([this.sending, saveHeads(tx, heads), deleteChunks(tx, this.removed), insertChunks(tx, this.added)]),
    );
    [this.removed, this.added, this.bytes] = [[], [], 0];
  }
}
