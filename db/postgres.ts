import { finished } from "node:stream/promises";
import postgres from "postgres";
import { acrossNodes, isDistributed } from "./citus.ts";
import type { Database } from "./database.ts";
import { type Migrations, migrate, shippedMigrations } from "./migrate.ts";
import { openNotifications } from "./notifications.ts";
import { APPLICATION_NAME, CLIENT_OPTIONS, type CopyIn, PLANNER_SETTINGS, runTransaction } from "./session.ts";

const copyFromStream: CopyIn = async (connection, tableAndColumns, rows) => {
  const stream = await connection.unsafe(`COPY ${tableAndColumns} FROM STDIN (FORMAT binary)`).writable();
  await finished(stream.end(rows));
};

/** Connects to a Postgres server and brings its schema up to date. */
export async function openPostgres(url: string, migrations: Migrations = shippedMigrations()): Promise<Database> {
  let runner: Database["transaction"] | undefined;
  const client = postgres(url, {
    ...CLIENT_OPTIONS,
    connection: { application_name: APPLICATION_NAME, ...PLANNER_SETTINGS },
    // A database is distributed only while no server is connected, so one that was cut off must look again.
    onclose: () => {
      runner = undefined;
    },
  });
  try {
    await migrate(client, migrations);
  } catch (error) {
    await client.end();
    throw error;
  }
  const notifications = openNotifications(url, client);
  const onOneNode: Database["transaction"] = (opening, work) => runTransaction(client, copyFromStream, opening, work);
  return {
    async transaction(opening, work) {
      runner ??= (await isDistributed(client)) ? acrossNodes(client, copyFromStream) : onOneNode;
      return runner(opening, work);
    },
    isContended: () => false,
    async maintain(statement) {
      await client.unsafe(statement);
    },
    listen: notifications.listen,
    peers: notifications.peers,
    close: () => notifications.close().then(() => client.end()),
  };
}
