// What one target gives the rows: rolled up, then filled.

import { countIntervals } from "../../../core-wasm/grid.ts";
import { concatenate, filledColumn, shifted } from "../../../core-wasm/samples.ts";
import { combineInto, gather, NO_WINDOWS, type Reading, type Windows } from "../../../core-wasm/windows.ts";
import { ALL_TIME, type Range } from "../../time/ranges.ts";
import { fillsWindows, isCount, readsPoint } from "../model/traits.ts";
import type { Binding, Target } from "./bindings.ts";
import { ROLLUPS } from "./inputs/rollups.ts";
import { passing } from "./inputs/slices.ts";
import { leadMsOf } from "./inputs/steps.ts";
import { allWindows, firstValueOf, isShort, rollUp, windowsBefore } from "./inputs/windows.ts";
import type { Page, RowRange, TargetValues, View } from "./page.ts";
import { cellsOf, type RowWindows } from "./row-windows.ts";

const joinWindows = (a: Windows, b: Windows): Windows => ({
  starts: concatenate([a.starts, b.starts]),
  values: concatenate([a.values, b.values]),
  extras: concatenate([a.extras, b.extras]),
  lasts: concatenate([a.lasts, b.lasts]),
});

function countsOf(binding: Binding, target: Target, during: Range[], starts: Float64Array, samples: Float64Array) {
  const { variable, windows } = binding;
  const present = combineInto(concatenate([samples]), "fill", filledColumn(starts.length, 0));
  if (variable.function === "NONGAPCOUNT") return present;
  const read = { from: starts[0] as number, to: windows.endOf(starts.at(-1) as number) };
  const intervals = countIntervals(starts, windows, target.grid, passing(binding, target, during, read));
  return variable.function === "GAPCOUNT" ? combineInto(intervals, "subtract", present) : intervals;
}

/** `counted` has the samples that count for the rows. `whole` has all, and what fills from before the first row. */
async function readWindows(page: Page, binding: Binding, target: Target, wanted: Float64Array, counting: Range[]) {
  const { variable, windows } = binding;
  const fills = fillsWindows(variable);
  const range = { from: wanted[0] as number, to: windows.endOf(wanted.at(-1) as number) };
  const selections = fills && counting[0] !== ALL_TIME ? [counting, [ALL_TIME]] : [counting];
  const readsAll = fills && selections.length === 1 && isShort(target);
  const [counted = NO_WINDOWS, unsplit = counted] = readsAll
    ? [await allWindows(page, binding, target)]
    : await rollUp(page, binding, target, range, selections, wanted);
  if (!fills || (unsplit.starts[0] ?? Infinity) <= range.from) return { counted, whole: unsplit };
  let earlier = readsAll ? NO_WINDOWS : await windowsBefore(page, binding, target, range.from);
  if (earlier.starts.length === 0 && readsPoint(variable)) earlier = await firstValueOf(page, target);
  return { counted, whole: earlier.starts.length > 0 ? joinWindows(earlier, unsplit) : unsplit };
}

/** Reads what the rows in `span` need of the target. */
export async function readTarget(
  page: Page,
  binding: Binding,
  target: Target,
  rowWindows: RowWindows,
  span: RowRange,
  view: View,
): Promise<TargetValues> {
  const { variable } = binding;
  const { finish } = ROLLUPS[variable.function];
  const counting = view === "split" ? target.spans : [ALL_TIME];
  await page.prefetcher.ready(target.batch);
  const { counted, whole } = await readWindows(page, binding, target, cellsOf(rowWindows.starts, span), counting);
  target.reader.release();
  const countedValues = finish(counted, variable);
  const wholeValues = whole === counted ? countedValues : finish(whole, variable);

  const ownCells = (cells: Float64Array, rows: RowRange) =>
    gather(counted.starts, cells, cellsOf(rowWindows.starts, rows), "own");
  function own(rows: RowRange): Float64Array {
    const values = ownCells(countedValues, rows);
    return isCount(variable) ? countsOf(binding, target, counting, cellsOf(rowWindows.starts, rows), values) : values;
  }

  const fillsFreely = !rowWindows.lasts && !rowWindows.filteredOut;
  function filled(rows: RowRange, reading: Reading): Float64Array {
    const from = (cells: Float64Array) => gather(whole.starts, cells, cellsOf(rowWindows.starts, rows), reading);
    if (fillsFreely) return from(wholeValues);
    const values = concatenate([from(wholeValues)]);
    if (rowWindows.filteredOut) combineInto(values, "mask", cellsOf(rowWindows.filteredOut, rows));
    if (!rowWindows.lasts) return values;
    const expiries = shifted(from(whole.lasts), leadMsOf(target) + (variable.maxAgeMs ?? 0));
    const overdue = combineInto(concatenate([cellsOf(rowWindows.lasts, rows)]), "subtract", expiries);
    return combineInto(values, "mask", combineInto(filledColumn(values.length, 0), "max", overdue));
  }

  const filling = fillsWindows(variable) ? (rows: RowRange) => filled(rows, "earlierIfNoOwn") : null;
  return {
    whole,
    own,
    only: filling || isCount(variable) ? null : { times: counted.starts, values: countedValues },
    partials: (rows) => ({ values: ownCells(counted.values, rows), extras: ownCells(counted.extras, rows) }),
    filling,
    asMember(rows) {
      if (!filling) {
        // A count is filled only between the ends of its windows.
        if (view !== "filling" || !rowWindows.filteredOut) return own(rows);
        return combineInto(concatenate([own(rows)]), "mask", cellsOf(rowWindows.filteredOut, rows));
      }
      if (view === "filling" || (view === "whole" && fillsFreely)) return filled(rows, "ownOrEarlier");
      return combineInto(concatenate([own(rows)]), "fill", filling(rows));
    },
  };
}
