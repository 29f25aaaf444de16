// What one target gives the rows: rolled up, then filled.
import { countIntervals } from "../../../core-wasm/grid.ts";
import { concatenate, filledColumn } from "../../../core-wasm/samples.ts";
import { combineInto, gather, NO_WINDOWS, type Partials, type Windows } from "../../../core-wasm/windows.ts";
import { ALL_TIME, clip, type Range } from "../../time/ranges.ts";
import type { Binding, Target } from "./bindings.ts";
import type { Page } from "./page.ts";
import { cellsOf, type Probes, type RowRange } from "./probes.ts";
import { isCount, ROLLUPS, rollUp, windowBefore } from "./rollups.ts";

/** The columns that these give may be shared, so they must not be changed. */
export interface TargetValues {
  /** The value of each row's own window. In a split window, of the linked samples alone. */
  own(rows: RowRange): Float64Array;
  /** The same, unfinished, for pooling with other targets'. */
  partials(rows: RowRange): Partials;
  /** What fills into the rows whose own window has no sample at all. Null if the variable is not filled. */
  filling: ((rows: RowRange) => Float64Array) | null;
  /** What it gives as a member: its own value, else what fills. */
  asMember(rows: RowRange): Float64Array;
}

const joinWindows = (a: Windows, b: Windows): Windows => ({
  starts: concatenate([a.starts, b.starts]),
  values: concatenate([a.values, b.values]),
  extras: concatenate([a.extras, b.extras]),
  lasts: concatenate([a.lasts, b.lasts]),
});

function countsOf(
  { variable, windows }: Binding,
  target: Target,
  during: Range[],
  starts: Float64Array,
  samples: Float64Array,
) {
  const present = combineInto(concatenate([samples]), "fill", filledColumn(starts.length, 0));
  if (variable.function === "NONGAPCOUNT") return present;
  const read = { from: starts[0] as number, to: windows.endOf(starts.at(-1) as number) };
  const intervals = countIntervals(starts, windows, target.grid, clip(during, read));
  return variable.function === "GAPCOUNT" ? combineInto(intervals, "subtract", present) : intervals;
}

/** Reads what the rows in `span` need of the target. */
export async function readTarget(
  page: Page,
  binding: Binding,
  target: Target,
  probes: Probes,
  span: RowRange,
  split: boolean,
): Promise<TargetValues> {
  const { variable, windows } = binding;
  const { finish } = ROLLUPS[variable.function];
  const fills = variable.fillForward && !isCount(variable);
  const wanted = cellsOf(probes.starts, span);
  const range = { from: wanted[0] as number, to: windows.endOf(wanted.at(-1) as number) };
  const counting = split ? target.spans : [ALL_TIME];

  await page.prefetcher.ready(target.batch);
  const selections = split && fills ? [counting, [ALL_TIME]] : [counting];
  const [counted = NO_WINDOWS, unsplit = counted] = await rollUp(page, binding, target, range, selections, wanted);
  const earlier =
    fills && unsplit.starts[0] !== range.from ? await windowBefore(page, binding, target, range.from) : NO_WINDOWS;
  target.reader.release();
  const whole = earlier.starts.length > 0 ? joinWindows(earlier, unsplit) : unsplit;
  const countedValues = finish(counted);
  const wholeValues = whole === counted ? countedValues : finish(whole);

  const ownCells = (cells: Float64Array, rows: RowRange) =>
    gather(counted.starts, cells, cellsOf(probes.starts, rows), "own");
  function own(rows: RowRange): Float64Array {
    const values = ownCells(countedValues, rows);
    return isCount(variable) ? countsOf(binding, target, counting, cellsOf(probes.starts, rows), values) : values;
  }
  const filling = (rows: RowRange) => gather(whole.starts, wholeValues, cellsOf(probes.starts, rows), "earlierIfNoOwn");
  return {
    own,
    partials: (rows) => ({ values: ownCells(counted.values, rows), extras: ownCells(counted.extras, rows) }),
    filling: fills ? filling : null,
    asMember(rows) {
      if (!fills) return own(rows);
      if (split) return combineInto(concatenate([own(rows)]), "fill", filling(rows));
      return gather(whole.starts, wholeValues, cellsOf(probes.starts, rows), "ownOrEarlier");
    },
  };
}
