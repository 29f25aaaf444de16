import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import {
  packStale,
  queuedComponents,
  queueingOf,
  type StaleRanges,
  type StaleRow,
  splitStale,
  staleRangesOf,
  UNIT_KEYS,
  unitOf,
  unpackStale,
} from "./packed-stale.ts";
import { array, given, givenBytes, RANGE, type StreamKey, select } from "./statements.ts";
import { OWN_TICKET } from "./tickets.ts";

/** One entry of `StaleRanges`. */
export interface StaleRange extends StreamKey {
  from: number;
  to: number;
  ticket: number;
}

export async function queueStale(tx: Transaction, entries: readonly StaleRanges[]): Promise<void> {
  const rows = entries.flatMap(packStale);
  if (rows.length === 0) return;
  const [offsets, ranges] = [givenBytes(rows.map((row) => row.offsets)), givenBytes(rows.map((row) => row.ranges))];
  await tx.execute(
    sql`insert into stale (column_id, unit, ticket, offsets, from_ms, to_ms, ranges)
      select "column", unit, ticket, ${offsets}, "from", "to", ${ranges}
      from ${given(rows, { column: "int4", unit: "int4", ticket: "int8", ...RANGE })}`,
  );
}

export function insertStale(tx: Transaction, ranges: readonly StaleRange[]): Promise<void> {
  const columns = [...new Set(ranges.map(({ column }) => column))];
  const entriesOf = (id: number) => ranges.filter(({ column }) => column === id);
  return queueStale(
    tx,
    columns.map((id) => staleRangesOf(id, entriesOf(id))),
  );
}

export async function makeColumnStale(
  tx: Transaction,
  template: number,
  column: number,
  range = { from: -Infinity, to: Infinity },
): Promise<void> {
  const streams = sql`select ${column}::int4 as column_id, key as component, ${OWN_TICKET} as ticket
    from components where template = ${template}`;
  await tx.execute(queueingOf(streams, range));
}

/** A row of the queue, without its entries. */
export interface Queued {
  column: number;
  unit: number;
  ticket: number;
  entries: number;
}

/** Shared among the columns that have work, so that a long queue costs no more to look at than a short one. */
const LISTED_ROWS = 256;

/** The oldest and the newest rows of each of the columns. If Postgres could see their number, it would plan each call anew. */
export function listStale(tx: Transaction, columns: readonly number[]): Promise<Queued[]> {
  const end = (order: string) => sql`select ctid, unit, ticket, length(offsets) as entries from stale
    where column_id = id order by ticket ${sql.raw(order)} limit (select 4 + ${LISTED_ROWS}::int4 / count(*) from busy)`;
  return select<Queued>(
    tx,
    sql`with busy as materialized (select id from unnest((select ${array("int4", columns)})) id
        where (select min(ticket) from stale where column_id = id) is not null)
      select id as "column", unit, ticket, entries from busy, lateral ((${end("asc")}) union (${end("desc")})) ends`,
  );
}

/** The statement that removes and gives a column's rows in an array of units. */
export const takingOf = (column: number, units: SQL): SQL =>
  sql`delete from stale where column_id + 0 = ${column} and unit = any(${units})
    returning column_id as "column", unit, ticket, offsets, from_ms as "from", to_ms as "to", ranges`;

/** Only for a transaction that holds off all derivers. */
export async function removeStale(tx: Transaction, column: number, components: readonly number[]): Promise<void> {
  const removed = new Set(components);
  const rows = await select<StaleRow>(tx, takingOf(column, array("int4", [...new Set(components.map(unitOf))])));
  const [, kept] = splitStale(unpackStale(column, rows), (component) => removed.has(component));
  await queueStale(tx, [kept]);
}

/** How many stale ranges each stream has, up to a ticket, in the order given. */
export async function countStale(
  tx: Transaction,
  streams: readonly StreamKey[],
  ticket = Number.MAX_SAFE_INTEGER,
): Promise<number[]> {
  const tagOf = (column: number, unit: number) => `${column} ${unit}`;
  const units = new Map(streams.map((stream) => [tagOf(stream.column, unitOf(stream.component)), stream]));
  const wanted = Array.from(units.values(), ({ column, component }) => ({ column, unit: unitOf(component) }));
  const rows = await select<{ column: number; unit: number; offsets: Uint8Array | null }>(
    tx,
    sql`select "column", unit, (select string_agg(offsets, ''::bytea) from stale
        where column_id + 0 = given."column" and stale.unit = given.unit and ticket + 0 <= ${ticket}::int8) as offsets
      from ${given(wanted, { column: "int4", unit: "int4" })}`,
  );
  const counts = new Map<string, Uint32Array>();
  for (const { column, unit, offsets } of rows) {
    if (!offsets) continue;
    const byOffset = new Uint32Array(UNIT_KEYS);
    for (const offset of offsets) byOffset[offset] = (byOffset[offset] as number) + 1;
    counts.set(tagOf(column, unit), byOffset);
  }
  return streams.map(
    ({ column, component }) => counts.get(tagOf(column, unitOf(component)))?.[component % UNIT_KEYS] ?? 0,
  );
}

export async function areStale(tx: Transaction, streams: readonly StreamKey[], ticket?: number): Promise<boolean[]> {
  return (await countStale(tx, streams, ticket)).map((count) => count > 0);
}

export function columnBacklog(tx: Transaction, template: number, column: number) {
  return select<{ streams: number; queued: number; from: number | null }>(
    tx,
    sql`select (select count(*) from components where template = ${template}) as streams,
      (select count(distinct component) from (${queuedComponents(column)}) entries) as queued,
      (select min(from_ms) from stale where column_id = ${column} and from_ms < to_ms) as "from"`,
  );
}
