import { randomUUID } from "node:crypto";
import { MAX_LOGGED_UPDATES } from "../../limits.ts";
import { sizeOfUpdate, type Update, type UpdateBatch } from "../model/update.ts";

/** The newest updates that this server has heard of, numbered from 1. A cursor means nothing to any other log. */
export class UpdateLog {
  readonly #name = randomUUID();
  /** By the position of the first stream in each. */
  readonly #entries = new Map<number, Update | UpdateBatch>();
  #oldest = 1;
  newest = 0;

  /** Gives the position of its first stream. */
  append(updates: Update | UpdateBatch): number {
    const position = this.newest + 1;
    this.#entries.set(position, updates);
    this.newest += sizeOfUpdate(updates);
    for (;;) {
      const next = this.#oldest + sizeOfUpdate(this.#entries.get(this.#oldest) as Update | UpdateBatch);
      if (this.newest - next + 1 < MAX_LOGGED_UPDATES) return position;
      this.#entries.delete(this.#oldest);
      this.#oldest = next;
    }
  }

  /** The entries that hold what came after a position, each with the position of its first stream. */
  *after(heard: number): Generator<[number, Update | UpdateBatch]> {
    for (const entry of this.#entries) if (entry[0] + sizeOfUpdate(entry[1]) - 1 > heard) yield entry;
  }

  cursorAt(position: number): string {
    return `${this.#name}:${position}`;
  }

  /** Null unless the log holds everything that came after the cursor. */
  positionOf(cursor: string): number | null {
    const position = Number(cursor.slice(this.#name.length + 1));
    const isOurs = Number.isInteger(position) && cursor === this.cursorAt(position);
    const isHeld = position <= this.newest && position >= Math.max(0, this.newest - MAX_LOGGED_UPDATES);
    return isOurs && isHeld ? position : null;
  }
}
