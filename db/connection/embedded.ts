import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import type { Database } from "./database.ts";
import { lockFolder } from "./lock.ts";
import { type Migrations, migrate, shippedMigrations } from "./migrate.ts";
import { throwAsOutage } from "./outage.ts";
import { clientOf, serverBehind } from "./pglite-client.ts";
import { invite } from "./pglite-guest.ts";
import type { PgliteThread } from "./pglite-thread.ts";
import { runTransaction } from "./session.ts";
import { openChannel, startThread } from "./threads.ts";
import { startUpkeep } from "./upkeep.ts";

async function startHere(path: string) {
  const server = await (await import("./supervisor.ts")).supervise(path);
  return { server, thread: null, close: server.close };
}

/** Nobody handles the thread's errors: like one of PGlite on this thread, such an error ends the process. */
async function startOnThread(path: string) {
  const worker = startThread("#threads/pglite");
  const thread = openChannel<PgliteThread>(worker, {});
  await thread.ask("start", path).catch((error) => worker.terminate().then(() => Promise.reject(error)));
  const close = () => thread.ask("close").finally(() => worker.terminate());
  return { server: serverBehind(thread), thread, close };
}

/**
 * Opens the database in a folder, creating it on first use, and brings its schema up to date. With `hasThread` it runs on
 * a thread of its own, and other threads may share it.
 */
export async function openEmbedded(
  folder: string,
  migrations: Migrations = shippedMigrations(),
  hasThread = false,
): Promise<Database> {
  const unlock = lockFolder(resolve(folder));
  const { server, thread, close } = await (hasThread ? startOnThread : startHere)(resolve(folder, "postgres")).catch(
    (error) => {
      unlock();
      throw error;
    },
  );
  const notifications = new EventEmitter();
  const { client, copyIn } = clientOf(server, (channel, payload) => notifications.emit(channel, payload));
  const stopUpkeep = startUpkeep(client);
  const transactions = new Int32Array(new SharedArrayBuffer(4));
  let closing: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    await stopUpkeep();
    await client.end();
    await close();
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
      Atomics.add(transactions, 0, 1);
      return runTransaction(client, copyIn, opening, work)
        .catch(throwAsOutage)
        .finally(() => Atomics.sub(transactions, 0, 1));
    },
    isContended: () => Atomics.load(transactions, 0) > 1,
    async maintain(statement) {
      await client.unsafe(statement);
    },
    async listen(channel, onNotify, onMissed) {
      notifications.on(channel, onNotify);
      await client`LISTEN ${client(channel)}`;
      onMissed();
    },
    peers: null,
    share: thread && (() => () => invite(thread, client, transactions)),
    close: () => (closing ??= shutDown()),
  };
}
