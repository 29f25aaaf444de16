import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { MARKED_HEADS } from "./marks.ts";
import { select } from "./statements.ts";

export interface QueueSizes {
  changes: number;
  stale: number;
  /** Null when both are empty. */
  oldestTicket: number | null;
}

export async function queueSizes(tx: Transaction): Promise<QueueSizes> {
  const [sizes] = await select<QueueSizes>(
    tx,
    sql`select c.count as changes, s.count as stale, least(c.min, s.min) as "oldestTicket"
      from (select coalesce(sum(entries), 0) as count, min(ticket) from changes) c,
        (select coalesce(sum(length(offsets)), 0) as count, min(ticket) from stale) s`,
  );
  return sizes as QueueSizes;
}

/** As their last runs left them. A stream that is up to date has no state, and is not read. */
export function countByState(tx: Transaction) {
  return select<{ state: string; count: number }>(tx, sql`select state, count(*) from ${MARKED_HEADS} group by state`);
}
