// PGlite has no postmaster to start it again after a panic, as when its log meets a full disk. This does.
import { statfsSync } from "node:fs";
import type { Duplex } from "node:stream";
import type { PGlite } from "@electric-sql/pglite";
import { Outage } from "./outage.ts";
import { copyFromMemory, socketTo, startPglite } from "./pglite.ts";
import type { CopyIn } from "./session.ts";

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

export interface Supervisor {
  /** After a panic it first recovers from the log, once there is room. */
  connect(): Promise<Duplex>;
  copyIn: CopyIn;
  close(): Promise<void>;
}

export async function supervise(path: string): Promise<Supervisor> {
  let panic: unknown = null;
  let pglite = await start();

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
    // Its own `close` would write a checkpoint from memory that cannot be trusted.
    pglite.Module.FS.quit();
    return outage(error);
  }

  return {
    async connect() {
      if (panic) {
        if (!hasRoom()) throw outage(panic);
        pglite = await start().catch((error) => Promise.reject(outage(error)));
        panic = null;
      }
      return socketTo(pglite, abandon);
    },
    copyIn: (...copy) => copyFromMemory(pglite)(...copy),
    async close() {
      if (!panic) await pglite.close();
    },
  };
}
