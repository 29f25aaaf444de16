import type { Chunk } from "../../../db/queries/chunks.ts";
import type { HeadEnd } from "../../../db/queries/components.ts";
import { visitLastChunks } from "../../../db/queries/last-chunks.ts";
import type { ValueType } from "../../language/value-types.ts";
import { type Taken, takeText } from "../model/allowance.ts";
import type { Context } from "../model/context.ts";
import type { Stream } from "../model/nouns.ts";
import { type Cell, forEachCell, typeOf, valueOfCell } from "../storage/typed-chunks.ts";
import { headsOf } from "./cells.ts";

export interface LatestSample {
  time: number;
  value: unknown;
}

/** Visits what each stream stores last, in no order, unless that is a link's null or a derived point's gap. */
export async function visitLastCells(
  { tx }: Context,
  heads: readonly HeadEnd[],
  visit: (index: number, cell: NonNullable<Cell>, type: ValueType) => void,
): Promise<void> {
  function visitChunk(chunk: Chunk, index: number): void {
    const head = heads[index] as HeadEnd;
    chunk.stream = head;
    forEachCell(
      chunk,
      { from: head.last, to: Infinity },
      (_, cell) => cell !== null && visit(index, cell, typeOf(chunk)),
    );
  }
  const tailless = heads.flatMap(({ component, column, count, tail, tailFrom, last }, index) => {
    if (tail) visitChunk({ first: tailFrom, last, data: tail }, index);
    return tail || count === 0 ? [] : { component, column, to: Infinity, limit: 1, index };
  });
  await visitLastChunks(tx, tailless, (chunk, i) => visitChunk(chunk, tailless[i]?.index as number));
}

export async function latestSamples(context: Context, streams: readonly Stream[], taken?: Taken) {
  const heads = await headsOf(context, streams);
  const samples = heads.map((): LatestSample | null => null);
  await visitLastCells(context, heads, (i, cell, type) => {
    if (typeof cell === "string") takeText(taken, cell, type);
    samples[i] = { time: heads[i]?.last as number, value: valueOfCell(cell, type) };
  });
  return samples;
}
