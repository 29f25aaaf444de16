import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { select } from "./statements.ts";

/** The changes and stale ranges that wait for the deriver. It stops counting each at `most`. */
export async function countQueue(tx: Transaction, most: number): Promise<number> {
  const counts = await Promise.all(
    [sql`changes`, sql`stale`].map((table) =>
      select<{ count: number }>(tx, sql`select count(*) from (select 1 from ${table} limit ${most}) queue`),
    ),
  );
  return counts.flat().reduce((sum, { count }) => sum + count, 0);
}
