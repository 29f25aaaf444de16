// A deriver runs one transaction whenever the scheduler asks. It is the same on a worker thread and on the calling one.
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { WRITING } from "../../../db/connection/openings.ts";
import { logFailure } from "../../failures.ts";
import type { Transact } from "../model/context.ts";
import { lostRace, mustBeRace } from "../storage/races.ts";
import type { Batch } from "./batch.ts";
import { newSchedulerState, type Seat } from "./choice.ts";
import { secondsSince } from "./metrics.ts";
import { createPausedJobs } from "./paused.ts";
import { type Suspect, type Suspects, wouldHappenAgain } from "./poison.ts";
import { type CallScript, createBackground } from "./script-calls.ts";
import { deriveOnce, type Order, type Report, type Terms } from "./transaction.ts";

/** A transaction that was rolled back. */
export interface Setback {
  /** Otherwise it only lost a race with another deriver. */
  isFailure: boolean;
  /** Whether to try again at once. */
  goesOn: boolean;
}

export interface Deriver {
  /** Never rejects. */
  derive(order: Order): Promise<Report | Setback>;
  /** Says that small work is waiting, so that a large batch ends soon. */
  hasten(): void;
  close(): Promise<void>;
}

/** What a deriver tells its scheduler during a transaction. */
export interface DeriverEvents {
  onLargeBatch(isMoreLeft: boolean): void;
  onBatchDone(template: string, column: string, streams: number, seconds: number): void;
  /** A script that was left running has answered. */
  onReply(): void;
}

export interface Surroundings {
  transact: Transact;
  callScript: CallScript;
  log: Logger;
  isDatabaseContended(): boolean;
  /** Its one cell is 1 once the deriver has been hastened. Another thread may set it. */
  haste: Int32Array;
  /** Hears of each batch as it begins, and null as it ends. */
  onSuspect?(batch: Batch | null): void;
}

/** A unit has one owner, so a conflict that comes again and again is no race. */
const CONFLICTS_UNTIL_FAULT = 5;
const LONGEST_BACKOFF_MS = 100;

/** `suspect` is a batch that has ended the thread of the deriver before it. */
export function createDeriver(
  seat: Seat,
  events: DeriverEvents,
  { transact, callScript, log, isDatabaseContended, haste, onSuspect }: Surroundings,
  suspect: Suspect | null = null,
): Deriver {
  const state = newSchedulerState(seat);
  const suspects: Suspects = { current: suspect, probation: [], singleSteps: 0 };
  const paused = createPausedJobs();
  let lostRaces = 0;
  let isUrgent = false;
  const terms: Omit<Terms, keyof Order> = {
    scripts: createBackground(callScript, events.onReply),
    paused,
    isContended: () => isUrgent || Atomics.load(haste, 0) === 1 || isDatabaseContended(),
    onLargeBatch: events.onLargeBatch,
    noteRun: ({ template, name }, streams, began) =>
      events.onBatchDone(template.name, name, streams, secondsSince(began)),
    suspect(batch) {
      suspects.current = batch;
      onSuspect?.(batch);
    },
  };

  async function recover(error: unknown): Promise<Setback> {
    paused.endTransaction(false);
    if (mustBeRace(error) || (lostRace(error) && lostRaces < CONFLICTS_UNTIL_FAULT)) {
      terms.suspect(null);
      log.debug({ err: error }, "deriving lost a race, and will be retried");
      if (lostRaces++ > 0) await setTimeout(Math.random() * Math.min(LONGEST_BACKOFF_MS, lostRaces ** 2));
      return { isFailure: false, goesOn: true };
    }
    // A failover may also have lost what earlier transactions saw.
    paused.clear();
    logFailure(log, error, "deriving failed, and will be retried");
    const goesOn = suspects.current !== null && wouldHappenAgain(error);
    suspects.current = goesOn ? { ...(suspects.current as Suspect), error: (error as Error).message } : null;
    return { isFailure: true, goesOn };
  }

  return {
    async derive(order) {
      // A transaction that begins with large work has not looked at what hastened the deriver.
      if (!state.owesLarge) Atomics.store(haste, 0, 0);
      try {
        const report = await transact(WRITING, (context) =>
          deriveOnce(context, state, suspects, { ...terms, ...order }),
        );
        paused.endTransaction(true);
        [lostRaces, isUrgent] = [0, report.isUrgent];
        return report;
      } catch (error) {
        return recover(error);
      }
    },
    hasten: () => void Atomics.store(haste, 0, 1),
    close: async () => paused.clear(),
  };
}
