// Finds the amounts that are lost when SNAP or the time of arrival puts different values into one interval.
import { lowerBound, REMOVED } from "../../../core-wasm/samples.ts";
import { groupBy } from "../../groups.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import type { Sizes } from "../model/context.ts";
import { pathOf } from "../model/names.ts";
import type { Overwritten } from "../model/nouns.ts";
import { chunksFor, type Edit, rangesToRead } from "../storage/rewrite.ts";
import { type Cell, cellOfText, forEachCell } from "../storage/typed-chunks.ts";
import type { WrittenStream } from "./arrivals.ts";
import type { CheckedSeries } from "./series.ts";

/** The stored value at each of the edit's times, or null. The rewrite needs the same chunks, so they are at hand. */
async function storedAt({ reader }: WrittenStream, edit: Edit, sizes: Sizes): Promise<Cell[]> {
  const { times } = edit;
  const cells = new Array<Cell>(times.length).fill(null);
  for (const chunk of await chunksFor(reader, rangesToRead(reader.head, edit, sizes))) {
    let slot = lowerBound(times, chunk.first);
    if ((times[slot] ?? Infinity) > chunk.last) continue;
    forEachCell(chunk, ALL_TIME, (time, cell) => {
      while ((times[slot] ?? Infinity) < time) slot++;
      if (times[slot] === time) cells[slot] = cell;
    });
  }
  return cells;
}

/** Visits the samples in the caller's order, each with the index of its time in `times`. A removal's cell is null. */
function forEachSample(
  series: readonly CheckedSeries[],
  times: Float64Array,
  visit: (slot: number, cell: Cell, isMoved: boolean) => void,
): void {
  for (const { edit, moved } of series) {
    edit.values.forEach((value, i) => {
      const cell = value === REMOVED ? null : edit.pool ? cellOfText(edit.pool.textOf(value), edit.type) : value;
      visit(lowerBound(times, edit.times[i] as number), cell, moved?.[i] === 1);
    });
  }
}

/** It names only values that the caller sent, since a key that may write need not be one that may read. */
function warningOf({ ref }: CheckedSeries, time: number, lost: Cell, kept: Cell): string {
  return (
    `${pathOf(ref)}: ${kept} overwrote ${lost} in the interval from ${writeStamp(time)}, which holds one amount; ` +
    "send one total for each interval, or store the readings in a regular stream and derive their sum"
  );
}

/**
 * Adds to `found`, by write, the values that differ from the one which that write leaves in their interval. Only
 * intervals into which it moved a sample count: writing at an interval's start is how a value is corrected.
 * `edit` is all the stream's series as one.
 */
export async function findOverwrites(
  stream: WrittenStream,
  edit: Edit,
  sizes: Sizes,
  found: Map<number, Overwritten>,
): Promise<void> {
  const { times } = edit;
  const samples = stream.series.reduce((sum, series) => sum + series.edit.times.length, 0);
  if (samples === times.length && (times[0] ?? Infinity) > stream.reader.head.last) return;
  const before = await storedAt(stream, edit, sizes);
  const after = before.slice();
  const movedBy = new Int32Array(times.length).fill(-1);

  for (const [write, series] of groupBy(stream.series, (each) => each.write)) {
    function countIfLost(slot: number, cell: Cell, shown = cell): void {
      const kept = after[slot] as Cell;
      if (movedBy[slot] !== write || cell === null || kept === null || cell === kept) return;
      const known = found.get(write);
      if (known) known.count++;
      else found.set(write, { count: 1, warning: warningOf(series[0], times[slot] as number, shown, kept) });
    }
    forEachSample(series, times, (slot, cell, isMoved) => {
      after[slot] = cell;
      if (isMoved) movedBy[slot] = write;
      // A value that is sent again counts once.
      if (cell === before[slot]) before[slot] = null;
    });
    forEachSample(series, times, (slot, cell) => {
      countIfLost(slot, before[slot] as Cell, "the stored value");
      countIfLost(slot, cell);
      before[slot] = after[slot] as Cell;
    });
  }
}
