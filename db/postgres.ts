import postgres from "postgres";
import type { Database } from "./database.ts";
import { migrate, shippedMigrations } from "./migrate.ts";
import { CLIENT_OPTIONS, PLANNER_SETTINGS, runTransaction } from "./session.ts";

/** Connects to a Postgres server and brings its schema up to date. */
export async function openPostgres(url: string, migrations = shippedMigrations()): Promise<Database> {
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
  return {
    transaction: (opening, work) => runTransaction(client, opening, work),
    async maintain(statement) {
      await client.unsafe(statement);
    },
    async listen(channel, onNotify, onMissed) {
      await client.listen(channel, onNotify, onMissed);
    },
    close: () => client.end(),
  };
}
