import { randomUUID } from "node:crypto";
import { MAX_LOGGED_UPDATES } from "../../limits.ts";
import type { Update } from "../model/update.ts";

/** The newest updates that this server has heard of, numbered from 1. A cursor means nothing to any other log. */
export class UpdateLog {
  readonly #name = randomUUID();
  readonly #ring: Update[] = [];
  newest = 0;

  /** Gives its position. */
  append(update: Update): number {
    this.#ring[this.newest % MAX_LOGGED_UPDATES] = update;
    return ++this.newest;
  }

  at(position: number): Update {
    return this.#ring[(position - 1) % MAX_LOGGED_UPDATES] as Update;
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
