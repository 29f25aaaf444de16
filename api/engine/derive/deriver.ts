import { setImmediate } from "node:timers/promises";
import type { Logger } from "pino";
import { DERIVING } from "../../../db/connection/openings.ts";
import { logFailure } from "../../failures.ts";
import type { Runner } from "../../scripts/runner.ts";
import type { Transact } from "../model/context.ts";
import type { Metrics } from "./metrics.ts";
import { createPausedJobs } from "./paused.ts";
import { wouldHappenAgain } from "./poison.ts";
import { createBackground } from "./script-calls.ts";
import { type SchedulerState, takeTurn } from "./turn.ts";

export interface Deriver {
  /** Says that something may have become stale. */
  wake(): void;
  /** Waits for all that is stale now, and has scheduled and throttled work run at once. */
  settle(timeoutMs: number): Promise<boolean>;
  /** Waits until `isDone`, which is asked after each turn, or until all that is stale now has had its run. */
  waitFor(timeoutMs: number, isDone: () => Promise<boolean>): Promise<boolean>;
  stop(): Promise<void>;
}

/** Fires timers, finds the work that another server left when it died, and paces the retries after a database error. */
const POLL_MS = 1000;

/** When writes keep coming during turns, the deriver lets them gather: a turn costs much the same for one as for many. */
const GATHERING_PER_TURN = 1;
const LONGEST_GATHERING_MS = 50;

interface Waiter {
  /** Known once a turn that began after the call has ended. */
  ticket: number | null;
  /** Null for a settle. */
  isDone: (() => Promise<boolean>) | null;
  finish(settled: boolean): void;
}

export function startDeriver(
  transact: Transact,
  runner: Runner,
  log: Logger,
  isDatabaseContended: () => boolean,
  { noteTurn, noteRun, noteFailedTurn }: Metrics,
): Deriver {
  const state: SchedulerState = { runs: 0, claimSizes: new Map(), suspect: null, probation: [] };
  const waiters = new Set<Waiter>();
  let woken = false;
  let changed = false;
  let gathering = false;
  let stopped = false;
  let endPause = () => {};

  function wake(): void {
    woken = true;
    endPause();
  }

  const scripts = createBackground(runner, wake);
  const paused = createPausedJobs();
  const isContended = () => changed || stopped || isDatabaseContended();

  /** Whether work is left. */
  async function turn(): Promise<boolean> {
    woken = changed = false;
    const earlier = [...waiters];
    const hurry = earlier.some(({ ticket, isDone }) => ticket === null && !isDone);
    const terms = { hurry, isContended, scripts, paused, noteRun };
    const began = performance.now();
    const report = await transact(DERIVING, (context) => takeTurn(context, state, terms));
    noteTurn(report, began);
    for (const waiter of earlier) {
      waiter.ticket ??= report.newestTicket;
      if (waiter.ticket < report.oldestTicket || (await waiter.isDone?.())) waiter.finish(true);
    }
    return report.hasWork;
  }

  /** Whether to go on at once. */
  function recover(error: unknown): boolean {
    paused.clear();
    noteFailedTurn();
    logFailure(log, error, "deriving failed, and will be retried");
    if (!state.suspect || !wouldHappenAgain(error)) return false;
    state.suspect.error = error.message;
    return true;
  }

  function pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms).unref();
      endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async function work(): Promise<void> {
    while (!stopped) {
      const began = performance.now();
      const more = await turn().catch(recover);
      if (more || stopped || (woken && waiters.size > 0)) await setImmediate();
      else if (!woken) await pause(POLL_MS);
      else {
        gathering = true;
        await pause(Math.min(LONGEST_GATHERING_MS, GATHERING_PER_TURN * (performance.now() - began)));
        gathering = false;
      }
    }
  }

  const wait = (timeoutMs: number, isDone: Waiter["isDone"]) =>
    new Promise<boolean>((resolve) => {
      const timer = setTimeout(() => waiter.finish(false), timeoutMs);
      const waiter: Waiter = {
        ticket: null,
        isDone,
        finish(settled) {
          clearTimeout(timer);
          waiters.delete(waiter);
          resolve(settled);
        },
      };
      waiters.add(waiter);
      wake();
    });

  const working = work();
  return {
    wake() {
      changed = woken = true;
      if (!gathering) endPause();
    },
    settle: (timeoutMs) => wait(timeoutMs, null),
    waitFor: wait,
    async stop() {
      stopped = true;
      endPause();
      await working;
      paused.clear();
      for (const waiter of waiters) waiter.finish(false);
    },
  };
}
