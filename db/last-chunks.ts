import { sql } from "drizzle-orm";
import type { Chunk } from "./chunks.ts";
import type { Transaction } from "./database.ts";
import { givenStored } from "./heads.ts";
import { type StreamKey, select } from "./statements.ts";

export interface LastChunksRequest extends StreamKey {
  to: number;
  limit: number;
}

/** For each request, the last `limit` chunks that begin before `to`, newest first. */
export async function loadLastChunks(tx: Transaction, requests: readonly LastChunksRequest[]): Promise<Chunk[][]> {
  const found = requests.map((): Chunk[] => []);
  if (requests.length === 0) return found;
  const rows = await select<Chunk & { n: number }>(
    tx,
    sql`select n::int4, c.* from ${givenStored(requests, { to: "float8", limit: "int4" })}, lateral (
      select first_ms as first, last_ms as last, data from chunks
      where component = given.component and column_id = given."column" and first_ms < given."to"
      order by first_ms desc limit given."limit") c`,
  );
  for (const row of rows) found[row.n - 1]?.push(row);
  for (const chunks of found) chunks.sort((a, b) => b.first - a.first);
  return found;
}
