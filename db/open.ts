import type { Database } from "./database.ts";
import { openEmbedded } from "./embedded.ts";
import { openPostgres } from "./postgres.ts";

/** A Postgres URL, or the folder of the embedded database. */
export type Storage = { url: string } | { folder: string };

export const openStorage = (storage: Storage): Promise<Database> =>
  "url" in storage ? openPostgres(storage.url) : openEmbedded(storage.folder);
