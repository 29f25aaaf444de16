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

/** The other servers on the same database. Each call is one statement, outside any transaction. */
export interface Peers {
  areListening(): Promise<boolean>;
  /** All or none, in order. */
  notify(channel: string, payloads: readonly string[]): Promise<void>;
}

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
  close(): Promise<void>;
}
