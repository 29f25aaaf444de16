import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { MigrationMeta } from "drizzle-orm/migrator";
import { inject } from "vitest";
import { distribute } from "../../db/citus/distribute.ts";
import type { Database } from "../../db/connection/database.ts";
import { openEmbedded } from "../../db/connection/embedded.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { createDatabase, workersOf } from "../../load-tests/bench/scratch-database.ts";

/** A Postgres server on which tests may create databases. Without one they use the embedded database. */
export const TEST_DATABASE_URL = process.env.TEST_DATABASE_URL;

/** If that server is a Citus coordinator, the tests' databases are distributed over these. */
export const WORKERS = TEST_DATABASE_URL ? await workersOf(TEST_DATABASE_URL) : [];

export const emptyFolder = () => mkdtempSync(join(inject("scratchFolder"), "folder-"));

/** A data folder whose database has no schema yet, unless it is to be `migrated`. */
export function freshFolder(template: "blank" | "migrated" = "blank") {
  const folder = emptyFolder();
  cpSync(inject("templateFolders")[template], folder, { recursive: true });
  return folder;
}

/**
 * A place for a database that may be opened more than once: a `url` or a `folder`. Unless it is to be `blank`, it
 * may have its schema already, and on Citus it is distributed.
 */
export async function freshStorage({ blank = false } = {}) {
  if (!TEST_DATABASE_URL) {
    const folder = freshFolder(blank ? "blank" : "migrated");
    return {
      location: { folder },
      open: (migrations?: MigrationMeta[]) => openEmbedded(folder, migrations),
      remove: async () => rmSync(folder, { recursive: true }),
    };
  }
  const { url, remove } = await createDatabase(TEST_DATABASE_URL, blank ? [] : WORKERS);
  if (!blank && WORKERS.length > 0) await distribute(url);
  return {
    location: { url },
    open: (migrations?: MigrationMeta[]) => openPostgres(url, migrations),
    remove,
  };
}

export async function freshDatabase(
  migrations?: MigrationMeta[],
): Promise<{ database: Database; drop(): Promise<void> }> {
  const storage = await freshStorage({ blank: migrations !== undefined });
  const database = await storage.open(migrations);
  return { database, drop: () => database.close().then(storage.remove) };
}
