import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import type { stale } from "../schema.ts";
import { array, given, RANGE, STREAM_KEY, type StreamKey, select } from "./statements.ts";

/** Rows to derive again. An empty range asks only that the stream's start and reach be looked at. */
export type StaleRange = typeof stale.$inferSelect;

export async function insertStale(tx: Transaction, ranges: readonly StaleRange[]): Promise<void> {
  if (ranges.length === 0) return;
  await tx.execute(
    sql`insert into stale (component, column_id, from_ms, to_ms, ticket)
      select component, "column", "from", "to", ticket from ${given(ranges, { ...STREAM_KEY, ...RANGE, ticket: "int8" })}`,
  );
}

export async function makeColumnStale(
  tx: Transaction,
  template: number,
  column: number,
  { from, to } = { from: -Infinity, to: Infinity },
): Promise<void> {
  await tx.execute(
    sql`insert into stale (component, column_id, from_ms, to_ms, ticket)
      select key, ${column}, ${from}::float8, ${to}::float8, (select nextval('tickets')) from components
      where template = ${template} order by key`,
  );
}

export interface Backlog {
  column: number;
  oldest: number;
  newest: number;
}

/** Those of the columns that have stale ranges, with their oldest and newest tickets. */
export function backlogs(tx: Transaction, columns: readonly number[]) {
  return select<Backlog>(
    tx,
    sql`select * from (select id as "column", (select min(ticket) from stale where column_id = id) as oldest,
        (select max(ticket) from stale where column_id = id) as newest
      from unnest(${array("int4", columns)}) id offset 0) b where oldest is not null`,
  );
}

/** All the stale ranges of up to `limit` streams of a column, from one end of its queue. */
export function claimStale(tx: Transaction, column: number, end: "oldest" | "newest", limit: number) {
  return select<StaleRange>(
    tx,
    sql`select s.* from (select distinct component from (select component from stale where column_id = ${column}
        order by ticket ${sql.raw(end === "oldest" ? "asc" : "desc")} limit ${limit}) queue) claimed,
      lateral (select component, column_id as "column", from_ms as "from", to_ms as "to", ticket from stale
        where column_id + 0 = ${column} and component = claimed.component offset 0) s`,
  );
}

export function staleOf(tx: Transaction, column: number, components: readonly number[]) {
  return select<StaleRange>(
    tx,
    sql`select component, column_id as "column", from_ms as "from", to_ms as "to", ticket from stale
      where column_id + 0 = ${column} and component = any(${array("int8", components)})`,
  );
}

export async function deleteStale(tx: Transaction, column: number, components: readonly number[]): Promise<void> {
  await tx.execute(
    sql`delete from stale where column_id + 0 = ${column} and component = any(${array("int8", components)})`,
  );
}

export async function areStale(tx: Transaction, streams: readonly StreamKey[]): Promise<boolean[]> {
  const rows = await select<{ found: boolean | null }>(
    tx,
    sql`select (select true from stale where column_id + 0 = given."column" and component = given.component limit 1) as found
      from ${given(streams, STREAM_KEY)} order by n`,
  );
  return rows.map((row) => row.found === true);
}

export function columnBacklog(tx: Transaction, template: number, column: number) {
  return select<{ streams: number; queued: number; from: number | null }>(
    tx,
    sql`select (select count(*) from components where template = ${template}) as streams,
      count(distinct component) as queued, min(from_ms) filter (where from_ms < to_ms) as "from"
      from stale where column_id = ${column}`,
  );
}
