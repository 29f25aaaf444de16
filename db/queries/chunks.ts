import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { copyRows } from "./copy.ts";
import { given, RANGE, STREAM_KEY, type StreamKey, select } from "./statements.ts";

export interface Chunk {
  /** The times of its first and last samples. */
  first: number;
  last: number;
  data: Uint8Array;
  /** Its checksum has been checked, or made, by this process. */
  isVerified?: boolean;
  /** Whose it is, so that damage can be named. */
  stream?: StreamKey;
}

export interface ChunkRequest extends StreamKey {
  from: number;
  to: number;
  limit: number;
}

const OF_STREAM = sql`component = given.component and column_id = given."column"`;

/**
 * As `given`, for a statement with subqueries on each stream's chunks. It may leave out the streams that have none: on
 * Citus its `component` is that of a chunk, which shows that those subqueries stay within one shard. `distinct` keeps the
 * planner from flattening that away.
 */
export function givenChunked<Field extends string>(
  tx: Transaction,
  streams: readonly (StreamKey & Record<NoInfer<Field>, number>)[],
  types: Record<Field, "int4" | "int8" | "float8">,
): SQL {
  const rows = given(streams, { ...STREAM_KEY, ...types });
  if (!tx.isDistributed) return rows;
  const fields = sql.raw(["n", "column", ...Object.keys(types)].map((field) => `given."${field}"`).join(", "));
  return sql`(select distinct c.component, ${fields}
    from ${rows}, lateral (select distinct on (component) component from chunks where ${OF_STREAM}) c) given`;
}

/** No chunk of numbers is this large. */
const LARGE_CHUNK_BYTES = 32 * 1024;

/** The large chunks that one statement reads. */
export const LOAD_BYTES = 4 * 1024 * 1024;

/** The chunk before a range and one in it: the least that makes progress. */
export const FEWEST_CHUNKS = 2;

/** A chunk as it is first found: a large one without its data, since nothing tells how large until then. */
export interface Filed {
  /** The number of its request, from 1. */
  n: number;
  first: number;
  last: number;
  data: Uint8Array | null;
  bytes: number;
}

export const FILED = sql.raw(`first_ms as first, last_ms as last, octet_length(data) as bytes,
  case when octet_length(data) < ${LARGE_CHUNK_BYTES} then data end as data`);

/** How many of the first rows can have their data at once. */
export function fitInLoad(rows: readonly Filed[]): number {
  let total = 0;
  const count = rows.findIndex(({ data, bytes }, i) => {
    if (!data) total += bytes;
    return total > LOAD_BYTES && i >= FEWEST_CHUNKS;
  });
  return count < 0 ? rows.length : count;
}

/** Gives data to the rows that lack it. */
export async function fetchLarge(tx: Transaction, requests: readonly StreamKey[], rows: readonly Filed[]) {
  const large = rows.filter(({ data }) => !data);
  if (large.length === 0) return;
  const keys = large.map(({ n, first }) => ({ ...(requests[n - 1] as StreamKey), first }));
  const found = await select<{ n: number; data: Uint8Array }>(
    tx,
    sql`select n::int4, (select data from chunks where ${OF_STREAM} and first_ms = given.first)
      from ${givenChunked(tx, keys, { first: "float8" })}`,
  );
  for (const { n, data } of found) (large[n - 1] as Filed).data = data;
}

/**
 * For each request, up to `limit` chunks in order: the last that begins before `from`, and those that begin in the range.
 * If the large ones are too much for one load, it lowers the `limit` of later requests to what they were given.
 */
export async function loadChunks(tx: Transaction, requests: readonly ChunkRequest[]): Promise<Chunk[][]> {
  const found = requests.map((): Chunk[] => []);
  if (requests.length === 0) return found;
  const rows = await select<Filed>(
    tx,
    sql`select n::int4, c.* from ${givenChunked(tx, requests, { ...RANGE, limit: "int4" })}, lateral (
      select ${FILED} from chunks
      where ${OF_STREAM} and first_ms < given."to" and first_ms >= coalesce(
        (select max(first_ms) from chunks where ${OF_STREAM} and first_ms < given."from"), '-infinity')
      order by first_ms limit given."limit") c`,
  );
  // Sorting here spares Postgres a copy of every chunk.
  rows.sort((a, b) => a.n - b.n || a.first - b.first);
  const left = rows.splice(fitInLoad(rows));
  await fetchLarge(tx, requests, rows);
  for (const { n, first, last, data } of rows) {
    found[n - 1]?.push({ first, last, data: data as Uint8Array, isVerified: false });
  }
  for (const { n } of left) (requests[n - 1] as ChunkRequest).limit = found[n - 1]?.length ?? 0;
  return found;
}

export async function deleteChunks(tx: Transaction, chunks: readonly (StreamKey & { first: number })[]): Promise<void> {
  if (chunks.length === 0) return;
  const keys = given(chunks, { ...STREAM_KEY, first: "float8" });
  // Going by `ctid` keeps a cached plan a look-up. Citus refuses that, but its workers plan each statement anew.
  await tx.execute(
    tx.isDistributed
      ? sql`delete from chunks using ${keys}
          where chunks.component = given.component and column_id = given."column" and first_ms = given.first`
      : sql`delete from chunks where ctid = any(array(
          select (select ctid from chunks where ${OF_STREAM} and first_ms = given.first) from ${keys}))`,
  );
}

export function insertChunks(tx: Transaction, chunks: readonly (StreamKey & Chunk)[]): Promise<void> {
  const fields = { ...STREAM_KEY, first: "float8", last: "float8", data: "bytes" } as const;
  return copyRows(tx, "chunks (component, column_id, first_ms, last_ms, data)", chunks, fields);
}

/** The times of the first and last samples in each stream's chunks. */
export async function chunkedExtents(tx: Transaction, streams: readonly StreamKey[]) {
  const extents = streams.map(() => ({ first: Infinity, last: -Infinity }));
  const rows = await select<{ n: number; first: number; last: number }>(
    tx,
    sql`select n::int4, coalesce((select min(first_ms) from chunks where ${OF_STREAM}), 'infinity') as first,
      coalesce((select last_ms from chunks where ${OF_STREAM} order by first_ms desc limit 1), '-infinity') as last
      from ${givenChunked(tx, streams, {})}`,
  );
  for (const { n, first, last } of rows) extents[n - 1] = { first, last };
  return extents;
}
