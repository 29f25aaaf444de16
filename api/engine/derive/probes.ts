// How a page's rows look at one variable: which window each reads, and when it asks who the members are.
import { lastMillisecondsOf, startsOf } from "../../../core-wasm/grid.ts";
import { lowerBound, shifted } from "../../../core-wasm/samples.ts";
import { clip, normalize, type Range } from "../../time/ranges.ts";
import type { Binding } from "./bindings.ts";
import { type Page, readsEndedWindows } from "./page.ts";

/** A range of row numbers. */
export type RowRange = Range;

export interface Probes {
  /** The start of the window that each row reads. */
  starts: Float64Array;
  /** The rows whose last millisecond lies in one of the normalized spans. */
  rowsDuring(spans: readonly Range[]): RowRange[];
  /** The rows whose window overlaps one of the normalized spans. */
  rowsOverlapping(spans: readonly Range[]): RowRange[];
}

function windowStarts(page: Page, binding: Binding, times: Float64Array): Float64Array {
  const { windows } = binding;
  if (windows === page.grid) return times;
  if (readsEndedWindows(page, binding)) return startsOf(shifted(startsOf(times, windows), -1), windows);
  return startsOf(lastMillisecondsOf(times, page.grid), windows);
}

/** There is at least one row. */
export function probesOf(page: Page, binding: Binding, times: Float64Array): Probes {
  const { grid } = page;
  const { windows } = binding;
  const starts = windowStarts(page, binding, times);
  const rowTimes = { from: times[0] as number, to: grid.endOf(times.at(-1) as number) };
  const windowTimes = { from: starts[0] as number, to: windows.endOf(starts.at(-1) as number) };
  const rowAt = (time: number) => lowerBound(times, grid.startOf(time));
  return {
    starts,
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

export const cellsOf = (column: Float64Array, rows: RowRange): Float64Array => column.subarray(rows.from, rows.to);
