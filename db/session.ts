// How a postgres.js client is set up and runs transactions. Both databases use it, so they cannot differ in types.
import { drizzle } from "drizzle-orm/pg-proxy";
import type postgres from "postgres";
import type { Transaction } from "./database.ts";

/** Queue tables swing between empty and huge, and a plan cached while one was empty must still use its index. */
export const PLANNER_SETTINGS = { enable_seqscan: "off", jit: "off" };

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

/**
 * Nothing waits for `BEGIN` or `opening`: they travel with the first statements of `work`.
 *
 * The first statement that fails rejects the transaction, and `work` is abandoned where it waits: neither a `catch` nor
 * a `finally` in it runs. Rejecting each pending statement instead would leave those that nobody awaits yet unhandled.
 */
export async function runTransaction<T>(
  client: postgres.Sql,
  opening: string,
  work: (tx: Transaction) => Promise<T>,
): Promise<T> {
  const connection = await client.reserve();
  let state: "open" | "committing" | "rolling back" = "open";
  let fail: (error: unknown) => void;
  const failure = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const successes: Promise<unknown>[] = [];
  function start<R>(statement: PromiseLike<R>): Promise<R> {
    const success = new Promise<R>((resolve) => statement.then(resolve, fail));
    successes.push(success);
    return success;
  }

  const tx = drizzle(async (text, parameters, method) => {
    if (state === "rolling back") return new Promise<never>(() => {});
    if (state === "committing") throw new Error(`A statement was started after its transaction ended: ${text}`);
    const statement = connection.unsafe(text, parameters, PREPARED);
    return { rows: await start<unknown[]>(method === "all" ? statement.values() : statement) };
  });

  try {
    // Apart, since a syntax error in `opening` would keep a `BEGIN` in the same message from running.
    start(connection.unsafe("BEGIN"));
    if (opening) start(connection.unsafe(opening));
    const result = await Promise.race([failure, (async () => work(tx))()]);
    state = "committing";
    const commit = start(connection.unsafe("COMMIT"));
    await Promise.race([failure, Promise.all(successes)]);
    const { command } = await commit;
    if (command !== "COMMIT") throw new Error("The database rolled the transaction back instead of committing it.");
    return result;
  } catch (error) {
    state = "rolling back";
    // This fails only on a lost connection, whose transaction the server has rolled back already.
    await connection.unsafe("ROLLBACK").catch(() => {});
    throw error;
  } finally {
    connection.release();
  }
}
