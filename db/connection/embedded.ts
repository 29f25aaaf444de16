import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import postgres from "postgres";
import type { Database } from "./database.ts";
import { lockFolder } from "./lock.ts";
import { type Migrations, migrate, shippedMigrations } from "./migrate.ts";
import { throwAsOutage } from "./outage.ts";
import { CLIENT_OPTIONS, runTransaction } from "./session.ts";
import { supervise } from "./supervisor.ts";
import { startUpkeep } from "./upkeep.ts";

/** One connection for good, whatever the PG* variables of the environment say. */
const SOLE_CONNECTION = {
  host: "embedded",
  port: 5432,
  user: "postgres",
  database: "postgres",
  ssl: false,
  require_auth: "none",
  channel_binding: "disable",
  target_session_attrs: "any",
  max: 1,
  max_lifetime: null,
  idle_timeout: 0,
  backoff: () => 0.5,
} as const;

/** Opens the database in a folder, creating it on first use, and brings its schema up to date. */
export async function openEmbedded(folder: string, migrations: Migrations = shippedMigrations()): Promise<Database> {
  const unlock = lockFolder(resolve(folder));
  const pglite = await supervise(resolve(folder, "postgres")).catch((error) => {
    unlock();
    throw error;
  });
  const notifications = new EventEmitter();
  const client = postgres({
    ...CLIENT_OPTIONS,
    ...SOLE_CONNECTION,
    socket: pglite.connect,
    onnotify: (channel, payload) => notifications.emit(channel, payload),
  });
  const stopUpkeep = startUpkeep(client);
  let transactions = 0;
  let closing: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    await stopUpkeep();
    await client.end();
    await pglite.close();
    unlock();
  }

  try {
    await migrate(client, migrations);
  } catch (error) {
    await shutDown();
    throw error;
  }
  return {
    transaction(opening, work) {
      transactions++;
      return runTransaction(client, pglite.copyIn, opening, work)
        .catch(throwAsOutage)
        .finally(() => transactions--);
    },
    isContended: () => transactions > 1,
    async maintain(statement) {
      await client.unsafe(statement);
    },
    async listen(channel, onNotify, onMissed) {
      notifications.on(channel, onNotify);
      await client`LISTEN ${client(channel)}`;
      onMissed();
    },
    peers: null,
    close: () => (closing ??= shutDown()),
  };
}
