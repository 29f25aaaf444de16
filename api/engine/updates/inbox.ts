import { MAX_UNMERGED_UPDATES } from "../../limits.ts";
import { hull } from "../../time/ranges.ts";
import type { Update } from "../model/update.ts";

export interface Waiting {
  update: Update;
  /** In the log, of the oldest update that is merged into it. */
  position: number;
}

/** What one subscriber has yet to hear, oldest first. Once it falls behind, it has one entry a stream until it catches up. */
export class Inbox {
  readonly #waiting = new Map<string | number, Waiting>();
  #isBehind = false;

  get size(): number {
    return this.#waiting.size;
  }

  get oldestPosition(): number | undefined {
    return this.#waiting.values().next().value?.position;
  }

  add(update: Update, position: number): void {
    if (!this.#isBehind && this.size === MAX_UNMERGED_UPDATES) {
      const unmerged = this.take(this.size);
      this.#isBehind = true;
      for (const earlier of unmerged) this.add(earlier.update, earlier.position);
    }
    const key = this.#isBehind ? JSON.stringify([update.template, update.stream, update.component]) : position;
    const earlier = this.#waiting.get(key);
    // Other subscribers share the update itself.
    if (earlier) earlier.update = { ...update, ...hull(earlier.update, update) };
    else this.#waiting.set(key, { update, position });
  }

  take(count: number): Waiting[] {
    const taken: Waiting[] = [];
    for (const [key, waiting] of this.#waiting) {
      if (taken.length === count) break;
      taken.push(waiting);
      this.#waiting.delete(key);
    }
    this.#isBehind &&= this.size > 0;
    return taken;
  }
}
