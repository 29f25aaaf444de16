// How a postgres.js client is set up and runs transactions. Both databases use it, so they cannot differ in types.
import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/pg-proxy";
import type postgres from "postgres";
import type { Transaction } from "./database.ts";
import { Outage, outageOf } from "./outage.ts";

export const SESSION_SETTINGS = {
  // Queue tables swing between empty and huge, and a plan cached while one was empty must still use its index.
  enable_seqscan: "off",
  jit: "off",
  // Times arrive as the text of a `float8`, which Postgres rounds where this is set below 1.
  extra_float_digits: "1",
};

/**
 * Transactions wait for each other's locks by design, and are idle while the core works or a client reads a backup. Under
 * a limit that was set for the role or the database, the same backfill would fail again and again.
 */
export const NO_TIME_LIMITS = { statement_timeout: "0", lock_timeout: "0", idle_in_transaction_session_timeout: "0" };

export const APPLICATION_NAME = "headrace";

const OID = { int8: 20, json: 114, jsonb: 3802 };

export const CLIENT_OPTIONS = {
  fetch_types: false,
  onnotice: () => {},
  types: {
    int8: { to: OID.int8, from: [OID.int8], serialize: String, parse: Number },
    // JSON parameters are text already; the default would quote them again.
    json: { to: OID.json, from: [OID.json, OID.jsonb], serialize: String, parse: JSON.parse },
  },
};

/** Without `simple: false`, a statement that has no parameters would not be prepared. */
const PREPARED = { prepare: true, simple: false };

const ignore = () => {};

class CopyRows {
  constructor(
    readonly tableAndColumns: string,
    readonly rows: Buffer,
  ) {}
}

/** Runs a binary COPY on a connection. No other statement is sent until it ends. */
export type CopyIn = (connection: postgres.ReservedSql, tableAndColumns: string, rows: Buffer) => Promise<unknown>;

/**
 * Nothing waits for `BEGIN` or `opening`: they travel with the first statements of `work`. The first statement that
 * fails gives the transaction its error, whether `work` awaits it, catches it or ignores it.
 */
export async function runTransaction<T>(
  client: postgres.Sql,
  copyIn: CopyIn,
  opening: string | readonly string[],
  work: (tx: Transaction) => Promise<T>,
): Promise<T> {
  const connection = await client.reserve();
  let isCommitting = false;
  let failure: Error | undefined;
  const outcomes: Promise<unknown>[] = [];

  function start<R>(statement: PromiseLike<R>): Promise<R> {
    const result = new Promise<R>((resolve, reject) => {
      statement.then(resolve, (error: Error) => {
        failure ??= error;
        reject(failure);
      });
    });
    outcomes.push(result.then(ignore, ignore));
    return result;
  }

  // The protocol lets nothing overtake or interrupt a COPY, so later statements queue behind it here.
  let queue: Promise<unknown> | null = null;
  function send<R>(statement: () => PromiseLike<R>, isCopy = false): Promise<R> {
    if (failure) throw failure;
    if (isCommitting) throw new Error("A statement was started after its transaction ended.");
    if (!queue && !isCopy) return start(statement());
    const sent = Promise.resolve(queue).then(() => ({
      result: failure ? Promise.reject(failure) : start(statement()),
    }));
    const result = start(sent.then(({ result }) => result));
    const gate = (isCopy ? result : sent).then(ignore, ignore).then(() => {
      if (queue === gate) queue = null;
    });
    queue = gate;
    return result;
  }

  const orm = drizzle(async (text, parameters, method) => {
    const [first] = parameters;
    if (first instanceof CopyRows) {
      await send(() => copyIn(connection, first.tableAndColumns, first.rows), true);
      return { rows: [] };
    }
    const rows = await send<unknown[]>(() => {
      const statement = connection.unsafe(text, parameters, PREPARED);
      return method === "all" ? statement.values() : statement;
    });
    return { rows };
  });
  const tx: Transaction = Object.assign(orm, {
    isDistributed: false,
    async copyInto(tableAndColumns: string, rows: Buffer) {
      // Drizzle starts a statement a few ticks late, so a COPY goes the same way to keep its place.
      await orm.execute(sql`${new CopyRows(tableAndColumns, rows)}`);
    },
  });

  try {
    // Apart, since a syntax error in `opening` would keep a `BEGIN` in the same message from running.
    start(connection.unsafe("BEGIN"));
    for (const message of [opening].flat()) if (message) start(connection.unsafe(message));
    const result = await work(tx);
    const commit = send(() => connection.unsafe("COMMIT"));
    isCommitting = true;
    await Promise.all(outcomes);
    if (failure) throw failure;
    if ((await commit).command !== "COMMIT") throw new Error("The database rolled back instead of committing.");
    return result;
  } catch (error) {
    // Unless the database itself has refused, a COMMIT that was sent may have happened, and must not be repeated.
    const isInDoubt = isCommitting && failure !== undefined && !("severity" in failure);
    const cause = isInDoubt ? (outageOf(failure) ?? new Outage("lost", failure)) : (failure ?? error);
    failure ??= new Error("The transaction was rolled back.");
    await queue;
    // This fails only on a lost connection, whose transaction the server has rolled back already.
    await connection.unsafe("ROLLBACK").catch(ignore);
    throw cause;
  } finally {
    connection.release();
  }
}
