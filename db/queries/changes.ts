import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import type { changes } from "../schema.ts";
import { array, given, givenBytes, select } from "./statements.ts";
import { OWN_TICKET } from "./tickets.ts";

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

/** Stands for the transaction's own ticket. What a run causes inherits the ticket of what caused the run. */
export const NEW_TICKET = 0;

const FIELDS = sql`ticket, subject, entries, data, targets`;

const MOST_ROWS = 2048;

export async function insertChangeRows(tx: Transaction, rows: readonly ChangeRow[]): Promise<void> {
  if (rows.length === 0) return;
  await tx.execute(
    sql`insert into changes (${FIELDS})
      select coalesce(nullif(ticket, ${NEW_TICKET}), ${OWN_TICKET}), subject, entries,
        ${givenBytes(rows.map(({ data }) => data))}, targets
      from ${given(rows, { ticket: "int8", subject: "int4", entries: "int4", targets: "text" })}`,
  );
}

export type QueueEnd = "oldest" | "newest";

/** So many entries. One whose subject is `costly` counts as `COSTLY_WEIGHT`. */
export interface Quota {
  entries: number;
  costly: readonly number[];
}

const COSTLY_WEIGHT = 4;

/** Whether a row is among those from one end that fill the quota. The last may go beyond. */
function isAtEnd(end: QueueEnd, { entries, costly }: Quota, locking: SQL): SQL {
  const order = sql.raw(end === "oldest" ? "ticket" : "ticket desc");
  const weight = sql`entries * case when subject = any(${array("int4", costly)}) then ${COSTLY_WEIGHT}::int4 else 1 end`;
  return sql`ctid = any(array(select place from (
    select place, sum(weight) over (order by ${order} rows unbounded preceding) - weight as before
    from (select ctid as place, ticket, ${weight} as weight from changes
      order by ${order} limit ${Math.min(entries, MOST_ROWS)} ${locking}) queue
  ) summed where before < ${entries}))`;
}

/** `isAll` says that there were no other rows. */
async function rowsWithin(tx: Transaction, query: SQL, quota: Quota) {
  const rows = await select<ChangeRow>(tx, query);
  const weightOf = ({ entries, subject }: ChangeRow) => entries * (quota.costly.includes(subject) ? COSTLY_WEIGHT : 1);
  return { rows, isAll: rows.length < MOST_ROWS && rows.reduce((sum, row) => sum + weightOf(row), 0) < quota.entries };
}

/** Removes and gives rows, apart from those that another transaction is taking. */
export function takeChangeRows(tx: Transaction, end: QueueEnd, quota: Quota) {
  const taken = isAtEnd(end, quota, sql`for update skip locked`);
  return rowsWithin(tx, sql`delete from changes where ${taken} returning ${FIELDS}`, quota);
}

/** The oldest. */
export function peekChangeRows(tx: Transaction, quota: Quota) {
  return rowsWithin(tx, sql`select ${FIELDS} from changes where ${isAtEnd("oldest", quota, sql``)}`, quota);
}

/** Some rows of these subjects, up to a ticket. */
export function changeRowsOf(tx: Transaction, subjects: readonly number[], ticket: number, limit: number) {
  return select<ChangeRow>(
    tx,
    sql`select ${FIELDS} from changes where ticket <= ${ticket} and subject = any(${array("int4", subjects)}) limit ${limit}`,
  );
}

export async function oldestChangeTicket(tx: Transaction): Promise<number> {
  const [row] = await select<{ ticket: number | null }>(tx, sql`select min(ticket) as ticket from changes`);
  return row?.ticket ?? Infinity;
}
