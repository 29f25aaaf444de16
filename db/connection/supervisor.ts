// PGlite has no postmaster to start it again after a panic, as when its log meets a full disk. This does.
import { statfsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { PGlite } from "@electric-sql/pglite";
import { Outage } from "./outage.ts";
import { startPglite } from "./pglite.ts";
import { COPY_FILE, type PgliteServer } from "./pglite-client.ts";

/** Recovery writes the tables that the log describes, and may need another file of log. */
const RECOVERY_BYTES = 32 * 2 ** 20;

/** The status with which PGlite leaves its main loop after an ordinary error. */
const ORDINARY_ERROR = 100;

/**
 * PGlite swallows a panic, and feeds further messages to what is left of Postgres. Its loop can be left only through
 * the `stackRestore` in its `catch`.
 */
function throwOnPanic({ Module: module }: PGlite): void {
  const step = module._PostgresMainLoopOnce;
  module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number }).status !== ORDINARY_ERROR) {
        module.stackRestore = () => {
          throw error;
        };
      }
      throw error;
    }
  };
}

export interface Supervisor extends PgliteServer {
  close(): Promise<void>;
}

export async function supervise(path: string): Promise<Supervisor> {
  let panic: unknown = null;
  let pglite = await start();
  let session = 1;
  let lastExchange: Promise<unknown> = Promise.resolve();

  async function start(): Promise<PGlite> {
    const started = await startPglite(path);
    throwOnPanic(started);
    return started;
  }

  function hasRoom(): boolean {
    const { bavail, bsize } = statfsSync(path);
    return bavail * bsize >= RECOVERY_BYTES;
  }

  const outage = (cause: unknown) => new Outage(hasRoom() ? "lost" : "full", cause);

  function abandon(error: unknown): Outage {
    panic = error;
    session++;
    // Its own `close` would write a checkpoint from memory that cannot be trusted.
    pglite.Module.FS.quit();
    return outage(error);
  }

  async function exchange(given: number, messages: Uint8Array): Promise<Uint8Array> {
    // PGlite itself never yields, so without this a run of transactions would shut out all else on its thread.
    await setImmediate();
    if (given !== session) throw outage(panic ?? new Error("The database has started again."));
    const reply: Buffer[] = [];
    const onRawData = (bytes: Uint8Array) => reply.push(Buffer.from(bytes));
    await pglite
      .execProtocolRawStream(messages, { syncToFs: false, onRawData })
      .catch((error) => Promise.reject(abandon(error)));
    return Buffer.concat(reply);
  }

  return {
    async connect() {
      if (panic) {
        if (!hasRoom()) throw outage(panic);
        pglite = await start().catch((error) => Promise.reject(outage(error)));
        panic = null;
      }
      return session;
    },
    exchange(given, messages) {
      const reply = lastExchange.then(() => exchange(given, messages));
      lastExchange = reply.catch(() => {});
      return reply;
    },
    prepareCopy(rows) {
      if (!panic) pglite.Module.FS.writeFile(COPY_FILE, rows);
    },
    async close() {
      await lastExchange;
      if (!panic) await pglite.close();
    },
  };
}
