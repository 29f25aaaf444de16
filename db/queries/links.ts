import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { namedBy } from "./components.ts";
import { changeGraph } from "./graph-log.ts";
import { array, given, RANGE, STREAM_KEY, type StreamKey, select } from "./statements.ts";

interface Range {
  from: number;
  to: number;
}

export interface LinkRow extends StreamKey, Range {
  /** As it was written: an id or a UUID, of a component that need not exist. */
  target: string;
}

/** While it holds, a hop leads from the component `near` to the component `far`. */
export interface Edge extends Range {
  near: number;
  far: number;
}

export type Node = Range & { component: number };

const NODE = { component: "int8", ...RANGE } as const;
const OVERLAPS = sql`to_ms > given."from" and from_ms < given."to"`;
const LINK_ROW = sql`component, column_id as "column", from_ms as "from", to_ms as "to", target`;

const changeLinks = (tx: Transaction, statement: SQL, result?: SQL) =>
  changeGraph<LinkRow>(tx, sql`${statement} returning *`, sql`column_id, component, target, null::text, to_ms`, result);

const CHANGED_ROWS = sql`select ${LINK_ROW} from changed`;

/** At most so many edges, or else one for each pair of components, from the start of their first to the end of their last. */
export type EdgeBound = number | "onePerPair";

const selectEdges = (tx: Transaction, edges: SQL, bound: EdgeBound | null) =>
  select<Edge>(
    tx,
    bound === "onePerPair"
      ? sql`select near, far, min("from") as "from", max("to") as "to" from (${edges}) e group by near, far`
      : sql`${edges} limit ${bound}::int8`,
  );

// `offset 0` keeps each lateral subquery an index look-up, whatever the statistics say.

export function edgesToTargets(
  tx: Transaction,
  column: number,
  targetTemplate: number,
  nodes: readonly Node[],
  bound: EdgeBound | null = null,
) {
  return selectEdges(
    tx,
    sql`select given.component as near, c.key as far, from_ms as "from", to_ms as "to" from ${given(nodes, NODE)},
      lateral (select * from links where component = given.component and column_id = ${column} and ${OVERLAPS} offset 0) l,
      lateral ${namedBy(targetTemplate, sql`l.target`)} c`,
    bound,
  );
}

export function edgesFromTargets(
  tx: Transaction,
  column: number,
  nodes: readonly Node[],
  bound: EdgeBound | null = null,
) {
  return selectEdges(
    tx,
    sql`select given.component as near, l.component as far, from_ms as "from", to_ms as "to"
      from ${given(nodes, NODE)}, lateral (select id, uuid from components where key = given.component offset 0) c,
      lateral (select * from links
        where target = any(array[c.id, c.uuid]) and column_id + 0 = ${column}
          and to_ms + 0 > given."from" and from_ms < given."to" offset 0) l`,
    bound,
  );
}

/** For each of the targets, the components whose link ever names it, from the first time that it does to the last. */
export function holdersNaming(tx: Transaction, column: number, targets: readonly string[]) {
  return select<Omit<LinkRow, "column">>(
    tx,
    sql`select component, target, min(from_ms) as "from", max(to_ms) as "to" from (select * from links
      where column_id + 0 = ${column} and target = any(${array("text", targets)}) offset 0) l group by component, target`,
  );
}

/** Removes and gives the rows that overlap or touch each range. */
export function takeLinkRows(tx: Transaction, ranges: readonly (StreamKey & Range)[]) {
  return changeLinks(
    tx,
    sql`delete from links where ctid = any(array(
      select l.ctid from ${given(ranges, { ...STREAM_KEY, ...RANGE })}, lateral (
        select ctid from links where component = given.component and column_id = given."column"
          and to_ms >= given."from" and from_ms <= given."to" offset 0) l
    ))`,
    CHANGED_ROWS,
  );
}

export function takeLinkRowsOfComponents(tx: Transaction, keys: readonly number[]) {
  return changeLinks(tx, sql`delete from links where component = any(${array("int8", keys)})`, CHANGED_ROWS);
}

export async function deleteLinkRowsOfColumn(tx: Transaction, column: number): Promise<void> {
  await changeLinks(tx, sql`delete from links where column_id = ${column}`);
}

export async function insertLinkRows(tx: Transaction, rows: readonly LinkRow[]): Promise<void> {
  if (rows.length === 0) return;
  await changeLinks(
    tx,
    sql`insert into links (component, column_id, from_ms, to_ms, target)
      select component, "column", "from", "to", target from ${given(rows, { ...STREAM_KEY, ...RANGE, target: "text" })}`,
  );
}
