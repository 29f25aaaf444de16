// How a page's rows look at one variable: which window each reads, and when it asks who the members are.

import type { RowColumns } from "../../../core-wasm/batch/fans.ts";
import { endsOf, lastMillisecondsOf, startsOf } from "../../../core-wasm/grid.ts";
import { inCore } from "../../../core-wasm/host.ts";
import { filledColumn, lowerBound, shifted } from "../../../core-wasm/samples.ts";
import { combineInto } from "../../../core-wasm/windows.ts";
import { type Grid, stepped } from "../../time/grid.ts";
import { clip, normalize, type Range } from "../../time/ranges.ts";
import type { Cause } from "../model/faults.ts";
import type { Binding } from "./bindings.ts";
import { timesPassing } from "./formula/time.ts";
import type { RowRange } from "./page.ts";
import { type Page, readsEndedWindows, windowLag } from "./page.ts";

/** With an `OFFSET`, all this is of the earlier window that stands in for each row. */
export interface RowWindows extends RowColumns {
  /** 1 in the rows that have read a faulty sample, by its cause. Reading the targets fills it in. */
  faults: Map<Cause, Uint8Array>;
  /** The rows whose last millisecond lies in one of the normalized spans. */
  rowsDuring(spans: readonly Range[]): RowRange[];
  /** The rows whose window overlaps one of the normalized spans. */
  rowsOverlapping(spans: readonly Range[]): RowRange[];
}

export const cellsOf = (column: Float64Array, rows: RowRange): Float64Array => column.subarray(rows.from, rows.to);

/** Each boundary moved by so many intervals. */
export function steppedStarts(starts: Float64Array, grid: Grid, count: number): Float64Array {
  if (count === 0 || grid.stepMs) return shifted(starts, count * grid.stepMs);
  let [from, to] = [NaN, NaN];
  return inCore(
    starts.map((start) => {
      if (start !== from) [from, to] = [start, stepped(grid, start, count)];
      return to;
    }),
  );
}

function windowStarts(page: Page, binding: Binding, times: Float64Array): Float64Array {
  const { windows } = binding;
  if (windows === page.grid) return times;
  if (readsEndedWindows(page, binding)) return startsOf(shifted(startsOf(times, windows), -1), windows);
  return startsOf(lastMillisecondsOf(times, page.grid), windows);
}

function filteredOut({ variable, filterZone }: Binding, times: Float64Array): Float64Array | null {
  if (!variable.filter || !variable.fillForward) return null;
  return combineInto(filledColumn(times.length, 1), "subtract", timesPassing(times, variable.filter, filterZone));
}

/** There is at least one row. Only those of one stream can be asked for their ranges. */
export function rowWindowsOf(page: Page, binding: Binding, rows: Float64Array): RowWindows {
  const { windows, variable } = binding;
  const lag = windowLag(binding);
  const starts = steppedStarts(windowStarts(page, binding, rows), windows, -lag);
  let [grid, times] = [page.grid, rows];
  if (lag > 0) [grid, times] = readsEndedWindows(page, binding) ? [grid, endsOf(starts, windows)] : [windows, starts];
  const rowTimes = { from: times[0] as number, to: grid.endOf(times.at(-1) as number) };
  const windowTimes = { from: starts[0] as number, to: windows.endOf(starts.at(-1) as number) };
  const rowAt = (time: number) => lowerBound(times, grid.startOf(time));
  let lasts = variable.maxAgeMs === null ? null : lastMillisecondsOf(times, grid);
  if (lasts && variable.agesByClock) lasts = combineInto(filledColumn(lasts.length, page.upTo), "min", lasts);
  return {
    starts,
    askingTimes: times,
    askingGrid: grid,
    lasts,
    filteredOut: filteredOut(binding, times),
    faults: new Map(),
    rowsDuring: (spans) =>
      normalize(clip(spans, rowTimes).map(({ from, to }) => ({ from: rowAt(from), to: rowAt(to) }))),
    rowsOverlapping: (spans) =>
      normalize(
        clip(spans, windowTimes).map(({ from, to }) => ({
          from: lowerBound(starts, windows.startOf(from)),
          to: lowerBound(starts, to),
        })),
      ),
  };
}
