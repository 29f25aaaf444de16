// A server's copy of the keys, so that checking one asks nothing of the database.
import type { Logger } from "pino";
import type { Database } from "../../db/connection/database.ts";
import { READING } from "../../db/connection/openings.ts";
import { type KeyRow, keysChangedAfter } from "../../db/queries/keys.ts";
import { type Key, keyOf } from "./store.ts";

/** Asking, unlike listening, misses nothing when a connection is lost without a word. */
const POLL_MS = 1000;

/** The least time between two reads, however many unknown keys arrive. */
const REREAD_MS = 200;

export interface Keyring {
  find(hash: string): Key | undefined;
  isEmpty(): boolean;
  take(row: KeyRow): void;
  /** Resolves after a read that began after the call, or its failure. All who wait share that read. */
  catchUp(): Promise<void>;
  close(): Promise<void>;
}

export async function openKeyring(database: Database, log: Logger, onChange: () => void): Promise<Keyring> {
  const known = new Map<string, { key: Key; revision: number }>();
  let readUpTo = 0;
  let next: Promise<void> | undefined;
  let rested: Promise<unknown> = Promise.resolve();
  let reading = Promise.resolve();
  let isFailing = false;
  let isClosed = false;

  function take(row: KeyRow): void {
    // A read that began before this server revoked a key may end after it.
    if (row.revision <= (known.get(row.hash)?.revision ?? 0)) return;
    known.set(row.hash, { key: keyOf(row), revision: row.revision });
    onChange();
  }

  async function read(): Promise<void> {
    const rows = await database.transaction(READING, (tx) => keysChangedAfter(tx, readUpTo));
    for (const row of rows) take(row);
    readUpTo = rows.at(-1)?.revision ?? readUpTo;
    isFailing = false;
  }

  function report(error: unknown): void {
    if (!isFailing) log.warn({ err: error }, "The keys could not be read, so those last read stay in force");
    isFailing = true;
  }

  function catchUp(): Promise<void> {
    if (!database.peers) return Promise.resolve();
    next ??= rested.then(() => {
      next = undefined;
      if (isClosed) return;
      reading = read().catch(report);
      rested = reading.then(() => new Promise((resolve) => setTimeout(resolve, REREAD_MS)));
      return reading;
    });
    return next;
  }

  await read();
  const poll = setInterval(catchUp, POLL_MS).unref();
  return {
    find: (hash) => known.get(hash)?.key,
    isEmpty: () => known.size === 0,
    take,
    catchUp,
    close() {
      isClosed = true;
      clearInterval(poll);
      return reading;
    },
  };
}
