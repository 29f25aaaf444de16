import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { select } from "./statements.ts";

/** The changes and stale ranges that wait for the deriver. It stops counting each after `most` rows. */
export async function countQueue(tx: Transaction, most: number): Promise<number> {
  const counts = await Promise.all([
    select<{ count: number }>(
      tx,
      sql`select coalesce(sum(entries), 0) as count from (select entries from changes limit ${most}) queue`,
    ),
    select<{ count: number }>(tx, sql`select count(*) from (select 1 from stale limit ${most}) queue`),
  ]);
  return counts.flat().reduce((sum, { count }) => sum + count, 0);
}
