// A page is some consecutive rows of one stream, and all that deriving them needs.
import type { TextPool } from "../../../core-wasm/pool.ts";
import { type Grid, INSTANTS, widen } from "../../time/grid.ts";
import { clip, extent, NO_TIME, overlap, type Range } from "../../time/ranges.ts";
import type { Sizes } from "../context.ts";
import type { DerivedColumn } from "../readers.ts";
import type { Prefetcher } from "../storage/prefetcher.ts";
import type { Binding, Target } from "./bindings.ts";
import { timesCounting } from "./input.ts";

export interface Page {
  column: DerivedColumn;
  /** The output's intervals; instants for a regular output. */
  grid: Grid;
  bindings: Binding[];
  /** The times of the rows to derive: finite, and within the stream's bounds. */
  range: Range;
  sizes: Sizes;
  prefetcher: Prefetcher;
  pool: TextPool;
}

/** A regular row reads the window that has just ended. Any other row reads the one that holds its last millisecond. */
export const readsEndedWindows = (page: Pick<Page, "grid">, binding: Binding): boolean =>
  page.grid === INSTANTS && binding.windows !== INSTANTS;

/** The times of the target's samples that rows in the range read, apart from those that fill into them. */
export function timesRead(page: Page, binding: Binding, target: Target, rows: Range): Range {
  const { windows } = binding;
  const ended = readsEndedWindows(page, binding);
  const windowsOf = (range: Range) =>
    widen(windows, ended ? { from: windows.startOf(range.from) - 1, to: range.to } : range);
  const read = windowsOf(widen(page.grid, rows));
  const linked = clip(target.spans, read);
  return linked.length === 0 ? NO_TIME : timesCounting(target, overlap(read, windowsOf(extent(linked))));
}
