// Starts a server's derivers and their scheduler.
import type { Database } from "../../../db/connection/database.ts";
import { TRIAL_OF_WRITING } from "../../../db/connection/openings.ts";
import type { Runner } from "../../scripts/runner.ts";
import type { EngineOptions, Transact } from "../model/context.ts";
import type { Updates } from "../model/update.ts";
import { createDeriver } from "./deriver.ts";
import type { Metrics } from "./metrics.ts";
import { type Scheduler, type StartDeriver, startScheduler } from "./scheduler.ts";
import { callsTo } from "./script-calls.ts";
import { startWorker } from "./threads/worker.ts";

interface Parts {
  transact: Transact;
  runner: Runner;
  metrics: Metrics;
  publish(updates: Updates | null): void;
}

export function startDeriving(database: Database, options: EngineOptions, parts: Parts): Promise<Scheduler> {
  const { log, workers = 0 } = options;
  const { transact, metrics, publish } = parts;
  const callScript = callsTo(parts.runner);
  const start = (count: number, startDeriver: StartDeriver) =>
    startScheduler(database, count, startDeriver, metrics, log);
  const { share } = database;
  if (workers === 0 || !share) {
    const here = { transact, callScript, log, isDatabaseContended: database.isContended, haste: new Int32Array(1) };
    return start(1, async (seat, events) => createDeriver(seat, events, here));
  }
  const isWritable = () => database.transaction(TRIAL_OF_WRITING, async () => true).catch(() => false);
  // The embedded database runs one transaction at a time, so a second worker would only wait.
  return start(database.peers ? workers : 1, (seat, events) =>
    startWorker(seat, events, { ...options, invite: share(), isWritable, callScript, publish }),
  );
}
