import type { MessagePort } from "node:worker_threads";
import type { PgRemoteDatabase } from "drizzle-orm/pg-proxy";

/**
 * One transaction, as drizzle over prepared statements. Statements run in the order in which they are started, so a
 * caller may start several before it awaits one, as long as it handles each promise. `bigint` arrives as a number and `bytea` as a Uint8Array.
 */
export type Transaction = PgRemoteDatabase & {
  /** Inserts rows in COPY's binary format: parameters travel as text, which doubles bytes and is slow to parse. */
  copyInto(tableAndColumns: string, rows: Buffer): Promise<void>;
  /** Heads and chunks are sharded by Citus. */
  isDistributed: boolean;
};

/** The other servers on the same database. Each promise is of one statement, outside any transaction. */
export interface Peers {
  /** How many there were a moment ago. */
  count(): number;
  areListening(): Promise<boolean>;
  /** All or none, in order. */
  notify(channel: string, payloads: readonly string[]): Promise<void>;
}

/** What another thread needs to use the database. It can be posted to that thread, once. */
export type Invitation = MessagePort | { url: string; serverId: string };

/** All that a thread has of a database that it has joined. */
export type Transactions = Pick<Database, "transaction" | "isContended" | "close">;

export interface Database {
  /**
   * Commits when `work` returns and rolls back when it throws. `opening` is SQL without parameters, of any number of
   * statements, that runs first. The embedded database runs one transaction at a time, so they must never nest.
   */
  transaction<T>(opening: string, work: (tx: Transaction) => Promise<T>): Promise<T>;
  /** Whether a transaction is waiting for another to end, which only happens on the embedded database. */
  isContended(): boolean;
  /** Runs one statement outside any transaction, as `VACUUM` needs. */
  maintain(statement: string): Promise<void>;
  /** `onMissed` is called when listening begins, and whenever a notification may have been lost or never sent. */
  listen(channel: string, onNotify: (payload: string) => void, onMissed: () => void): Promise<void>;
  /** Null for the embedded database, which has one server. */
  peers: Peers | null;
  /**
   * Sets a connection aside for other threads, and gives the way to invite one of them at a time. Null for an embedded
   * database that has no thread of its own.
   */
  share: (() => () => Invitation) | null;
  close(): Promise<void>;
}
