import { createRequire } from "node:module";
import { dirname } from "node:path";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import type postgres from "postgres";
import { UnusableDatabase } from "./unusable.ts";

const OLDEST_POSTGRES = 15;

/** The advisory lock that servers starting together take turns on: "head" and "migr" in ASCII. */
export const MIGRATION_LOCK = [0x68656164, 0x6d696772] as const;

/** What a database is brought up to as it opens. Null leaves its schema to the caller. */
export type Migrations = readonly MigrationMeta[] | null;

export function shippedMigrations(): MigrationMeta[] {
  const journal = createRequire(import.meta.url).resolve("#migrations/meta/_journal.json");
  return readMigrationFiles({ migrationsFolder: dirname(dirname(journal)) });
}

export function checkPostgresVersion(version: string): void {
  if (Number.parseInt(version, 10) < OLDEST_POSTGRES) {
    throw new UnusableDatabase(`This is Postgres ${version}. Headrace needs Postgres ${OLDEST_POSTGRES} or later.`);
  }
}

/** Any other cannot hold every id and name, or has no idea where their letters end. */
function checkEncoding(encoding: string): void {
  if (encoding === "UTF8") return;
  throw new UnusableDatabase(
    `This database's encoding is ${encoding}. Use one made by CREATE DATABASE name TEMPLATE template0 ENCODING 'UTF8'.`,
  );
}

/** Runs one statement of a transaction, and gives its rows. */
type Execute = (statement: string) => PromiseLike<readonly Record<string, unknown>[]>;

/** Asks first, since even `IF NOT EXISTS` is refused on a database that is read-only for the moment. */
async function createLedger(execute: Execute): Promise<void> {
  const [place] = await execute(`SELECT quote_ident(current_user) AS role,
    has_schema_privilege(current_schema(), 'create') AS "mayCreate",
    EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'headrace_migrations') AS "isThere"`);
  if (place?.isThere) return;
  if (!place?.mayCreate) {
    throw new UnusableDatabase(
      `The user ${place?.role} may not create tables in this database. ` +
        `Give it a schema of its own, with CREATE SCHEMA AUTHORIZATION ${place?.role}.`,
    );
  }
  await execute("CREATE TABLE headrace_migrations (written_at int8 PRIMARY KEY)");
}

/** Holds off other servers' migrations until the transaction ends, and gives those that have been applied. */
export async function lockMigrations(execute: Execute): Promise<number[]> {
  const [server] = await execute("SHOW server_version");
  checkPostgresVersion(String(server?.server_version));
  checkEncoding(String((await execute("SHOW server_encoding"))[0]?.server_encoding));
  await execute(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK.join(", ")})`);
  await createLedger(execute);
  return appliedMigrations(execute);
}

export async function appliedMigrations(execute: Execute): Promise<number[]> {
  return (await execute("SELECT written_at FROM headrace_migrations ORDER BY 1")).map((row) => Number(row.written_at));
}

export const areKnown = (applied: readonly number[], migrations: readonly MigrationMeta[]): boolean =>
  applied.every((writtenAt) => migrations.some(({ folderMillis }) => folderMillis === writtenAt));

/** Applies those that are missing. The transaction must be read committed, to see what a server before it applied. */
export async function applyMigrations(execute: Execute, migrations: readonly MigrationMeta[]): Promise<void> {
  const applied = await lockMigrations(execute);
  if (!areKnown(applied, migrations)) {
    throw new UnusableDatabase("This database was written by a newer release of Headrace. Upgrade to open it.");
  }
  // Citus refuses to distribute a table once the transaction has read another in parallel. Other databases ignore this.
  await execute("SET LOCAL citus.multi_shard_modify_mode = 'sequential'");
  for (const migration of migrations.filter(({ folderMillis }) => !applied.includes(folderMillis))) {
    for (const statement of migration.sql) await execute(statement);
    await execute(`INSERT INTO headrace_migrations VALUES (${migration.folderMillis})`);
  }
}

/** All or none. */
export async function migrate(client: postgres.Sql, migrations: Migrations): Promise<void> {
  if (!migrations) return;
  await client.begin("isolation level read committed", (tx) => applyMigrations((text) => tx.unsafe(text), migrations));
}
