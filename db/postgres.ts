import { randomUUID } from "node:crypto";
import { finished } from "node:stream/promises";
import postgres from "postgres";
import { acrossNodes, isDistributed } from "./citus.ts";
import { SERVER_OPTIONS } from "./connections.ts";
import type { Database } from "./database.ts";
import { type Migrations, migrate, shippedMigrations } from "./migrate.ts";
import { openNotifications } from "./notifications.ts";
import { throwAsOutage } from "./outage.ts";
import { APPLICATION_NAME, type CopyIn, runTransaction, SESSION_SETTINGS } from "./session.ts";
import { startWatch } from "./watch.ts";

const copyFromStream: CopyIn = async (connection, tableAndColumns, rows) => {
  const stream = await connection.unsafe(`COPY ${tableAndColumns} FROM STDIN (FORMAT binary)`).writable();
  await finished(stream.end(rows));
};

/** Connects to a Postgres server and brings its schema up to date. */
export async function openPostgres(url: string, migrations: Migrations = shippedMigrations()): Promise<Database> {
  let runner: Database["transaction"] | undefined;
  const serverId = randomUUID();
  const watch = startWatch(url, serverId);
  const client = postgres(url, {
    ...SERVER_OPTIONS,
    connection: { application_name: `${APPLICATION_NAME} ${serverId}`, ...SESSION_SETTINGS },
    // A database is distributed only while no server is connected, so one that was cut off must look again.
    onclose: () => {
      runner = undefined;
    },
  });
  try {
    await migrate(client, migrations);
  } catch (error) {
    await Promise.all([watch.close(), client.end()]);
    throw error;
  }
  const notifications = openNotifications(url, client, serverId, watch);
  const onOneNode: Database["transaction"] = (opening, work) => runTransaction(client, copyFromStream, opening, work);
  return {
    async transaction(opening, work) {
      runner ??= (await isDistributed(client).catch(throwAsOutage)) ? acrossNodes(client, copyFromStream) : onOneNode;
      return runner(opening, work).catch(throwAsOutage);
    },
    isContended: () => false,
    async maintain(statement) {
      await client.unsafe(statement);
    },
    listen: notifications.listen,
    peers: notifications.peers,
    close: () =>
      notifications
        .close()
        .then(() => client.end())
        .then(watch.close),
  };
}
