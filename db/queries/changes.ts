import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import type { changes } from "../schema.ts";
import { given, givenBytes, select } from "./statements.ts";

/** One entry of a row of changes. */
export interface Change {
  ticket: number;
  /** A column's id, or a template's when a component came or went. */
  subject: number;
  component: number;
  from: number;
  to: number;
  movedFrom: number;
  movedTo: number;
  /** The name that a link holds or held, or a name of the component that came or went. Null for samples. */
  target: string | null;
}

export type ChangeRow = typeof changes.$inferSelect;

/** Stands for the next ticket. What a run causes inherits the ticket of what caused the run. */
export const NEW_TICKET = 0;

const FIELDS = sql`ticket, subject, entries, data, targets`;

const MOST_ROWS = 2048;

export async function insertChangeRows(tx: Transaction, rows: readonly ChangeRow[]): Promise<void> {
  if (rows.length === 0) return;
  await tx.execute(
    sql`insert into changes (${FIELDS})
      select coalesce(nullif(ticket, ${NEW_TICKET}), (select nextval('tickets'))), subject, entries,
        ${givenBytes(rows.map(({ data }) => data))}, targets
      from ${given(rows, { ticket: "int8", subject: "int4", entries: "int4", targets: "text" })}`,
  );
}

export type QueueEnd = "oldest" | "newest";

/** Whether a row is among those from one end that hold `limit` entries. The last may go beyond. */
function isAtEnd(end: QueueEnd, limit: number, locking: SQL): SQL {
  const order = sql.raw(end === "oldest" ? "ticket" : "ticket desc");
  return sql`ctid = any(array(select place from (
    select place, sum(entries) over (order by ${order} rows unbounded preceding) - entries as before
    from (select ctid as place, ticket, entries from changes order by ${order} limit ${Math.min(limit, MOST_ROWS)} ${locking}) queue
  ) summed where before < ${limit}))`;
}

const withExtent = (rows: ChangeRow[], limit: number) => ({
  rows,
  /** Whether there were no others. */
  isAll: rows.length < MOST_ROWS && rows.reduce((sum, { entries }) => sum + entries, 0) < limit,
});

/** Removes and gives rows of about `limit` entries, apart from those that another transaction is taking. */
export async function takeChangeRows(tx: Transaction, end: QueueEnd, limit: number) {
  const taken = isAtEnd(end, limit, sql`for update skip locked`);
  return withExtent(await select(tx, sql`delete from changes where ${taken} returning ${FIELDS}`), limit);
}

/** The oldest. */
export async function peekChangeRows(tx: Transaction, limit: number) {
  return withExtent(
    await select(tx, sql`select ${FIELDS} from changes where ${isAtEnd("oldest", limit, sql``)}`),
    limit,
  );
}

export async function oldestChangeTicket(tx: Transaction): Promise<number> {
  const [row] = await select<{ ticket: number | null }>(tx, sql`select min(ticket) as ticket from changes`);
  return row?.ticket ?? Infinity;
}
