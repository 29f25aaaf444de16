import { PassThrough, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Registry } from "prom-client";
import { dump } from "../../../db/backup/dump.ts";
import { compressed, frameOf } from "../../../db/backup/file.ts";
import type { Database, Transaction } from "../../../db/connection/database.ts";
import { READING } from "../../../db/connection/openings.ts";
import type { Metrics } from "../derive/metrics.ts";
import { spooled } from "./spool.ts";

/** One lost connection fails a transaction too, and passes. */
const FAILURES_UNTIL_UNREADY = 3;

export interface Operations {
  /** Whether the database answers, and deriving does not keep failing. */
  isReady(): Promise<boolean>;
  metrics(): Promise<Registry>;
  /** The bytes of a backup file. The caller reads it to its end, or destroys it. */
  backup(): Readable;
}

function framesOf(database: Database, now: number): Readable {
  const frames = new PassThrough();
  async function* framed(tx: Transaction): AsyncGenerator<Buffer> {
    for await (const part of dump(tx, now)) yield frameOf(part);
  }
  database
    .transaction(READING, (tx) => pipeline(framed(tx), frames, { end: false }))
    .then(
      () => frames.end(frameOf({ kind: "end" })),
      (error) => frames.destroy(error),
    );
  return frames;
}

export function operationsOn(database: Database, metrics: Metrics, clock: () => number): Operations {
  return {
    isReady: () =>
      database.transaction("", async () => metrics.failuresInARow() < FAILURES_UNTIL_UNREADY).catch(() => false),
    metrics: metrics.collect,
    backup() {
      const start = () => framesOf(database, clock());
      // The embedded database has one connection, which must not wait for a client.
      return compressed(database.peers ? start() : Readable.from(spooled(start), { objectMode: false }));
    },
  };
}
