import { sql } from "drizzle-orm";
import type { MigrationMeta } from "drizzle-orm/migrator";
import type { Database, Transaction } from "../connection/database.ts";
import { applyMigrations, areKnown, lockMigrations, shippedMigrations } from "../connection/migrate.ts";
import { NO_SNAPSHOT, RESTRUCTURING } from "../connection/openings.ts";
import { UnusableDatabase } from "../connection/unusable.ts";
import { copyEncodedRows } from "../queries/copy.ts";
import { executorOf, select } from "../queries/statements.ts";
import { BACKUP_FORMAT, checkBackup, readParts, UnusableBackup } from "./file.ts";

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** A database that a server has only started on is empty too. The locks keep that server from writing meanwhile. */
async function refuseUnlessEmpty(tx: Transaction): Promise<void> {
  const tables = await select<{ name: string }>(
    tx,
    sql`select tablename::text as name from pg_tables
      where schemaname = current_schema() and tablename <> 'headrace_migrations' order by tablename <> 'catalog', 1`,
  );
  async function refuseRows(): Promise<void> {
    for (const { name } of tables) {
      if ((await executorOf(tx)(`select 1 from ${quoted(name)} limit 1`)).length === 0) continue;
      throw new UnusableDatabase(`The database is not empty: its table ${name} has rows. Restore into a new one.`);
    }
  }
  // Also before the lock, so that a database in use is refused without being held up.
  await refuseRows();
  if (tables[0]?.name !== "catalog") return;
  await tx.execute(sql.raw(RESTRUCTURING));
  await refuseRows();
}

async function load(tx: Transaction, file: string): Promise<number> {
  let count = 0;
  for await (const part of readParts(file)) {
    if (part.kind === "sequence") {
      await tx.execute(sql`select setval(to_regclass(${quoted(part.name)}::text), ${part.value}, ${part.isCalled})`);
    } else if (part.kind === "rows") {
      await copyEncodedRows(tx, `${quoted(part.table)} (${part.columns.map(quoted).join(", ")})`, part.rows);
      count += part.count;
    }
  }
  return count;
}

/**
 * One transaction builds the schema that the backup had, loads it, and migrates it like any older database.
 * `open` must leave the schema alone, and is called only for a file that can be used.
 */
export async function restore(
  file: string,
  open: () => Promise<Database>,
  migrations: readonly MigrationMeta[] = shippedMigrations(),
): Promise<{ rows: number; takenAt: number }> {
  const header = await checkBackup(file);
  if (header.format > BACKUP_FORMAT || !areKnown(header.migrations, migrations)) {
    throw new UnusableBackup(`${file} was written by a newer release of Headrace. Upgrade to restore it.`);
  }
  const itsOwn = migrations.filter(({ folderMillis }) => header.migrations.includes(folderMillis));
  const database = await open();
  try {
    return await database.transaction(NO_SNAPSHOT, async (tx) => {
      const execute = executorOf(tx);
      const applied = await lockMigrations(execute);
      await refuseUnlessEmpty(tx);
      if (!areKnown(applied, itsOwn)) {
        throw new UnusableDatabase(
          "The database has the tables of a later release than the backup. Restore into one that no server has opened.",
        );
      }
      await applyMigrations(execute, itsOwn);
      const rows = await load(tx, file);
      await applyMigrations(execute, migrations);
      return { rows, takenAt: header.takenAt };
    });
  } finally {
    await database.close();
  }
}
