// Counts the samples that a column loses when it stays, but with a later EFFECTIVE or another type.
import type { Chunk } from "../../../db/queries/chunks.ts";
import { componentsWithSamples } from "../../../db/queries/heads.ts";
import type { Column } from "../../language/definitions.ts";
import { ALL_TIME, type Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { isDerived } from "../model/dependents.ts";
import { gridOn } from "../model/grids.ts";
import { breathe } from "../model/pacing.ts";
import { makesRows } from "../model/traits.ts";
import { loadHeads } from "../storage/heads.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { promotionOf, unpromotedTimes } from "../storage/promotion.ts";
import { StreamReader } from "../storage/reader.ts";
import { countOf, forEachCell, isIntact } from "../storage/typed-chunks.ts";

export interface Counts {
  components: number;
  samples: number;
}

const NONE: Counts = { components: 0, samples: 0 };
const STREAMS_AT_ONCE = 1_000;

/** Adds up `countIn` over the column's chunks that reach into each stream's range. */
async function countInChunks(
  context: Context,
  { template, id }: Column,
  rangeOn: (ownZone: string | null) => Range,
  countIn: (chunk: Chunk, range: Range) => number,
): Promise<Counts> {
  const counts = { ...NONE };
  const holders = await componentsWithSamples(context.tx, template.id, id);
  while (holders.length > 0) {
    const some = holders.splice(0, STREAMS_AT_ONCE);
    const heads = await loadHeads(
      context.tx,
      some.map(({ key }) => ({ component: key, column: id })),
    );
    const prefetcher = new Prefetcher(context);
    const reads = heads.map((head, i) => {
      const [reader, range] = [new StreamReader(context, head), rangeOn(some[i]?.zone ?? null)];
      return { reader, range, batch: prefetcher.add(reader, range) };
    });
    for (const { reader, range, batch } of reads) {
      await prefetcher.ready(batch);
      const before = counts.samples;
      // A damaged chunk must not stand in the way of a change of definitions.
      for await (const chunk of reader.chunksIn(range)) if (isIntact(chunk)) counts.samples += countIn(chunk, range);
      if (counts.samples > before) counts.components++;
      reader.release();
      await breathe();
    }
  }
  return counts;
}

/** The stored rows of a derived column that lie before its new, later `EFFECTIVE`. */
export async function rowsBeforeEffective(context: Context, old: Column, column: Column): Promise<Counts> {
  if (!old.derivation || !isDerived(column)) return NONE;
  const { effective, variables } = column.derivation;
  if (effective === null || effective <= (old.derivation.effective ?? -Infinity)) return NONE;
  // A stream that the clock drives keeps the row that holds its EFFECTIVE time.
  const keepsFirstRow = !variables.some((variable) => makesRows(column, variable));
  return countInChunks(
    context,
    column,
    (zone) => ({ from: -Infinity, to: keepsFirstRow ? gridOn(column, zone).startOf(effective) : effective }),
    (chunk, range) => {
      if (chunk.last < range.to) return countOf(chunk);
      let count = 0;
      forEachCell(chunk, range, () => count++);
      return count;
    },
  );
}

/** The written samples that promote to the column's old type, but not to its new one. */
export async function samplesHiddenByType(context: Context, old: Column, column: Column): Promise<Counts> {
  if (old.derivation || column.derivation || promotionOf(old.type, column.type) === "all") return NONE;
  return countInChunks(
    context,
    column,
    () => ALL_TIME,
    (chunk) => {
      const hiddenAlready = new Set(unpromotedTimes(chunk, old.type));
      return unpromotedTimes(chunk, column.type).filter((time) => !hiddenAlready.has(time)).length;
    },
  );
}
