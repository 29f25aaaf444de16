import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { select } from "./statements.ts";

/** The changes and stale ranges that wait for the deriver. It stops counting each after `most` rows. */
export async function countQueue(tx: Transaction, most: number): Promise<number> {
  const counts = await Promise.all(
    [sql`entries from changes`, sql`length(offsets) as entries from stale`].map((rows) =>
      select<{ count: number }>(
        tx,
        sql`select coalesce(sum(entries), 0) as count from (select ${rows} limit ${most}) queue`,
      ),
    ),
  );
  return counts.flat().reduce((sum, { count }) => sum + count, 0);
}

export async function glanceAtQueue(tx: Transaction) {
  const query = sql`select last_value as "newestTicket", (select min(column_id) from stale) is not null as "hasStale" from tickets`;
  return (await select<{ newestTicket: number; hasStale: boolean }>(tx, query))[0];
}
