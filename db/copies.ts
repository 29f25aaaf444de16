import { sql } from "drizzle-orm";
import type { Transaction } from "./database.ts";
import { given } from "./statements.ts";

export interface StreamCopy {
  source: number;
  copy: number;
  column: number;
}

/** Copies written streams to components that have none. The samples never leave the database. */
export async function copyStreams(tx: Transaction, streams: readonly StreamCopy[], now: number): Promise<void> {
  if (streams.length === 0) return;
  const pairs = given(streams, { source: "int8", copy: "int8", column: "int4" });
  const ofSource = sql`component = given.source and column_id = given."column" offset 0`;
  await tx.execute(
    sql`insert into heads (component, column_id, version, stamp, count, first_ms, last_ms, tail_from_ms, tail, modified_ms)
      select copy, column_id, 1, stamp, count, first_ms, last_ms, tail_from_ms, tail, ${now}
      from ${pairs}, lateral (select * from heads where ${ofSource}) h`,
  );
  await tx.execute(
    sql`insert into chunks (component, column_id, first_ms, last_ms, data)
      select copy, column_id, first_ms, last_ms, data from ${pairs}, lateral (select * from chunks where ${ofSource}) c`,
  );
}
