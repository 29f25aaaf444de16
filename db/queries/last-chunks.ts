import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { type Chunk, FILED, type Filed, fetchLarge, fitInLoad, givenChunked } from "./chunks.ts";
import { type StreamKey, select } from "./statements.ts";

export interface LastChunksRequest extends StreamKey {
  to: number;
  limit: number;
}

/** Visits, for each request, the last `limit` chunks that begin before `to`, newest first. */
export async function visitLastChunks(
  tx: Transaction,
  requests: readonly LastChunksRequest[],
  visit: (chunk: Chunk, request: number) => void,
): Promise<void> {
  if (requests.length === 0) return;
  const rows = await select<Filed>(
    tx,
    sql`select n::int4, c.* from ${givenChunked(tx, requests, { to: "float8", limit: "int4" })}, lateral (
      select ${FILED} from chunks
      where component = given.component and column_id = given."column" and first_ms < given."to"
      order by first_ms desc limit given."limit") c`,
  );
  rows.sort((a, b) => a.n - b.n || b.first - a.first);
  while (rows.length > 0) {
    const some = rows.splice(0, fitInLoad(rows));
    await fetchLarge(tx, requests, some);
    for (const { n, first, last, data } of some) visit({ first, last, data: data as Uint8Array }, n - 1);
  }
}
