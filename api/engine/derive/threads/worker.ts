// Runs a deriver on a worker thread, and replaces the thread if it dies or hangs.
import { once } from "node:events";
import type { Level, Logger } from "pino";
import type { Invitation } from "../../../../db/connection/database.ts";
import { asBuffer, openChannel, startThread } from "../../../../db/connection/threads.ts";
import { MAX_WORKER_SILENCE_S } from "../../../limits.ts";
import type { EngineOptions } from "../../model/context.ts";
import type { Batch } from "../batch.ts";
import type { Seat } from "../choice.ts";
import type { Deriver, DeriverEvents, Setback } from "../deriver.ts";
import type { Suspect } from "../poison.ts";
import type { CallScript } from "../script-calls.ts";
import type { ServerSide, WorkerSide } from "./calls.ts";

export interface Server extends EngineOptions, Pick<ServerSide, "publish"> {
  invite(): Invitation;
  /** Tries one of the server's own connections. Never rejects. */
  isWritable(): Promise<boolean>;
  callScript: CallScript;
}

/** A batch is blamed only for the second of two deaths that come this close together. */
const SUSPICION_MS = 5 * 1000 * MAX_WORKER_SILENCE_S;

const sharedCell = () => new Int32Array(new SharedArrayBuffer(4));

/** The thread's lines go through the server's logger, with their errors as the thread has spelled them. */
function relayTo(log: Logger): ServerSide["log"] {
  const relay = log.child({}, { serializers: { err: (spelled: unknown) => spelled } });
  return (line) => {
    const { level, msg, ...fields } = JSON.parse(line);
    relay[level as Level](fields, msg);
  };
}

/** It counts checks instead of time, so a process that was suspended as a whole does not seem to hang. */
function watch(pulse: Int32Array, onHang: () => void): NodeJS.Timeout {
  let silentS = 0;
  return setInterval(() => {
    silentS = Atomics.exchange(pulse, 0, 0) > 0 ? 0 : silentS + 1;
    if (silentS === MAX_WORKER_SILENCE_S) onHang();
  }, 1000).unref();
}

export async function startWorker(seat: Seat, events: DeriverEvents, server: Server): Promise<Deriver> {
  const { clock, log, maxIntervals, publish } = server;
  const haste = sharedCell();
  let batch: Batch | null = null;
  let suspect: Suspect | null = null;
  let diedAt = -Infinity;
  let isClosing = false;
  let mayBeReadOnly = false;
  const serverSide: ServerSide = {
    ...events,
    now: clock,
    log: relayTo(log),
    publish,
    callScript: (script, language, frame) => server.callScript(script, language, asBuffer(frame)),
    onSuspect(underWay) {
      batch = underWay;
    },
  };

  function noteDeath(cause: Error): void {
    log.error({ err: cause }, "a worker thread has ended, and will be replaced");
    const error = `deriving it ended its worker thread: ${cause.message}`;
    suspect = batch && performance.now() - diedAt < SUSPICION_MS ? { ...batch, error } : null;
    [batch, diedAt, current] = [null, performance.now(), null];
  }

  async function start() {
    const worker = startThread("#threads/deriver");
    const pulse = sharedCell();
    let cause = new Error("it was stopped");
    const watching = watch(pulse, () => {
      cause = new Error(`it hung for MAX_WORKER_SILENCE_S (${MAX_WORKER_SILENCE_S})`);
      worker.terminate();
    });
    worker.on("error", (error) => {
      cause = error;
    });
    worker.once("exit", () => {
      clearInterval(watching);
      if (!isClosing) noteDeath(cause);
    });
    const channel = openChannel<WorkerSide>(worker, serverSide);
    const setup = {
      seat,
      maxIntervals,
      logLevel: log.level,
      usesSystemClock: clock === Date.now,
      haste,
      pulse,
      suspect,
    };
    await channel
      .ask("start", server.invite(), { ...setup, isReplacement: diedAt > -Infinity })
      .catch(async (error) => {
        await worker.terminate();
        throw new Error("A worker thread did not start.", { cause: [error, cause] });
      });
    return { worker, channel };
  }

  let current: ReturnType<typeof start> | null = null;
  current = start();
  await current;
  return {
    async derive(order) {
      current ??= start();
      const thread = await current.catch(() => null);
      if (!thread) return { isFailure: true, goesOn: false };
      const report = await thread.channel.ask("derive", order).catch((): Setback => {
        // It may have committed, and not lived to tell of it.
        publish(null);
        return { isFailure: true, goesOn: true };
      });
      // A server that nobody writes to learns of a failover only from its derivers, and must then move all its connections.
      const hasFailed = "isFailure" in report && report.isFailure;
      if (hasFailed || mayBeReadOnly) mayBeReadOnly = !(await server.isWritable()) || hasFailed;
      return report;
    },
    hasten: () => void Atomics.store(haste, 0, 1),
    async close() {
      isClosing = true;
      const thread = await current?.catch(() => null);
      current = null;
      if (!thread) return;
      const ended = once(thread.worker, "exit");
      thread.channel.tell("close");
      await ended.catch(() => {});
    },
  };
}
