// Questions about the state of derived streams. Columns are given with their templates.
// Those that read heads take a statement for each column: Citus cannot run a subquery on all shards for each row.

import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { namedBy } from "./components.ts";
import type { LinkRow } from "./links.ts";
import { MARKED_HEADS } from "./marks.ts";
import { queuedComponents } from "./packed-stale.ts";
import { array, type StreamKey, select } from "./statements.ts";

export interface ColumnKey {
  column: number;
  template: number;
}

/** Those of the columns in which some stream has work that is queued, or held for its schedule. */
export async function busyColumns(tx: Transaction, columns: readonly number[]): Promise<number[]> {
  const ask = (id: number) =>
    select(
      tx,
      sql`(select true from stale where column_id = ${id} limit 1)
        union all (select true from ${MARKED_HEADS} where column_id = ${id} and state = 'PENDING' limit 1) limit 1`,
    );
  const found = await Promise.all(columns.map(ask));
  return columns.filter((_, i) => found[i]?.length);
}

/** The links of these components that name no component. */
export function danglingLinks(tx: Transaction, column: number, targetTemplate: number, components: readonly number[]) {
  return select<LinkRow>(
    tx,
    sql`select l.* from unnest(${array("int8", components)}) holder, lateral (
        select component, column_id as "column", from_ms as "from", to_ms as "to", target from links
        where component = holder and column_id = ${column} offset 0) l
      where not exists ${namedBy(targetTemplate, sql`l.target`)} order by l."to"`,
  );
}

const unsettled = (column: number) => sql`select component from ${MARKED_HEADS} where column_id = ${column}`;
/** Queued work overrides what the last run found, unless a script keeps failing while its inputs keep changing. */
const overridden = (column: number) => sql`(${queuedComponents(column)} except ${unsettled(column)} and keeps_failing)`;

/** The components whose stream of a column is in a state. */
function inState({ column, template }: ColumnKey, state: string): SQL {
  const resting = sql`${unsettled(column)} and state = ${state}`;
  if (state === "PENDING") return sql`${overridden(column)} union ${resting}`;
  if (state !== "UP_TO_DATE") return sql`${resting} except ${overridden(column)}`;
  return sql`select key as component from components where template = ${template}
    except (${unsettled(column)} union all ${queuedComponents(column)})`;
}

export async function countInState(tx: Transaction, columns: readonly ColumnKey[], state: string): Promise<number> {
  const counts = await Promise.all(
    columns.map((column) => select<{ count: number }>(tx, sql`select count(*) from (${inState(column, state)}) s`)),
  );
  return counts.flat().reduce((sum, { count }) => sum + count, 0);
}

/** In the order of their columns, and then of their components. */
export async function streamsInState(
  tx: Transaction,
  columns: readonly ColumnKey[],
  state: string,
  after: StreamKey,
  limit: number,
): Promise<StreamKey[]> {
  let page: StreamKey[] = [];
  for (const key of columns.filter(({ column }) => column >= after.column).sort((a, b) => a.column - b.column)) {
    if (page.length === limit) break;
    const streams = await select<StreamKey>(
      tx,
      sql`select ${key.column}::int4 as "column", component from (${inState(key, state)}) found
        where component > ${key.column === after.column ? after.component : 0}
        order by component limit ${limit - page.length}`,
    );
    page = page.concat(streams);
  }
  return page;
}

/** The ids of a template's components whose digits, without leading zeros, are one of these. Namesakes come first. */
export async function idsWithDigits(
  tx: Transaction,
  template: number,
  digits: readonly string[],
  names: readonly string[],
  limit: number,
) {
  const rows = await select<{ id: string }>(
    tx,
    sql`select id from components where template = ${template}
        and ltrim(regexp_replace(id, '[^0-9]+', '', 'g'), '0') = any(${array("text", digits)})
      order by lower(id) in (select lower(name) from unnest(${array("text", names)}) name) desc, key limit ${limit}`,
  );
  return rows.map(({ id }) => id);
}
