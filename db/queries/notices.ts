// Finds the streams that have notices. Each look-up goes by a partial index, so a healthy fleet costs next to nothing.
import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { array, type StreamKey, select } from "./statements.ts";

/** The `state` of a written stream whose first or last sample lies far from the others. */
export const STRAY = "STRAY";

/** Where the notices of one column and cause are kept. */
export type Source = { column: number; kind: "failed" | "stray" } | { column: number; kind: "hidden"; hidden: number };

const hasFaults = (hidden: readonly number[]) =>
  sql`column_id < 0 and column_id = any(${array("int4", hidden)}) and count > 0`;

const isMarked = (kind: "failed" | "stray", columns: readonly number[]) =>
  sql`state is not null and column_id = any(${array("int4", columns)})
    and ${kind === "stray" ? sql`state = ${STRAY}` : sql`strpos(progress, '"error":') > 0`}`;

/** Conditions on `heads`, one for each kind among the sources. */
function conditionsOf(sources: readonly Source[]): SQL[] {
  const hidden = sources.flatMap((source) => (source.kind === "hidden" ? [source.hidden] : []));
  const marked = (["failed", "stray"] as const).flatMap((kind) => {
    const columns = sources.filter((source) => source.kind === kind).map(({ column }) => column);
    return columns.length > 0 ? [isMarked(kind, columns)] : [];
  });
  return hidden.length > 0 ? [hasFaults(hidden), ...marked] : marked;
}

/** How many streams have a notice, for each source. */
export async function countNotices(tx: Transaction, sources: readonly Source[]): Promise<number[]> {
  const found = await Promise.all(
    conditionsOf(sources).map((condition) =>
      select<{ column: number; count: number }>(
        tx,
        sql`select column_id as "column", count(*)::int4 from heads where ${condition} group by column_id`,
      ),
    ),
  );
  // A column is either written or derived, so only one kind of mark can be on it.
  const counts = new Map(found.flat().map(({ column, count }) => [column, count]));
  return sources.map((source) => counts.get(source.kind === "hidden" ? source.hidden : source.column) ?? 0);
}

/** The first streams after a component that have a notice in any of the sources, which are all of one column. */
export function streamsWithNotices(
  tx: Transaction,
  sources: readonly [Source, ...Source[]],
  after: number,
  limit: number,
) {
  const found = conditionsOf(sources).map(
    (condition) => sql`select distinct component from heads where ${condition} and component > ${after}`,
  );
  return select<StreamKey>(
    tx,
    sql`select ${sources[0].column}::int4 as "column", component from (${sql.join(found, sql` union `)}) found
      order by component limit ${limit}`,
  );
}

/** Those of the components that have a sample in one of the hidden streams. */
export async function componentsWithFaults(tx: Transaction, hidden: readonly number[], components: readonly number[]) {
  const rows = await select<{ component: number }>(
    tx,
    sql`select component from heads where ${hasFaults(hidden)} and component = any(${array("int8", components)})`,
  );
  return new Set(rows.map(({ component }) => component));
}

/** A page of the streams of these columns whose chunks do not show that each end has a neighbour within `spanMs`. */
export function streamsWithFarEnds(
  tx: Transaction,
  columns: readonly number[],
  spanMs: number,
  after: StreamKey,
  limit: number,
) {
  const span = sql`${spanMs}::float8`;
  const hasChunk = (condition: SQL) =>
    sql`exists (select from chunks c where c.component = h.component and c.column_id = h.column_id and ${condition})`;
  const firstIsNear = hasChunk(
    sql`c.first_ms = h.first_ms and c.last_ms > c.first_ms and c.last_ms <= c.first_ms + ${span}`,
  );
  const lastIsNear = sql`(tail_from_ms < h.last_ms and tail_from_ms >= h.last_ms - ${span})
    or ${hasChunk(sql`c.first_ms < h.last_ms and c.first_ms >= h.last_ms - ${span}`)}`;
  return select<StreamKey>(
    tx,
    sql`select component, column_id as "column" from heads h
      where (component, column_id) > (${after.component}::int8, ${after.column}::int4)
        and column_id = any(${array("int4", columns)}) and count > 1 and last_ms - first_ms > ${span}
        and not (${firstIsNear} and (${lastIsNear}))
      order by component, column_id limit ${limit}`,
  );
}
