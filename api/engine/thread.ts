// The program of a worker thread: one deriver, with its own core, caches and connection.
import { type MessagePort, parentPort } from "node:worker_threads";
import { pino } from "pino";
import type { Transactions } from "../../db/connection/database.ts";
import { joinDatabase } from "../../db/connection/join.ts";
import { openChannel } from "../../db/connection/threads.ts";
import { createDeriver, type Deriver, type DeriverEvents, type Surroundings } from "./derive/deriver.ts";
import type { ServerSide, WorkerSide } from "./derive/threads/calls.ts";
import { transactOn } from "./storage/transact.ts";
import { underNewestRules } from "./zones/upgrade.ts";

const PULSE_MS = 500;

let database: Transactions;
let deriver: Deriver;

const events: DeriverEvents = {
  onLargeBatch: (isMoreLeft) => server.tell("onLargeBatch", isMoreLeft),
  onBatchDone: (...batch) => server.tell("onBatchDone", ...batch),
  onReply: () => server.tell("onReply"),
};

const workerSide: WorkerSide = {
  async start(invitation, { seat, maxIntervals, logLevel, usesSystemClock, haste, pulse, isReplacement, suspect }) {
    setInterval(() => Atomics.store(pulse, 0, 1), PULSE_MS);
    const log = pino(
      { level: logLevel, base: null, timestamp: false, formatters: { level: (level) => ({ level }) } },
      { write: (line) => server.tell("log", line) },
    );
    const clock = usesSystemClock ? Date.now : () => server.ask("now");
    database = await joinDatabase(invitation);
    const transact = transactOn(database, { clock, log, maxIntervals }, (updates) => {
      if (updates?.length !== 0) server.tell("publish", updates);
    });
    const surroundings: Surroundings = {
      transact: underNewestRules(transact),
      callScript: (...call) => server.ask("callScript", ...call),
      log,
      isDatabaseContended: database.isContended,
      haste,
      onSuspect: isReplacement ? (batch) => server.tell("onSuspect", batch) : undefined,
    };
    deriver = createDeriver(seat, events, surroundings, suspect);
  },
  derive: (order) => deriver.derive(order),
  // On a worker thread, `process.exit` ends only that thread.
  close: () => database.close().finally(() => process.exit()),
};

const server = openChannel<ServerSide>(parentPort as MessagePort, workerSide);
