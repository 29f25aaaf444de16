// Those who wait for queued work. Work is settled when one snapshot shows no ticket as old as theirs in any queue.
import type { Report } from "./transaction.ts";

/** Whether all that somebody waits for has been derived. Work with a later ticket than the given one is not theirs. */
export type IsDone = (ticket: number) => Promise<boolean>;

interface Waiter {
  /** Known once a transaction that began after the call has ended; for a settle, a later one. */
  ticket: number | null;
  /** Whether such a transaction has ended, and so has told all derivers of a settle. */
  isAnnounced: boolean;
  /** Null for a settle. */
  isDone: IsDone | null;
  finish(settled: boolean): void;
}

export class Waiters {
  readonly #all = new Set<Waiter>();
  /** Those to ask whether they are done, and the asking that is under way. */
  readonly #due = new Set<Waiter>();
  #asking: Promise<void> | null = null;

  constructor(private readonly onFailure: (error: unknown) => void) {}

  get size(): number {
    return this.#all.size;
  }

  add(timeoutMs: number, isDone: Waiter["isDone"]): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => waiter.finish(false), timeoutMs);
      const finish = (settled: boolean) => {
        clearTimeout(timer);
        this.#all.delete(waiter);
        this.#due.delete(waiter);
        resolve(settled);
      };
      const waiter: Waiter = { ticket: null, isAnnounced: false, isDone, finish };
      this.#all.add(waiter);
    });
  }

  /** Call it as a transaction begins, since its report says nothing to those who come later. */
  present(): { isSettling: boolean; hear(report: Report): void } {
    const present = Array.from(this.#all, (waiter) => ({ waiter, known: waiter.ticket, isNew: !waiter.isAnnounced }));
    return {
      isSettling: present.some(({ waiter, isNew }) => isNew && !waiter.isDone),
      hear: ({ newestTicket, oldestTicket, awaitsTimers }) => {
        for (const { waiter, known, isNew } of present) {
          const ticket = known ?? newestTicket;
          waiter.isAnnounced = true;
          // A deriver that has not heard of a settle gives a new ticket to the timers that it fires, which must still count.
          if (waiter.isDone || !(isNew || awaitsTimers)) waiter.ticket ??= ticket;
          if (ticket < oldestTicket) waiter.finish(true);
          else if (waiter.isDone && this.#all.has(waiter)) this.#due.add(waiter);
        }
        if (this.#due.size > 0) this.#asking ??= this.#ask();
      },
    };
  }

  /** One at a time, so that they take one connection at most, and beside the derivers, which must not wait for them. */
  async #ask(): Promise<void> {
    for (const waiter of this.#due) {
      this.#due.delete(waiter);
      if (await waiter.isDone?.(waiter.ticket as number).catch(this.onFailure)) waiter.finish(true);
    }
    this.#asking = null;
  }

  async dismiss(): Promise<void> {
    for (const waiter of this.#all) waiter.finish(false);
    await this.#asking;
  }
}
