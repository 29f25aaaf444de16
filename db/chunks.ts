import { sql } from "drizzle-orm";
import { copyRows } from "./copy.ts";
import type { Transaction } from "./database.ts";
import { givenStored } from "./heads.ts";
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

/** For each request, up to `limit` chunks in order: the last that begins before `from`, and those that begin in the range. */
export async function loadChunks(tx: Transaction, requests: readonly ChunkRequest[]): Promise<Chunk[][]> {
  const found = requests.map((): Chunk[] => []);
  if (requests.length === 0) return found;
  const rows = await select<Chunk & { n: number }>(
    tx,
    sql`select n::int4, c.* from ${givenStored(requests, { ...RANGE, limit: "int4" })}, lateral (
      select first_ms as first, last_ms as last, data from chunks
      where ${OF_STREAM} and first_ms < given."to" and first_ms >= coalesce(
        (select max(first_ms) from chunks where ${OF_STREAM} and first_ms < given."from"), '-infinity')
      order by first_ms limit given."limit") c`,
  );
  for (const { n, first, last, data } of rows) found[n - 1]?.push({ first, last, data, isVerified: false });
  // Sorting here spares Postgres a copy of every chunk.
  for (const chunks of found) chunks.sort((a, b) => a.first - b.first);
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

/** The times of the first and last samples in each stream's chunks. Each must have a head. */
export function chunkedExtents(tx: Transaction, streams: readonly StreamKey[]) {
  return select<{ first: number; last: number }>(
    tx,
    sql`select coalesce((select min(first_ms) from chunks where ${OF_STREAM}), 'infinity') as first,
      coalesce((select last_ms from chunks where ${OF_STREAM} order by first_ms desc limit 1), '-infinity') as last
      from ${givenStored(streams, {})} order by n`,
  );
}
