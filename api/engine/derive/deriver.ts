import { setImmediate } from "node:timers/promises";
import type { Logger } from "pino";
import { DERIVING } from "../../../db/openings.ts";
import type { Transact } from "../context.ts";
import { type Habits, takeTurn } from "./turn.ts";

export interface Deriver {
  /** Says that something may have become stale. */
  wake(): void;
  settle(timeoutMs: number): Promise<boolean>;
  stop(): Promise<void>;
}

/** Finds the work that another server left when it died, and paces the retries after a database error. */
const POLL_MS = 1000;

interface Waiter {
  /** Known once a turn that began after the call has ended. */
  ticket: number | null;
  finish(settled: boolean): void;
}

export function startDeriver(transact: Transact, log: Logger): Deriver {
  const habits: Habits = { runs: 0, claimSizes: new Map() };
  const waiters = new Set<Waiter>();
  let woken = false;
  let stopped = false;
  let endPause = () => {};

  function wake(): void {
    woken = true;
    endPause();
  }

  /** Whether work is left. */
  async function turn(): Promise<boolean> {
    woken = false;
    const earlier = [...waiters];
    const report = await transact(DERIVING, (context) => takeTurn(context, habits));
    for (const waiter of earlier) {
      waiter.ticket ??= report.newestTicket;
      if (waiter.ticket < report.oldestTicket) waiter.finish(true);
    }
    return report.oldestTicket !== Infinity;
  }

  function pause(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, POLL_MS).unref();
      endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async function work(): Promise<void> {
    while (!stopped) {
      const more = await turn().catch((error) => log.error({ err: error }, "deriving failed, and will be retried"));
      await (more || woken || stopped ? setImmediate() : pause());
    }
  }

  const working = work();
  return {
    wake,
    settle: (timeoutMs) =>
      new Promise((resolve) => {
        const timer = setTimeout(() => waiter.finish(false), timeoutMs);
        const waiter: Waiter = {
          ticket: null,
          finish(settled) {
            clearTimeout(timer);
            waiters.delete(waiter);
            resolve(settled);
          },
        };
        waiters.add(waiter);
        wake();
      }),
    async stop() {
      stopped = true;
      endPause();
      await working;
      for (const waiter of waiters) waiter.finish(false);
    },
  };
}
