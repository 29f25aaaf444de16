// Reads all that db/schema.ts declares, so a new table or sequence is in a backup without a change here.
import { getTableName, is, sql } from "drizzle-orm";
import { PgSequence, PgTable } from "drizzle-orm/pg-core";
import type { Transaction } from "../connection/database.ts";
import { appliedMigrations, areKnown, shippedMigrations } from "../connection/migrate.ts";
import { UnusableDatabase } from "../connection/unusable.ts";
import { executorOf, select } from "../queries/statements.ts";
import * as schema from "../schema.ts";
import { BACKUP_FORMAT, type Part } from "./file.ts";

const DECLARED: unknown[] = Object.values(schema);
const TABLES = DECLARED.filter((each) => is(each, PgTable)).map(getTableName);
const SEQUENCES = DECLARED.filter((each) => is(each, PgSequence)).map(({ seqName }) => String(seqName));

const BATCH_BYTES = 1 << 20;
const MOST_ROWS_PER_BATCH = 1024;

interface StoredColumn {
  name: string;
  /** The function that gives a value as binary COPY has it. */
  send: string;
  /** The one that numbers it, if any. */
  sequence: string | null;
}

const columnsOf = (tx: Transaction, table: string) =>
  select<StoredColumn>(
    tx,
    sql`select attname::text as name, typsend::text as send, pg_get_serial_sequence(attrelid::regclass::text, attname) as sequence
      from pg_attribute join pg_type on pg_type.oid = atttypid
      where attrelid = to_regclass(${table}::text) and attnum > 0 and not attisdropped order by attnum`,
  );

/** PGlite would answer `COPY TO` with the whole table at once, so a cursor gives the same bytes a batch at a time. */
async function* rowsOf(tx: Transaction, table: string, stored: readonly StoredColumn[]): AsyncGenerator<Part> {
  const fields = stored.map(({ name, send }) => {
    const bytes = `${send}("${name}")`;
    return `coalesce(int4send(length(${bytes})) || ${bytes}, int4send(-1))`;
  });
  const encoded = [`int2send(${fields.length}::int2)`, ...fields].join(" || ");
  const columns = stored.map(({ name }) => name);
  await tx.execute(sql.raw(`declare dump no scroll cursor for select ${encoded} as bytes from "${table}"`));
  for (let size = 1; ; ) {
    const batch = await select<{ bytes: Uint8Array }>(tx, sql.raw(`fetch ${size} from dump`));
    if (batch.length === 0) break;
    const rows = Buffer.concat(batch.map(({ bytes }) => bytes));
    yield { kind: "rows", table, columns, count: batch.length, rows };
    size = rows.length < BATCH_BYTES ? Math.min(2 * size, MOST_ROWS_PER_BATCH) : Math.ceil(size / 2);
  }
  await tx.execute(sql`close dump`);
}

/** The transaction must see one state of the database throughout. */
export async function* dump(tx: Transaction, takenAt: number): AsyncGenerator<Part> {
  const migrations = await appliedMigrations(executorOf(tx));
  if (!areKnown(migrations, shippedMigrations())) {
    throw new UnusableDatabase(
      "A newer release has migrated this database. Take the backup through a server of that one.",
    );
  }
  yield { kind: "header", format: BACKUP_FORMAT, migrations, takenAt };
  const sequences = [...SEQUENCES];
  for (const table of TABLES) {
    const columns = await columnsOf(tx, table);
    // Without its schema, which may be another where it is restored.
    sequences.push(...columns.flatMap(({ sequence }) => sequence?.split(".").at(-1) ?? []));
    yield* rowsOf(tx, table, columns);
  }
  // Sequences have no snapshot, but only grow: none is behind the rows.
  for (const name of sequences) {
    const query = sql`select last_value as value, is_called as "isCalled" from ${sql.identifier(name)}`;
    for (const state of await select<{ value: number; isCalled: boolean }>(tx, query)) {
      yield { kind: "sequence", name, ...state };
    }
  }
}
