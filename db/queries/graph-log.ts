// The log by which each thread's cache of components and links follows the tables. Every statement that changes either
// adds a row with a random stamp. The sum of the stamps that a snapshot sees is its version of the graph, so writers need
// no shared row, and no version ever stands for two states: not after a rollback, a failover or a restore.
import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { array, select } from "./statements.ts";

/** Stamps are added modulo this. */
export const STAMPS = 2 ** 48;

/** A longer log is cut to `ROWS_KEPT`. One row then stands for those that went, with the sum of their stamps. */
const MOST_ROWS = 128;
const ROWS_KEPT = 96;

/** A statement that changes more rows says only that all of its subject may have changed. */
const MOST_NAMED = 4096;

const constant = (value: number) => sql.raw(String(value));

const SUM_OF_STAMPS = sql`(coalesce(sum(stamp), 0) % ${constant(STAMPS)})::int8`;

/** Null in a transaction that has no single snapshot. */
export const GRAPH_VERSION = sql`(select ${SUM_OF_STAMPS} from graph_log
  having current_setting('transaction_isolation') <> 'read committed')`;

/** What a transaction saw as it began. */
export interface GraphView {
  /** Transactions on the same database share a cache. */
  database: object;
  version: number;
  /** By `performance.now`, a time before it took its snapshot. */
  began: number;
}

/** A transaction has none once it has changed the graph itself. */
export const graphViews = new WeakMap<Transaction, GraphView>();

/**
 * Runs a statement that changes components or links, and logs it. Of each row that it returns, `touched` gives the
 * `subject` (a template or a link), the component's `key`, its `name` or its link's target, its `uuid` or null, and
 * the `end` of a link or null.
 */
export function changeGraph<Row>(tx: Transaction, statement: SQL, touched: SQL, result = sql`select`): Promise<Row[]> {
  graphViews.delete(tx);
  const isFew = sql`count(*) <= ${constant(MOST_NAMED)}`;
  return select<Row>(
    tx,
    sql`with changed as (${statement}),
      trimmed as (delete from graph_log where position = any(array(select position from graph_log
        where (select count(*) from graph_log) >= ${constant(MOST_ROWS)}
          and position <= (select position from graph_log order by position desc offset ${constant(ROWS_KEPT)} limit 1)
        for update skip locked)) returning stamp),
      logged as (insert into graph_log (stamp, subject, since_ms, keys, names)
        select ${SUM_OF_STAMPS}, null::int4, null::float8, null::int8[], null::text[] from trimmed having count(*) > 0
        union all
        select ('x' || right(gen_random_uuid()::text, 12))::bit(48)::int8, subject, min("end"),
          case when ${isFew} then array_agg(key) end,
          case when ${isFew} then array_agg(name) || array_remove(array_agg(uuid), null) end
        from (select ${touched} from changed) touched(subject, key, name, uuid, "end") group by subject)
      ${result}`,
  );
}

export interface LoggedChange {
  stamp: number;
  /** Null in a row that stands for trimmed ones. */
  subject: number | null;
  /** No link that it changed ends before this. Null if it changed components. */
  since: number | null;
  /** The components that were changed, or whose link was. Null if they are too many, or were not asked for. */
  keys: number[] | null;
  /** The components that the old and new links name. */
  targets: number[] | null;
  /** The components whose links name the changed components. Null also if they are too many. */
  holders: number[] | null;
}

/**
 * The whole log, with what was touched by the rows that are not among `known`, or by none if that is null. Names are
 * resolved only now, since a link and its target may have been committed at the same moment.
 */
export function readGraphLog(tx: Transaction, known: readonly number[] | null) {
  // A component has two names, and a link one.
  const isOfLink = sql`cardinality(names) = cardinality(keys)`;
  return select<LoggedChange>(
    tx,
    sql`select stamp, subject, since_ms as since, touched.* from graph_log left join lateral (
      select to_json(keys) as keys,
        case when ${isOfLink} then to_json(array(select key from components where id = any(names)
          union select key from components where uuid = any(names))) end as targets,
        case when not ${isOfLink} then (select coalesce(json_agg(component), '[]')
          from (select component from links where target = any(names) limit ${constant(MOST_NAMED + 1)}) naming
          having count(*) <= ${constant(MOST_NAMED)}) end as holders
      where ${known !== null}::boolean and stamp <> all(${array("int8", known ?? [])}) offset 0) touched on true`,
  );
}
