import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import type { changes } from "../schema.ts";
import { given, RANGE, select } from "./statements.ts";

export type Change = typeof changes.$inferSelect;

/** Stands for the next ticket. What a run causes inherits the ticket of what caused the run. */
export const NEW_TICKET = 0;

const CHANGE = sql`ticket, subject, component, from_ms as "from", to_ms as "to",
  moved_from_ms as "movedFrom", moved_to_ms as "movedTo", target`;

export async function insertChanges(tx: Transaction, rows: readonly Change[]): Promise<void> {
  if (rows.length === 0) return;
  const table = given(rows, {
    ticket: "int8",
    subject: "int4",
    component: "int8",
    ...RANGE,
    movedFrom: "float8",
    movedTo: "float8",
    target: "text",
  });
  await tx.execute(
    sql`insert into changes (ticket, subject, component, from_ms, to_ms, moved_from_ms, moved_to_ms, target)
      select coalesce(nullif(ticket, ${NEW_TICKET}), (select nextval('tickets'))), subject, component,
        "from", "to", "movedFrom", "movedTo", target from ${table}`,
  );
}

/** Removes and gives the oldest changes. */
export function takeChanges(tx: Transaction, limit: number) {
  return select<Change>(
    tx,
    sql`delete from changes where ctid = any(array(select ctid from changes order by ticket limit ${limit} for update skip locked))
      returning ${CHANGE}`,
  );
}

export function peekChanges(tx: Transaction, limit: number) {
  return select<Change>(tx, sql`select ${CHANGE} from changes order by ticket limit ${limit}`);
}

export async function oldestChangeTicket(tx: Transaction): Promise<number> {
  const [row] = await select<{ ticket: number | null }>(tx, sql`select min(ticket) as ticket from changes`);
  return row?.ticket ?? Infinity;
}
