// A page is some consecutive rows of one stream, and all that deriving them needs.

import type { View } from "../../../core-wasm/batch/fans.ts";
import type { TextPool } from "../../../core-wasm/pool.ts";
import type { Samples } from "../../../core-wasm/samples.ts";
import type { Windows } from "../../../core-wasm/windows.ts";
import type { Checkpoint } from "../../../db/queries/checkpoints.ts";
import type { ComponentRow } from "../../../db/queries/components.ts";
import type { DerivedColumn, Variable } from "../../language/definitions.ts";
import { type Grid, INSTANTS, stepped, widen } from "../../time/grid.ts";
import { clip, extent, NO_TIME, overlap, type Range } from "../../time/ranges.ts";
import type { Sizes } from "../model/context.ts";
import type { Cause } from "../model/faults.ts";
import type { Prefetcher } from "../storage/prefetcher.ts";
import type { Binding, Target } from "./bindings.ts";
import type { Evaluation } from "./formula/evaluate.ts";
import type { Rows } from "./formula/rows.ts";
import type { RunScript, ScriptLog } from "./scripts/calls.ts";

/** What a target gives a page's first row. */
export interface FirstRow {
  /** From the row's own window, and as a member, which may fill. */
  own: number;
  asMember: number;
  /** The unsplit windows that it fills from. */
  whole: Windows;
}

/** Watches a page being evaluated. The columns that it is shown last only until it returns. */
export interface Observer {
  target?(binding: Binding, target: Target, given: FirstRow, view: View, role: "member" | "former"): void;
  beforeDefault?(variable: Variable, values: Float64Array): void;
  /** Called for consecutive slices of the rows. */
  formula?(rows: Rows, evaluation: Evaluation): Promise<void>;
  script?: ScriptLog;
}

/** What the pages of one run share. */
export interface Surroundings {
  column: DerivedColumn;
  sizes: Sizes;
  prefetcher: Prefetcher;
  references: Rows["references"];
  /** When the reference maps that the formula reads were loaded, in order. */
  loadTimes: readonly number[];
  runScript: RunScript;
}

export interface Page extends Surroundings {
  component: ComponentRow;
  zone: string;
  /** The output's intervals; instants for a regular output. */
  grid: Grid;
  bindings: Binding[];
  /** The times of the rows to derive: finite, and within the stream's bounds. */
  range: Range;
  /** The stream's `calculatedUpTo`. */
  upTo: number;
  pool: TextPool;
  /** The times of rows with a fault, outside the core's memory. They may repeat, or lie outside the page. */
  faults: { cause: Cause; times: Float64Array }[];
  observer?: Observer;
}

/** A regular row reads the window that has just ended. Any other row reads the one that holds its last millisecond. */
export const readsEndedWindows = (page: Pick<Page, "grid">, binding: Binding): boolean =>
  page.grid === INSTANTS && binding.windows !== INSTANTS;

/** How many windows earlier than its own a row reads. */
export const windowLag = ({ variable }: Binding): number => (variable.cycle ? variable.lag : 0);

/** The windows in which rows in the range read the target, `lag` windows back, apart from those that fill into them. */
export function windowsRead(page: Page, binding: Binding, target: Target, rows: Range, lag: number): Range {
  const { windows } = binding;
  const ended = readsEndedWindows(page, binding);
  const windowsOf = (range: Range) =>
    widen(windows, ended ? { from: windows.startOf(range.from) - 1, to: range.to } : range);
  const own = windowsOf(widen(page.grid, rows));
  const read = lag === 0 ? own : { from: stepped(windows, own.from, -lag), to: stepped(windows, own.to, -lag) };
  const linked = clip(target.spans, read);
  return linked.length === 0 ? NO_TIME : overlap(read, windowsOf(extent(linked)));
}

export interface DerivedRows extends Samples {
  checkpoints: Checkpoint[];
  /** The time from which the rows are left for later; Infinity if none is. */
  end: number;
}

/** A range of row numbers. */
export type RowRange = Range;
