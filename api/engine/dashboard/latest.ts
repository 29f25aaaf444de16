import type { Chunk } from "../../../db/chunks.ts";
import type { HeadEnd } from "../../../db/components.ts";
import { loadLastChunks } from "../../../db/last-chunks.ts";
import type { ValueType } from "../../language/definitions.ts";
import type { Stream } from "../api.ts";
import type { Context } from "../context.ts";
import { type Cell, forEachCell, typeOf } from "../storage/typed-chunks.ts";
import { headsOf, valueOfCell } from "./cells.ts";

export interface LatestSample {
  time: number;
  value: unknown;
}

/** What each stream stores last, in at most one query. Null for none, a link's null and a derived point's gap. */
export async function lastCells({ tx }: Context, heads: readonly HeadEnd[]) {
  const tailless = heads.filter(({ count, tail }) => count > 0 && !tail);
  const loaded = await loadLastChunks(
    tx,
    tailless.map(({ component, column }) => ({ component, column, to: Infinity, limit: 1 })),
  );
  let next = 0;
  return heads.map((head) => {
    const { count, tail, tailFrom, last } = head;
    if (count === 0) return null;
    const chunk: Chunk | undefined = tail ? { first: tailFrom, last, data: tail } : loaded[next++]?.[0];
    let found = null as { time: number; cell: NonNullable<Cell>; type: ValueType } | null;
    if (chunk) {
      chunk.stream = head;
      forEachCell(chunk, { from: last, to: Infinity }, (time, cell) => {
        if (cell !== null) found = { time, cell, type: typeOf(chunk) };
      });
    }
    return found;
  });
}

export async function latestSamples(context: Context, streams: readonly Stream[]): Promise<(LatestSample | null)[]> {
  const cells = await lastCells(context, await headsOf(context, streams));
  return cells.map((last) => last && { time: last.time, value: valueOfCell(last.cell, last.type) });
}
