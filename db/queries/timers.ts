// Timers, and the settles that make them fire early.
import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { queueingOf } from "./packed-stale.ts";
import { array, given, select } from "./statements.ts";

export interface Timer {
  component: number;
  /** Infinity removes it. */
  due: number;
  held: boolean;
}

const HURRIED = sql`(select coalesce(max(hurried), 0) from deriver)`;

/**
 * A settle waits for a timer that is held, or was due when the settle began, unless the transaction that set it knew of
 * that settle. Such a timer may be committed after the settle began. It counts as work with the ticket `hurried + 1`.
 */
const HELD_TOO_LONG = sql`held and hurried < ${HURRIED}`;
const DUE_TOO_LONG = sql`due_ms <= (select max(hurried_ms) from deriver) and hurried + 0 < ${HURRIED}`;
const IS_AWAITED = sql`(${HELD_TOO_LONG} or ${DUE_TOO_LONG})`;

/** Queues the streams whose time has come, and those that a settle waits for. Gives whether there were any. */
export async function fireTimers(tx: Transaction, now: number): Promise<boolean> {
  const streams = sql`select column_id, component, coalesce(ticket, (select nextval('tickets'))) as ticket from fired`;
  const queued = await select(
    tx,
    sql`with fired as (delete from alarms where ctid = any(array(
          select ctid from alarms where due_ms <= ${now} or ${IS_AWAITED} for update skip locked))
        returning column_id, component, case when ${IS_AWAITED} then hurried + 1 end as ticket)
      ${queueingOf(streams, { from: Infinity, to: -Infinity })} returning unit`,
  );
  return queued.length > 0;
}

/** It loses the race at once if another transaction is firing one of them. */
export async function setTimers(tx: Transaction, column: number, timers: readonly Timer[]): Promise<void> {
  if (timers.length === 0) return;
  const components = timers.map(({ component }) => component);
  const rows = timers.filter(({ due }) => due < Infinity).map((timer) => ({ ...timer, held: Number(timer.held) }));
  await Promise.all([
    tx.execute(
      sql`delete from alarms where ctid = any(array(select ctid from alarms
        where column_id = ${column} and component = any(${array("int8", components)}) for update nowait))`,
    ),
    tx.execute(
      sql`insert into alarms (component, column_id, due_ms, held, hurried)
        select component, ${column}, due, held = 1, ${HURRIED}
        from ${given(rows, { component: "int8", due: "float8", held: "int4" })}`,
    ),
  ]);
}

export interface Tickets {
  /** No lower than the ticket of any change that has been committed. */
  newest: number;
  /** Somebody has waited for the work up to this one. */
  hurried: number;
  /** Of the timers that a settle waits for, if any. */
  oldestTimer: number | null;
}

export async function currentTickets(tx: Transaction): Promise<Tickets> {
  const query = sql`select last_value as newest, ${HURRIED} as hurried,
    (select min(hurried + 1) from alarms where ${IS_AWAITED}) as "oldestTimer" from tickets`;
  return (await select<Tickets>(tx, query))[0] as Tickets;
}

/** Tells all derivers that a settle begins, unless there is no work at all. */
export async function hurry(tx: Transaction, now: number): Promise<void> {
  await tx.execute(
    sql`with added as (insert into deriver (hurried, hurried_ms) select nextval('tickets'), ${now}::float8
        where (select min(ticket) from changes) is not null or (select min(column_id) from stale) is not null
          or (select min(hurried) from alarms where held) is not null or (select min(due_ms) from alarms) <= ${now}
        returning hurried)
      delete from deriver where ctid = any(array(
        select ctid from deriver where hurried < (select hurried from added) for update skip locked))`,
  );
}
