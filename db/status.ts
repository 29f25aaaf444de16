// Questions about the state of derived streams. Columns are given with their templates.
import { type SQL, sql } from "drizzle-orm";
import { namedBy } from "./components.ts";
import type { Transaction } from "./database.ts";
import type { LinkRow } from "./links.ts";
import { array, given, STREAM_KEY, type StreamKey, select } from "./statements.ts";

export interface ColumnKey {
  column: number;
  template: number;
}

const COLUMN_KEY = { column: "int4", template: "int4" } as const;

/** How many stale ranges each stream has, in the order given. */
export async function countStale(tx: Transaction, streams: readonly StreamKey[]): Promise<number[]> {
  const rows = await select<{ count: number }>(
    tx,
    sql`select (select count(*) from stale where column_id + 0 = given."column" and component = given.component) as count
      from ${given(streams, STREAM_KEY)} order by n`,
  );
  return rows.map(({ count }) => count);
}

/** Those of the columns in which some stream has work that is queued, or held for its schedule. */
export async function busyColumns(tx: Transaction, columns: readonly number[]): Promise<number[]> {
  const rows = await select<{ id: number }>(
    tx,
    sql`select id from unnest(${array("int4", columns)}) id
      where (select true from stale where column_id = id limit 1)
        or (select true from heads where column_id = id and state = 'PENDING' limit 1)`,
  );
  return rows.map(({ id }) => id);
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

const QUEUED = sql`select component from stale where column_id = given."column"`;
const UNSETTLED = sql`select component from heads where column_id = given."column" and state is not null`;

/** The components whose stream of `given.column` is in a state. Queued work overrides what the last run found. */
function inState(state: string): SQL {
  const resting = sql`${UNSETTLED} and state = ${state}`;
  if (state === "PENDING") return sql`${QUEUED} union ${resting}`;
  if (state !== "UP_TO_DATE") return sql`${resting} except ${QUEUED}`;
  return sql`select key as component from components where template = given.template
    except (${UNSETTLED} union all ${QUEUED})`;
}

export async function countInState(tx: Transaction, columns: readonly ColumnKey[], state: string): Promise<number> {
  const query = sql`select count(*) from ${given(columns, COLUMN_KEY)}, lateral (${inState(state)}) s`;
  return (await select<{ count: number }>(tx, query))[0]?.count ?? 0;
}

function pageOfStreams(tx: Transaction, columns: readonly ColumnKey[], found: SQL, after: StreamKey, limit: number) {
  const remaining = columns.filter(({ column }) => column >= after.column);
  return select<StreamKey>(
    tx,
    sql`select given."column", component from ${given(remaining, COLUMN_KEY)}, lateral (
        select component from (${found}) found
        where component > case when given."column" = ${after.column} then ${after.component}::int8 else 0 end
        order by component limit ${limit}) s
      order by 1, 2 limit ${limit}`,
  );
}

/** In the order of their columns, and then of their components. */
export function streamsInState(
  tx: Transaction,
  columns: readonly ColumnKey[],
  state: string,
  after: StreamKey,
  limit: number,
) {
  return pageOfStreams(tx, columns, inState(state), after, limit);
}

/** Likewise, those with an error or faulty rows. A column's hidden streams have the `room` ids from `-column * room` down. */
export function streamsWithNotices(
  tx: Transaction,
  columns: readonly ColumnKey[],
  room: number,
  after: StreamKey,
  limit: number,
) {
  const found = sql`${UNSETTLED} and strpos(progress, '"error":') > 0
    union select component from heads where column_id < 0 and count > 0
      and column_id <= -given."column" * ${room}::int4 and column_id > -(given."column" + 1) * ${room}::int4`;
  return pageOfStreams(tx, columns, found, after, limit);
}
