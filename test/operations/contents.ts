import { sql } from "drizzle-orm";
import { openStorage, type Storage } from "../../db/connection/open.ts";

/** Runs statements on a database without migrating it. `work` gets the way to run one. */
export async function inDatabase<T>(
  location: Storage,
  work: (run: (text: string) => Promise<unknown[]>) => Promise<T>,
) {
  const database = await openStorage(location, null);
  return database.transaction("", (tx) => work((text) => tx.execute(sql.raw(text)))).finally(database.close);
}

/** Every column, index, row and sequence, as Postgres itself lists them. */
export const contentsOf = (location: Storage) =>
  inDatabase(location, async (run) => {
    const list = async (query) => (await run(`select t::text from (${query}) t`)).map(({ t }) => t).sort();
    const rows = {};
    for (const { name } of await run("select tablename::text as name from pg_tables where schemaname = 'public'")) {
      rows[name] = await list(`select * from ${name}`);
    }
    return {
      rows,
      columns: await list(
        "select table_name, column_name, data_type from information_schema.columns where table_schema = 'public'",
      ),
      indexes: await list("select indexname from pg_indexes where schemaname = 'public'"),
      sequences: await list("select sequencename, last_value from pg_sequences where schemaname = 'public'"),
    };
  });
