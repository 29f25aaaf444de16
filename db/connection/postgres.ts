import { randomUUID } from "node:crypto";
import { finished } from "node:stream/promises";
import { acrossNodes, isDistributed } from "../citus/snapshot.ts";
import { openConnection } from "./connections.ts";
import type { Database, Transactions } from "./database.ts";
import { type Migrations, migrate, shippedMigrations } from "./migrate.ts";
import { openNotifications } from "./notifications.ts";
import { Outage, outageOf } from "./outage.ts";
import { createPool } from "./pool.ts";
import { APPLICATION_NAME, type CopyIn, runTransaction } from "./session.ts";
import { startWatch } from "./watch.ts";

/** Those of worker threads count among them, as long as that leaves enough for requests. */
const CONNECTIONS = 10;
const FEWEST_CONNECTIONS = 6;

const copyFromStream: CopyIn = async (connection, tableAndColumns, rows) => {
  const stream = await connection.unsafe(`COPY ${tableAndColumns} FROM STDIN (FORMAT binary)`).writable();
  await finished(stream.end(rows));
};

function openPool(url: string, serverId: string, size: () => number, onNewPrimary = () => {}) {
  let isOnCitus: boolean | undefined;
  let wasReadOnly = false;
  const pool = createPool(size, async (onClose) => {
    const connection = await openConnection(url, `${APPLICATION_NAME} ${serverId}`, { onClose });
    // A database is distributed only while no server is connected, so one that was cut off must look again.
    isOnCitus = undefined;
    if (wasReadOnly && !connection.isReadOnly) {
      wasReadOnly = false;
      pool.renew();
      onNewPrimary();
    }
    return connection;
  });

  function fail(error: unknown): never {
    const outage = outageOf(error);
    if (outage?.kind === "readOnly") {
      // These sessions may stay read-only for good, while the same URL already leads to the new primary.
      wasReadOnly = true;
      pool.renew();
    }
    throw outage ?? error;
  }

  const transaction: Database["transaction"] = (opening, work) =>
    pool
      .use(async ({ client }) => {
        const isAcrossNodes = isOnCitus ?? (await isDistributed(client));
        isOnCitus = isAcrossNodes;
        return (isAcrossNodes ? acrossNodes : runTransaction)(client, copyFromStream, opening, work);
      })
      .catch(fail);
  return { pool, transaction };
}

/** One more connection of a server that is open on another thread. */
export function joinPostgres({ url, serverId }: { url: string; serverId: string }): Transactions {
  const { pool, transaction } = openPool(url, serverId, () => 1);
  return { transaction, isContended: () => false, close: pool.close };
}

/** Connects to a Postgres server and brings its schema up to date. */
export async function openPostgres(url: string, migrations: Migrations = shippedMigrations()): Promise<Database> {
  const serverId = randomUUID();
  let shared = 0;
  const size = () => Math.max(FEWEST_CONNECTIONS, CONNECTIONS - shared);
  const { pool, transaction } = openPool(url, serverId, size, () => {
    watch.renew();
    notifications.renew();
  });
  const watch = startWatch(url, serverId);
  const notifications = openNotifications(url, pool, serverId, watch);
  const close = () => notifications.close().then(pool.close).then(watch.close);

  try {
    await pool.use(({ client }) => migrate(client, migrations));
  } catch (error) {
    await close();
    // Whoever starts a server needs the reason.
    throw error instanceof Outage ? error.cause : error;
  }
  return {
    transaction,
    isContended: () => false,
    async maintain(statement) {
      await pool.use(({ client }) => client.unsafe(statement));
    },
    listen: notifications.listen,
    peers: notifications.peers,
    share() {
      shared++;
      return () => ({ url, serverId });
    },
    close,
  };
}
