import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { referenceLoads } from "../schema.ts";
import { LOAD_BYTES } from "./chunks.ts";
import { copyRows } from "./copy.ts";
import { given, select } from "./statements.ts";

export type LoadRow = typeof referenceLoads.$inferSelect;

export interface BucketKey {
  load: number;
  bucket: number;
}

const BUCKET_KEY = { load: "int8", bucket: "int4" } as const;
const LOAD_ROW = sql`map, effective_ms as "effectiveAt", id, count, buckets, loaded_ms as "loadedAt"`;

export async function newLoadId(tx: Transaction): Promise<number> {
  const [row] = await select<{ id: number }>(tx, sql`select nextval('reference_ids') as id`);
  return (row as { id: number }).id;
}

export function insertBuckets(tx: Transaction, buckets: readonly (BucketKey & { entries: Uint8Array })[]) {
  return copyRows(tx, "reference_buckets (load, bucket, entries)", buckets, { ...BUCKET_KEY, entries: "bytes" });
}

/** A bucket is larger than this only if it holds a long value. */
const LARGE_BUCKET_BYTES = 4096;

const entriesOf = (tx: Transaction, keys: readonly BucketKey[], upToBytes: number) =>
  select<{ entries: string | null; bytes: number | null }>(
    tx,
    sql`select b.* from ${given(keys, BUCKET_KEY)} left join lateral (
        select octet_length(entries) as bytes, case when octet_length(entries) <= ${upToBytes}::int4 then entries end as entries
        from reference_buckets where load = given.load and bucket = given.bucket limit 1) b on true
      order by n`,
  );

/** Visits the entries of each bucket, or null if no key fell into it. Large ones are read a few at a time. */
export async function visitBuckets<Key extends BucketKey>(
  tx: Transaction,
  keys: readonly Key[],
  visit: (key: Key, entries: string | null) => void,
): Promise<void> {
  const large: { key: Key; bytes: number }[] = [];
  for (const [i, { entries, bytes }] of (await entriesOf(tx, keys, LARGE_BUCKET_BYTES)).entries()) {
    if (entries === null && bytes !== null) large.push({ key: keys[i] as Key, bytes });
    else visit(keys[i] as Key, entries);
  }
  while (large.length > 0) {
    const some: Key[] = [];
    let total = 0;
    for (const { key, bytes } of large) {
      if (total >= LOAD_BYTES) break;
      some.push(key);
      total += bytes;
    }
    large.splice(0, some.length);
    for (const [i, { entries }] of (await entriesOf(tx, some, total)).entries()) visit(some[i] as Key, entries);
  }
}

export async function insertLoad(tx: Transaction, load: LoadRow): Promise<void> {
  await tx.insert(referenceLoads).values(load);
}

/** Removes a load with its buckets, and gives it if it existed. */
export async function takeLoad(tx: Transaction, map: string, effectiveAt: number): Promise<LoadRow | undefined> {
  const [load] = await select<LoadRow>(
    tx,
    sql`delete from reference_loads where map = ${map} and effective_ms = ${effectiveAt} returning ${LOAD_ROW}`,
  );
  if (load) await tx.execute(sql`delete from reference_buckets where load = ${load.id}`);
  return load;
}

/** Earliest first. */
export function loadsOfMap(tx: Transaction, map: string) {
  return select<LoadRow>(tx, sql`select ${LOAD_ROW} from reference_loads where map = ${map} order by effective_ms`);
}

/** Infinity if no load follows. */
export async function nextLoadTime(tx: Transaction, map: string, after: number): Promise<number> {
  const [row] = await select<{ time: number | null }>(
    tx,
    sql`select min(effective_ms) as time from reference_loads where map = ${map} and effective_ms > ${after}`,
  );
  return row?.time ?? Infinity;
}

/** In the order of their ids. */
export function pageOfLoads(tx: Transaction, map: string | null, after: number, limit: number) {
  return select<LoadRow>(
    tx,
    sql`select ${LOAD_ROW} from reference_loads
      where ${map === null ? sql`true` : sql`map = ${map}`} and id > ${after} order by id limit ${limit}`,
  );
}
