import { finished } from "node:stream/promises";
import postgres from "postgres";
import type { Database } from "./database.ts";
import { type Migrations, migrate, shippedMigrations } from "./migrate.ts";
import { openNotifications } from "./notifications.ts";
import { CLIENT_OPTIONS, type CopyIn, PLANNER_SETTINGS, runTransaction } from "./session.ts";

const copyFromStream: CopyIn = async (connection, tableAndColumns, rows) => {
  const stream = await connection.unsafe(`COPY ${tableAndColumns} FROM STDIN (FORMAT binary)`).writable();
  await finished(stream.end(rows));
};

/** Connects to a Postgres server and brings its schema up to date. */
export async function openPostgres(url: string, migrations: Migrations = shippedMigrations()): Promise<Database> {
  const client = postgres(url, {
    ...CLIENT_OPTIONS,
    connection: { application_name: "headrace", ...PLANNER_SETTINGS },
  });
  try {
    await migrate(client, migrations);
  } catch (error) {
    await client.end();
    throw error;
  }
  const notifications = openNotifications(url, client);
  return {
    transaction: (opening, work) => runTransaction(client, copyFromStream, opening, work),
    isContended: () => false,
    async maintain(statement) {
      await client.unsafe(statement);
    },
    listen: notifications.listen,
    peers: notifications.peers,
    close: () => notifications.close().then(() => client.end()),
  };
}
