import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { givenChunked } from "./chunks.ts";

export interface StreamCopy {
  source: number;
  copy: number;
  column: number;
}

/** Copies the chunks of streams to components that have none. They never leave the database. */
export async function copyChunks(tx: Transaction, streams: readonly StreamCopy[]): Promise<void> {
  if (streams.length === 0) return;
  const pairs = givenChunked(
    tx,
    streams.map(({ source, copy, column }) => ({ component: source, copy, column })),
    { copy: "int8" },
  );
  const ofSource = sql`component = given.component and column_id = given."column" offset 0`;
  await tx.execute(
    sql`insert into chunks (component, column_id, first_ms, last_ms, data)
      select copy, column_id, first_ms, last_ms, data from ${pairs}, lateral (select * from chunks where ${ofSource}) c`,
  );
}
