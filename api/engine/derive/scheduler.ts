// Tells each of a server's derivers when to run a transaction. The first hears of every write, so that small work finds
// warm caches and meets no race. The others join in when there is more than it can do at once.

import { setImmediate } from "node:timers/promises";
import type { Logger } from "pino";
import type { Database } from "../../../db/connection/database.ts";
import { logFailure } from "../../failures.ts";
import type { Seat } from "./choice.ts";
import type { Deriver, DeriverEvents } from "./deriver.ts";
import { startLookout } from "./lookout.ts";
import type { Metrics } from "./metrics.ts";
import type { IsDone } from "./waiters.ts";
import { Waiters } from "./waiters.ts";

export interface Scheduler {
  /** Says that something may have become stale. */
  wake(): void;
  /** Waits for all that is stale now, and has scheduled and throttled work run at once. */
  settle(timeoutMs: number): Promise<boolean>;
  /** Waits until `isDone`, which is asked after each transaction, or until all that is stale now has been derived. */
  waitFor(timeoutMs: number, isDone: IsDone): Promise<boolean>;
  stop(): Promise<void>;
}

/** Fires timers, finds the work that another server left when it died, and paces the retries after a database error. */
const POLL_MS = 1000;

/** Nothing tells when another server ends its transaction, so a deriver that awaits one asks again, ever less often. */
const RECHECK_MS = { first: 5, last: 40 };

/** When writes keep coming during transactions, they may gather: a transaction costs much the same for one as for many. */
const LONGEST_GATHERING_MS = 50;

/** A deriver, and what the scheduler knows of it. */
class Lane {
  /** Something has happened since its transaction began. */
  isWoken = false;
  isGathering = false;
  isInLargeBatch = false;
  awaitsOthers = false;
  endPause = () => {};

  constructor(readonly deriver: Deriver) {}

  wake(): void {
    this.isWoken = true;
    this.endPause();
  }

  pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms).unref();
      this.endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

export type StartDeriver = (seat: Seat, events: DeriverEvents) => Promise<Deriver>;

export async function startScheduler(
  database: Database,
  count: number,
  startDeriver: StartDeriver,
  metrics: Metrics,
  log: Logger,
): Promise<Scheduler> {
  const waiters = new Waiters((error) => logFailure(log, error, "a write's dependents could not be looked at"));
  const lanes: Lane[] = [];
  let commits = 0;
  let writes = 0;
  let isStopped = false;

  const eventsOf = (index: number): DeriverEvents => ({
    onLargeBatch(isMoreLeft) {
      (lanes[index] as Lane).isInLargeBatch = true;
      if (isMoreLeft) for (const lane of lanes) if (lane !== lanes[index] && !lane.awaitsOthers) lane.wake();
    },
    onBatchDone: metrics.noteBatch,
    onReply: () => lanes[index]?.wake(),
  });
  const started = await Promise.allSettled(
    Array.from({ length: count }, (_, index) => startDeriver({ index, count }, eventsOf(index))),
  );
  for (const each of started) if (each.status === "fulfilled") lanes.push(new Lane(each.value));
  const close = () => Promise.all(lanes.map(({ deriver }) => deriver.close()));
  for (const each of started) if (each.status === "rejected") await close().then(() => Promise.reject(each.reason));

  function hastenAll(): void {
    for (const { deriver } of lanes) deriver.hasten();
  }

  const firstFree = () => lanes.find(({ isInLargeBatch }) => !isInLargeBatch);

  /** Gives whether to go on at once. */
  async function deriveOn(lane: Lane): Promise<boolean> {
    const [began, before, present] = [performance.now(), { commits, writes }, waiters.present()];
    const awaitedOthers = lane.awaitsOthers;
    lane.isWoken = lane.awaitsOthers = false;
    const report = await lane.deriver.derive({
      isSettling: present.isSettling,
      servers: 1 + (database.peers?.count() ?? 0),
    });
    lane.isInLargeBatch = false;
    if ("goesOn" in report) {
      if (report.isFailure) metrics.noteFailedTransaction();
      return report.goesOn;
    }
    metrics.noteTransaction(report, began);
    // A deriver that was woken for a write may have found the changes taken by this one, and gone on to a large batch.
    const mayOweWrite = writes !== before.writes && lanes.some(({ isInLargeBatch }) => isInLargeBatch);
    const mayBeOutdated = mayOweWrite || (report.awaitsOthers && commits !== before.commits);
    lane.awaitsOthers = report.awaitsOthers;
    if (report.isUrgent) for (const other of lanes) if (other.isInLargeBatch) other.deriver.hasten();
    if (report.hasAdvanced) commits++;
    // DDL and `rederive` queue rows with no change to expand, and those of a script may be for another deriver alone.
    if (report.hasAdvanced || (report.awaitsOthers && !awaitedOthers)) {
      const isForAll = report.awaitsOthers || report.hasLargeWork;
      for (const other of lanes) if (other !== lane && (isForAll || other.awaitsOthers)) other.wake();
    }
    present.hear(report);
    return report.hasWork || mayBeOutdated;
  }

  async function work(lane: Lane): Promise<void> {
    let recheckMs = RECHECK_MS.first;
    while (!isStopped) {
      const began = performance.now();
      const goesOn = await deriveOn(lane);
      if (goesOn || !lane.awaitsOthers) recheckMs = RECHECK_MS.first;
      if (goesOn || isStopped || (lane.isWoken && (waiters.size > 0 || lane !== lanes[0]))) await setImmediate();
      else if (lane.isWoken) {
        lane.isGathering = true;
        await lane.pause(Math.min(LONGEST_GATHERING_MS, performance.now() - began));
        lane.isGathering = false;
      } else if (lane.awaitsOthers) {
        await lane.pause(recheckMs);
        recheckMs = Math.min(2 * recheckMs, RECHECK_MS.last);
      } else await lane.pause(POLL_MS);
    }
  }

  /** The first deriver always hears of it too, since the free one may be about to begin a large batch. */
  function wait(timeoutMs: number, isDone: IsDone | null): Promise<boolean> {
    const waiting = waiters.add(timeoutMs, isDone);
    for (const lane of [lanes[0], firstFree()]) lane?.wake();
    return waiting;
  }

  const working = Promise.all(lanes.map(work));
  const stopLookout = startLookout(database, () => {
    hastenAll();
    firstFree()?.wake();
  });
  return {
    wake() {
      writes++;
      hastenAll();
      for (const lane of [lanes[0], firstFree()]) {
        if (lane?.isGathering) lane.isWoken = true;
        else lane?.wake();
      }
    },
    settle: (timeoutMs) => wait(timeoutMs, null),
    waitFor: wait,
    async stop() {
      isStopped = true;
      hastenAll();
      for (const lane of lanes) lane.endPause();
      await Promise.all([working, stopLookout()]);
      await close();
      await waiters.dismiss();
    },
  };
}
