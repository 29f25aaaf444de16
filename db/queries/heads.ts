import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { FILLED_HEADS } from "./marks.ts";
import { array, type StreamKey, select } from "./statements.ts";

export interface Head extends StreamKey {
  /** 0 until the stream is first stored. */
  version: number;
  /** Random, and new whenever its chunks change. */
  stamp: number;
  count: number;
  /** The times of the first and last samples; Infinity and -Infinity when there are none. */
  first: number;
  last: number;
  /** The newest few samples, as a chunk, and the time of the first of them. Infinity when there is no tail. */
  tail: Uint8Array | null;
  tailFrom: number;
  modifiedAt: number;
  /** JSON: an object that says how far a derived stream has come, or a list of a written stream's far samples. */
  progress: string | null;
  /** A derived stream's state after its last run, unless that was `UP_TO_DATE`. A written stream's may be `STRAY`. */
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

/** The components on which a written column holds samples. */
export function componentsWithSamples(tx: Transaction, template: number, column: number) {
  return select<{ key: number; zone: string | null }>(
    tx,
    sql`select key, zone from components where template = ${template}
      and key in (select component from ${FILLED_HEADS} where column_id = ${column}) order by key`,
  );
}

/** The samples of these columns, and the components that hold any. */
export async function countSamples(tx: Transaction, columns: readonly number[]) {
  const [counts = { components: 0, samples: 0 }] = await select<{ components: number; samples: number }>(
    tx,
    sql`select coalesce(sum(bit_count(filled::bit(32))), 0)::int4 as components, coalesce(sum(samples), 0)::float8 as samples
      from (select bit_or(filled) as filled, sum(samples) as samples from head_packs
        where column_id = any(${array("int4", columns)}) group by pack) packs`,
  );
  return counts;
}
