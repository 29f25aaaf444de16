import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { select } from "./statements.ts";

export async function takeTicket(tx: Transaction): Promise<number> {
  const [row] = await select<{ ticket: number }>(tx, sql`select nextval('tickets') as ticket`);
  return (row as { ticket: number }).ticket;
}
