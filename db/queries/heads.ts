import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { array, given, givenBytes, STREAM_KEY, type StreamKey, select } from "./statements.ts";

export interface Head extends StreamKey {
  /** 0 until the stream is first stored. */
  version: number;
  /** Names the set of its chunks. */
  stamp: number;
  count: number;
  /** The times of the first and last samples; Infinity and -Infinity when there are none. */
  first: number;
  last: number;
  /** The newest few samples, as a chunk, and the time of the first of them. Infinity when there is no tail. */
  tail: Uint8Array | null;
  tailFrom: number;
  modifiedAt: number;
  progress: string | null;
  state: string | null;
}

export const emptyHead = ({ component, column }: StreamKey): Head => ({
  component,
  column,
  version: 0,
  stamp: 0,
  count: 0,
  first: Infinity,
  last: -Infinity,
  tail: null,
  tailFrom: Infinity,
  modifiedAt: -Infinity,
  progress: null,
  state: null,
});

/** Field by field, so that all heads have one hidden class and the code that reads them stays compiled. */
export const copyHead = (head: Head): Head => ({
  component: head.component,
  column: head.column,
  version: head.version,
  stamp: head.stamp,
  count: head.count,
  first: head.first,
  last: head.last,
  tail: head.tail,
  tailFrom: head.tailFrom,
  modifiedAt: head.modifiedAt,
  progress: head.progress,
  state: head.state,
});

/**
 * The head of the stream in `given`, to follow `lateral`. `distinct on` keeps it a look-up, as `limit 1` would, which
 * Citus refuses here.
 */
export const headOfGiven = (fields: SQL): SQL =>
  sql`(select distinct on (component) ${fields} from heads
    where component = given.component and column_id = given."column")`;

/**
 * As `given`, less the streams that have no head. Its `component` is the head's, which shows Citus that a subquery on
 * the stream's chunks stays within one shard. `distinct` keeps the planner from flattening that away.
 */
export function givenStored<Field extends string>(
  streams: readonly (StreamKey & Record<NoInfer<Field>, number>)[],
  types: Record<Field, "int4" | "int8" | "float8">,
): SQL {
  const fields = sql.raw(["n", "column", ...Object.keys(types)].map((field) => `given."${field}"`).join(", "));
  return sql`(select distinct h.component, ${fields}
    from ${given(streams, { ...STREAM_KEY, ...types })}, lateral ${headOfGiven(sql`component`)} h) given`;
}

/** In the order given, with an empty head for a stream that has never been stored. */
export async function loadHeads(tx: Transaction, streams: readonly StreamKey[]): Promise<Head[]> {
  const heads = streams.map(emptyHead);
  if (streams.length === 0) return heads;
  const head = headOfGiven(sql`component, column_id as "column", version, stamp, count, first_ms as first,
    last_ms as last, tail, tail_from_ms as "tailFrom", modified_ms as "modifiedAt", progress, state`);
  const rows = await select<Head & { n: number }>(
    tx,
    sql`select n::int4, h.* from ${given(streams, STREAM_KEY)}, lateral ${head} h`,
  );
  for (const row of rows) heads[row.n - 1] = copyHead(row);
  return heads;
}

const NO_BYTES = new Uint8Array(0);

/** Advances each head's version. False if another transaction advanced one first: this one must then start again. */
export async function saveHeads(tx: Transaction, heads: readonly Head[]): Promise<boolean> {
  if (heads.length === 0) return true;
  const rows = given(heads, {
    ...STREAM_KEY,
    version: "int8",
    stamp: "int8",
    count: "int8",
    first: "float8",
    last: "float8",
    tailFrom: "float8",
    modifiedAt: "float8",
    progress: "text",
    state: "text",
  });
  const [saved] = await select<{ count: number }>(
    tx,
    sql`with saved as (
      insert into heads (component, column_id, version, stamp, count, first_ms, last_ms, tail_from_ms, modified_ms, progress, state, tail)
      select component, "column", version + 1, stamp, count, first, last, "tailFrom", "modifiedAt", progress, state,
        nullif(${givenBytes(heads.map((head) => head.tail ?? NO_BYTES))}, '')
      from ${rows} order by component, "column"
      on conflict (component, column_id) do update set version = excluded.version, count = excluded.count,
        stamp = excluded.stamp,
        first_ms = excluded.first_ms, last_ms = excluded.last_ms, tail_from_ms = excluded.tail_from_ms,
        modified_ms = excluded.modified_ms, progress = excluded.progress, state = excluded.state, tail = excluded.tail
      where heads.version + 1 = excluded.version returning 1
    ) select count(*)::int4 from saved`,
  );
  return saved?.count === heads.length;
}

/** The components on which a written column holds samples. */
export function componentsWithSamples(tx: Transaction, template: number, column: number) {
  return select<{ key: number; zone: string | null }>(
    tx,
    sql`select key, zone from components c join heads h on h.component = c.key and h.column_id = ${column}
      where c.template = ${template} and h.count > 0`,
  );
}

/** The samples of these columns of a template, and the components that hold any. */
export async function countSamples(tx: Transaction, template: number, columns: readonly number[]) {
  const [counts = { components: 0, samples: 0 }] = await select<{ components: number; samples: number }>(
    tx,
    sql`select count(distinct h.component)::int4 as components, coalesce(sum(h.count), 0)::float8 as samples
      from components c join heads h on h.component = c.key and h.column_id = any(${array("int4", columns)})
      where c.template = ${template} and h.count > 0`,
  );
  return counts;
}
