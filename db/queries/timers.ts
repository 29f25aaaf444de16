import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { array, given, select } from "./statements.ts";

export interface Timer {
  component: number;
  /** Infinity removes it. */
  due: number;
  held: boolean;
}

/** Queues the streams whose time has come. With `hurry`, also all whose work is held back. */
export async function fireTimers(tx: Transaction, now: number, hurry: boolean): Promise<void> {
  await tx.execute(
    sql`with rung as (delete from alarms where due_ms <= ${now} ${sql.raw(hurry ? "or held" : "")} returning component, column_id)
      insert into stale (component, column_id, from_ms, to_ms, ticket)
      select component, column_id, 'infinity', '-infinity', (select nextval('tickets')) from rung`,
  );
}

export async function setTimers(tx: Transaction, column: number, alarms: readonly Timer[]): Promise<void> {
  if (alarms.length === 0) return;
  const components = alarms.map(({ component }) => component);
  const rows = alarms.filter(({ due }) => due < Infinity).map((alarm) => ({ ...alarm, held: Number(alarm.held) }));
  await Promise.all([
    tx.execute(sql`delete from alarms where column_id = ${column} and component = any(${array("int8", components)})`),
    tx.execute(
      sql`insert into alarms (component, column_id, due_ms, held)
        select component, ${column}, due, held = 1 from ${given(rows, { component: "int8", due: "float8", held: "int4" })}`,
    ),
  ]);
}

/** `newest` is no lower than the ticket of any change that has been committed. */
export async function currentTickets(tx: Transaction): Promise<{ newest: number; hurried: number }> {
  const query = sql`select last_value as newest, coalesce((select max(hurried) from deriver), 0) as hurried from tickets`;
  return (await select<{ newest: number; hurried: number }>(tx, query))[0] ?? { newest: 0, hurried: 0 };
}

/** Tells the derivers of other servers, and this one's later turns. */
export async function hurryUpTo(tx: Transaction, ticket: number): Promise<void> {
  await tx.execute(sql`with gone as (delete from deriver) insert into deriver (hurried) values (${ticket})`);
}
