import { randomUUID } from "node:crypto";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { MigrationMeta } from "drizzle-orm/migrator";
import postgres from "postgres";
import { inject } from "vitest";
import type { Database } from "../../db/database.ts";
import { openEmbedded } from "../../db/embedded.ts";
import { openPostgres } from "../../db/postgres.ts";

/** A Postgres server on which tests may create databases. Without one they use the embedded database. */
export const TEST_DATABASE_URL = process.env.TEST_DATABASE_URL;

export const emptyFolder = () => mkdtempSync(join(inject("scratchFolder"), "folder-"));

/** A data folder whose database has no schema yet. */
export function freshFolder() {
  const folder = emptyFolder();
  cpSync(inject("templateFolder"), folder, { recursive: true });
  return folder;
}

async function administer(serverUrl: string, statement: string) {
  const client = postgres(serverUrl, { max: 1 });
  await client.unsafe(statement).finally(() => client.end());
}

/** A place for a database that may be opened more than once: a `url` or a `folder`. */
export async function freshStorage() {
  if (!TEST_DATABASE_URL) {
    const folder = freshFolder();
    return {
      location: { folder },
      open: (migrations?: MigrationMeta[]) => openEmbedded(folder, migrations),
      remove: async () => rmSync(folder, { recursive: true }),
    };
  }
  const name = `headrace_test_${randomUUID().replaceAll("-", "")}`;
  await administer(TEST_DATABASE_URL, `CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(TEST_DATABASE_URL), { pathname: name }).href;
  return {
    location: { url },
    open: (migrations?: MigrationMeta[]) => openPostgres(url, migrations),
    remove: () => administer(TEST_DATABASE_URL, `DROP DATABASE ${name} WITH (FORCE)`),
  };
}

export async function freshDatabase(
  migrations?: MigrationMeta[],
): Promise<{ database: Database; drop(): Promise<void> }> {
  const storage = await freshStorage();
  const database = await storage.open(migrations);
  return { database, drop: () => database.close().then(storage.remove) };
}
