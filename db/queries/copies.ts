import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { givenStored } from "./heads.ts";

export interface StreamCopy {
  source: number;
  copy: number;
  column: number;
}

/** Copies written streams to components that have none. The samples never leave the database. */
export async function copyStreams(tx: Transaction, streams: readonly StreamCopy[], now: number): Promise<void> {
  if (streams.length === 0) return;
  const pairs = givenStored(
    streams.map(({ source, copy, column }) => ({ component: source, copy, column })),
    { copy: "int8" },
  );
  const ofSource = sql`component = given.component and column_id = given."column" offset 0`;
  await tx.execute(
    sql`insert into heads (component, column_id, version, stamp, count, first_ms, last_ms, tail_from_ms, tail, modified_ms,
        progress, state)
      select copy, column_id, 1, stamp, count, first_ms, last_ms, tail_from_ms, tail, ${now}::float8, progress, state
      from ${pairs}, lateral (select * from heads where ${ofSource}) h`,
  );
  await tx.execute(
    sql`insert into chunks (component, column_id, first_ms, last_ms, data)
      select copy, column_id, first_ms, last_ms, data from ${pairs}, lateral (select * from chunks where ${ofSource}) c`,
  );
}
