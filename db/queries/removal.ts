import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { keysOfTemplate } from "./components.ts";
import { removeStale } from "./stale.ts";
import { array } from "./statements.ts";

const STREAM_TABLES = ["chunks", "alarms", "checkpoints", "displaced_samples"].map((name) => sql.raw(name));

/** Removes the samples and queued work of these columns, on every component of their template. */
export async function deleteRowsOfColumns(
  tx: Transaction,
  template: number,
  columns: readonly number[],
): Promise<void> {
  const ofColumns = sql`column_id = any(${array("int4", columns)})`;
  await tx.execute(sql`delete from head_packs where ${ofColumns}`);
  for (const table of STREAM_TABLES) {
    await tx.execute(sql`delete from ${table} where component = any(${keysOfTemplate(template)}) and ${ofColumns}`);
  }
  for (const table of [sql`stale`, sql`units`]) await tx.execute(sql`delete from ${table} where ${ofColumns}`);
}

/** Removes the chunks of these components, and the queued work of their `derivedColumns`. */
export async function deleteRowsOfComponents(
  tx: Transaction,
  keys: readonly number[],
  derivedColumns: readonly number[],
) {
  const ofComponents = sql`component = any(${array("int8", keys)})`;
  for (const table of STREAM_TABLES) await tx.execute(sql`delete from ${table} where ${ofComponents}`);
  for (const column of derivedColumns) await removeStale(tx, column, keys);
}
