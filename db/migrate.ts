import { createRequire } from "node:module";
import { dirname } from "node:path";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import type postgres from "postgres";
import { UnusableDatabase } from "./unusable.ts";

const OLDEST_POSTGRES = 15;

/** The advisory lock that servers starting together take turns on: "head" and "migr" in ASCII. */
const MIGRATION_LOCK = [0x68656164, 0x6d696772] as const;

export function shippedMigrations(): MigrationMeta[] {
  const journal = createRequire(import.meta.url).resolve("#migrations/meta/_journal.json");
  return readMigrationFiles({ migrationsFolder: dirname(dirname(journal)) });
}

export function checkPostgresVersion(version: string): void {
  if (Number.parseInt(version, 10) < OLDEST_POSTGRES) {
    throw new UnusableDatabase(`This is Postgres ${version}. Headrace needs Postgres ${OLDEST_POSTGRES} or later.`);
  }
}

/** Applies those that are missing, all or none. */
export async function migrate(client: postgres.Sql, migrations: readonly MigrationMeta[]): Promise<void> {
  // Read committed, so that a server which waited for the lock sees what the one before it applied.
  await client.begin("isolation level read committed", async (tx) => {
    const [server] = await tx`SHOW server_version`;
    checkPostgresVersion(server?.server_version);
    await tx`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK[0]}::int4, ${MIGRATION_LOCK[1]}::int4)`;
    await tx`CREATE TABLE IF NOT EXISTS headrace_migrations (written_at int8 PRIMARY KEY)`;
    const applied = new Set((await tx`SELECT written_at FROM headrace_migrations`).map((row) => row.written_at));
    const missing = migrations.filter((migration) => !applied.has(migration.folderMillis));
    if (applied.size + missing.length > migrations.length) {
      throw new UnusableDatabase("This database was written by a newer release of Headrace. Upgrade to open it.");
    }
    for (const migration of missing) {
      for (const statement of migration.sql) await tx.unsafe(statement);
      await tx`INSERT INTO headrace_migrations VALUES (${migration.folderMillis})`;
    }
  });
}
