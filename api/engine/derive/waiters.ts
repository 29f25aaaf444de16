// Those who wait for queued work. Work is settled when one snapshot shows no ticket as old as theirs in any queue.
import type { Report } from "./transaction.ts";

interface Waiter {
  /** Known once a transaction that began after the call has ended; for a settle, a later one. */
  ticket: number | null;
  /** Whether such a transaction has ended, and so has told all derivers of a settle. */
  isAnnounced: boolean;
  /** Null for a settle. */
  isDone: (() => Promise<boolean>) | null;
  finish(settled: boolean): void;
}

export class Waiters {
  readonly #all = new Set<Waiter>();

  get size(): number {
    return this.#all.size;
  }

  add(timeoutMs: number, isDone: Waiter["isDone"]): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => waiter.finish(false), timeoutMs);
      const finish = (settled: boolean) => {
        clearTimeout(timer);
        this.#all.delete(waiter);
        resolve(settled);
      };
      const waiter: Waiter = { ticket: null, isAnnounced: false, isDone, finish };
      this.#all.add(waiter);
    });
  }

  /** Call it as a transaction begins, since its report says nothing to those who come later. */
  present(): { isSettling: boolean; hear(report: Report): Promise<void> } {
    const present = Array.from(this.#all, (waiter) => ({ waiter, known: waiter.ticket, isNew: !waiter.isAnnounced }));
    return {
      isSettling: present.some(({ waiter, isNew }) => isNew && !waiter.isDone),
      async hear({ newestTicket, oldestTicket, awaitsTimers }) {
        for (const { waiter, known, isNew } of present) {
          const ticket = known ?? newestTicket;
          waiter.isAnnounced = true;
          // A deriver that has not heard of a settle gives a new ticket to the timers that it fires, which must still count.
          if (waiter.isDone || !(isNew || awaitsTimers)) waiter.ticket ??= ticket;
          if (ticket < oldestTicket || (await waiter.isDone?.())) waiter.finish(true);
        }
      },
    };
  }

  dismiss(): void {
    for (const waiter of this.#all) waiter.finish(false);
  }
}
