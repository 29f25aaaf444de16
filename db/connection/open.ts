import type { Database } from "./database.ts";
import { openEmbedded } from "./embedded.ts";
import type { Migrations } from "./migrate.ts";
import { openPostgres } from "./postgres.ts";

/** A Postgres URL, or the folder of the embedded database. */
export type Storage = { url: string } | { folder: string };

/** With `isForThreads`, the embedded database gets a thread of its own, so that other threads can share it. */
export const openStorage = (storage: Storage, migrations?: Migrations, isForThreads = false): Promise<Database> =>
  "url" in storage ? openPostgres(storage.url, migrations) : openEmbedded(storage.folder, migrations, isForThreads);
