import { sql } from "drizzle-orm";
import type { Transaction } from "./database.ts";
import { array, given } from "./statements.ts";

/** Makes the streams whose time has come look at their bounds again. */
export async function ringAlarms(tx: Transaction, now: number): Promise<void> {
  await tx.execute(
    sql`with rung as (delete from alarms where due_ms <= ${now} returning component, column_id)
      insert into stale (component, column_id, from_ms, to_ms, ticket)
      select component, column_id, 'infinity', '-infinity', (select nextval('tickets')) from rung`,
  );
}

/** An alarm that is due at Infinity is removed. */
export async function setAlarms(
  tx: Transaction,
  column: number,
  alarms: readonly { component: number; due: number }[],
) {
  if (alarms.length === 0) return;
  const components = alarms.map(({ component }) => component);
  await Promise.all([
    tx.execute(sql`delete from alarms where column_id = ${column} and component = any(${array("int8", components)})`),
    tx.execute(
      sql`insert into alarms (component, column_id, due_ms)
        select component, ${column}, due from ${given(alarms, { component: "int8", due: "float8" })} where due < 'infinity'`,
    ),
  ]);
}
