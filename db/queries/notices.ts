// Finds the streams that have notices. Each look-up goes by an index, so a healthy fleet costs next to nothing.

import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { givenChunked } from "./chunks.ts";
import type { Head } from "./heads.ts";
import { FILLED_HEADS, MARKED_HEADS } from "./marks.ts";
import { packOf } from "./packs.ts";
import { array, type StreamKey, select } from "./statements.ts";

/** The `state` of a written stream whose first or last sample lies far from the others. */
export const STRAY = "STRAY";

/** Where the notices of one column and cause are kept. */
export type Source = { column: number; kind: "failed" | "stray" } | { column: number; kind: "hidden"; hidden: number };

const hasFaults = (hidden: readonly number[]) => sql`${FILLED_HEADS} where column_id = any(${array("int4", hidden)})`;

const isMarked = (kind: "failed" | "stray", columns: readonly number[]) =>
  sql`${MARKED_HEADS} where column_id = any(${array("int4", columns)})
    and ${kind === "stray" ? sql`state = ${STRAY}` : sql`has_error`}`;

/** A table of heads with its condition, for each kind among the sources. */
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
        sql`select column_id as "column", count(*)::int4 from ${condition} group by column_id`,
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
    (condition) => sql`select distinct component from ${condition} and component > ${after}`,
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
    sql`select component from ${hasFaults(hidden)} and pack = any(${array("int8", [...new Set(components.map(packOf))])})`,
  );
  const inPacks = new Set(rows.map(({ component }) => component));
  return inPacks.size === 0 ? inPacks : new Set(components.filter((key) => inPacks.has(key)));
}

/** Those of the heads whose chunks do not show that each end has a neighbour within `spanMs`. */
export async function withFarEnds(tx: Transaction, heads: readonly Head[], spanMs: number): Promise<Head[]> {
  const span = sql`${spanMs}::float8`;
  const hasChunk = (condition: SQL) =>
    sql`exists (select from chunks where component = given.component and column_id = given."column" and ${condition})`;
  const firstIsNear = hasChunk(sql`first_ms = given.first and last_ms > first_ms and last_ms <= first_ms + ${span}`);
  const lastIsNear = sql`("tailFrom" < given.last and "tailFrom" >= given.last - ${span})
    or ${hasChunk(sql`first_ms < given.last and first_ms >= given.last - ${span}`)}`;
  const rows = await select<{ n: number }>(
    tx,
    sql`select n::int4 from ${givenChunked(tx, heads, { first: "float8", last: "float8", tailFrom: "float8" })}
      where ${firstIsNear} and (${lastIsNear})`,
  );
  const near = new Set(rows.map(({ n }) => n - 1));
  return heads.filter((_, i) => !near.has(i));
}
