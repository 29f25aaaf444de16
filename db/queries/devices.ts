import { desc, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { refusedMessages } from "../schema.ts";
import type { ComponentRow } from "./components.ts";
import { array, given, select } from "./statements.ts";

export type RefusedMessages = typeof refusedMessages.$inferSelect;

/** Of every template. */
export function componentsWithIds(tx: Transaction, ids: readonly string[]) {
  return select<Pick<ComponentRow, "template" | "id" | "zone">>(
    tx,
    sql`select c.* from unnest(${array("text", ids)}) wanted,
      lateral (select template, id, zone from components where id = wanted offset 0) c`,
  );
}

/** Counts each under its source and code, and keeps the `limit` causes that were seen last. */
export async function countRefusals(
  tx: Transaction,
  refusals: readonly Pick<RefusedMessages, "source" | "code" | "message">[],
  now: number,
  limit: number,
): Promise<void> {
  await tx.execute(
    sql`insert into refused_messages as known (source, code, message, count, from_ms, to_ms)
      select source, code, (array_agg(message order by n desc))[1], count(*), ${now}::float8, ${now}::float8
      from ${given(refusals, { source: "text", code: "text", message: "text" })} group by source, code
      on conflict (source, code) do update
        set message = excluded.message, count = known.count + excluded.count, to_ms = excluded.to_ms`,
  );
  await tx.execute(
    sql`delete from refused_messages
      where ctid = any(array(select ctid from refused_messages order by to_ms desc offset ${limit}))`,
  );
}

export async function latestRefusals(tx: Transaction, limit: number): Promise<RefusedMessages[]> {
  const { to, source, code } = refusedMessages;
  return await tx.select().from(refusedMessages).orderBy(desc(to), source, code).limit(limit);
}

export async function deleteRefusals(tx: Transaction): Promise<number> {
  return (await select(tx, sql`delete from refused_messages returning code`)).length;
}
