import { randomUUID } from "node:crypto";
import { finished } from "node:stream/promises";
import { acrossNodes, isDistributed } from "../citus/snapshot.ts";
import { openConnection } from "./connections.ts";
import type { Database } from "./database.ts";
import { type Migrations, migrate, shippedMigrations } from "./migrate.ts";
import { openNotifications } from "./notifications.ts";
import { Outage, outageOf } from "./outage.ts";
import { createPool } from "./pool.ts";
import { APPLICATION_NAME, type CopyIn, runTransaction } from "./session.ts";
import { startWatch } from "./watch.ts";

const CONNECTIONS = 10;

const copyFromStream: CopyIn = async (connection, tableAndColumns, rows) => {
  const stream = await connection.unsafe(`COPY ${tableAndColumns} FROM STDIN (FORMAT binary)`).writable();
  await finished(stream.end(rows));
};

/** Connects to a Postgres server and brings its schema up to date. */
export async function openPostgres(url: string, migrations: Migrations = shippedMigrations()): Promise<Database> {
  let isOnCitus: boolean | undefined;
  let wasReadOnly = false;
  const serverId = randomUUID();
  const pool = createPool(CONNECTIONS, async (onClose) => {
    const connection = await openConnection(url, `${APPLICATION_NAME} ${serverId}`, { onClose });
    // A database is distributed only while no server is connected, so one that was cut off must look again.
    isOnCitus = undefined;
    if (wasReadOnly && !connection.isReadOnly) followToNewPrimary();
    return connection;
  });
  const watch = startWatch(url, serverId);
  const notifications = openNotifications(url, pool, serverId, watch);
  const close = () => notifications.close().then(pool.close).then(watch.close);

  function followToNewPrimary(): void {
    wasReadOnly = false;
    for (const user of [pool, watch, notifications]) user.renew();
  }

  function fail(error: unknown): never {
    const outage = outageOf(error);
    if (outage?.kind === "readOnly") {
      // These sessions may stay read-only for good, while the same URL already leads to the new primary.
      wasReadOnly = true;
      pool.renew();
    }
    throw outage ?? error;
  }

  try {
    await pool.use(({ client }) => migrate(client, migrations));
  } catch (error) {
    await close();
    // Whoever starts a server needs the reason.
    throw error instanceof Outage ? error.cause : error;
  }
  return {
    transaction: (opening, work) =>
      pool
        .use(async ({ client }) => {
          const isAcrossNodes = isOnCitus ?? (await isDistributed(client));
          isOnCitus = isAcrossNodes;
          return (isAcrossNodes ? acrossNodes : runTransaction)(client, copyFromStream, opening, work);
        })
        .catch(fail),
    isContended: () => false,
    async maintain(statement) {
      await pool.use(({ client }) => client.unsafe(statement));
    },
    listen: notifications.listen,
    peers: notifications.peers,
    close,
  };
}
