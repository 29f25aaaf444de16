import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { select } from "./statements.ts";

/** All that one transaction queues shares a ticket, so that the scheduler sees it as one piece of work. */
export const OWN_TICKET = sql`(select coalesce(nullif(current_setting('headrace.ticket', true), ''),
  set_config('headrace.ticket', nextval('tickets')::text, true))::int8)`;

export async function takeTicket(tx: Transaction): Promise<number> {
  const [row] = await select<{ ticket: number }>(tx, sql`select ${OWN_TICKET} as ticket`);
  return (row as { ticket: number }).ticket;
}
