// Rolls up a target whose head does not hold all that its rows need.
import type { Finished, RolledUp } from "../../../../core-wasm/batch/fans.ts";
import { concatenate, NO_CELLS } from "../../../../core-wasm/samples.ts";
import { NO_WINDOWS, type Windows } from "../../../../core-wasm/windows.ts";
import { ALL_TIME, type Range } from "../../../time/ranges.ts";
import { fillsWindows, isCount, readsPoint } from "../../model/traits.ts";
import type { Binding, Target } from "../bindings.ts";
import type { Page } from "../page.ts";
import { resultsOf } from "./rollups.ts";
import { passing } from "./slices.ts";
import { firstValueOf, rollUp, windowsBefore } from "./windows.ts";

const joinWindows = (a: Windows, b: Windows): Windows => ({
  starts: concatenate([a.starts, b.starts]),
  values: concatenate([a.values, b.values]),
  extras: concatenate([a.extras, b.extras]),
  lasts: concatenate([a.lasts, b.lasts]),
});

/** Adds what fills from before a boundary, unless the window there has a value of its own. */
async function withEarlier(page: Page, binding: Binding, target: Target, windows: Windows, boundary: number) {
  if ((windows.starts[0] ?? Infinity) <= boundary) return windows;
  let earlier = await windowsBefore(page, binding, target, boundary);
  if (earlier.starts.length === 0 && readsPoint(binding.variable)) earlier = await firstValueOf(page, target);
  return earlier.starts.length > 0 ? joinWindows(earlier, windows) : windows;
}

/** For the rows that read the windows with the `wanted` starts. */
export async function rollUpTarget(
  page: Page,
  binding: Binding,
  target: Target,
  wanted: Float64Array,
  isSplit: boolean,
): Promise<RolledUp> {
  const { variable, windows } = binding;
  const fills = fillsWindows(variable);
  const range = { from: wanted[0] as number, to: windows.endOf(wanted.at(-1) as number) };
  const counting = isSplit ? target.spans : [ALL_TIME];
  const selections = fills && isSplit ? [counting, [ALL_TIME]] : [counting];
  await page.prefetcher.ready(target.batch);
  const [own = NO_WINDOWS, unsplit = own] = await rollUp(page, binding, target, range, selections, wanted);
  const all = fills ? await withEarlier(page, binding, target, unsplit, range.from) : unsplit;
  target.reader.release();

  function finished(partials: Windows): Finished {
    const { starts, values, extras, lasts } = partials;
    return { starts, values, extras, lasts, results: resultsOf(partials, variable) };
  }
  const counted = finished(own);
  const during = isCount(variable) ? passing(binding, target, counting, range) : [];
  return { counted, whole: all === own ? counted : finished(all), during };
}

/** The fold of the samples that count in a range, which lies in one window. */
export async function foldOfTarget(page: Page, binding: Binding, target: Target, range: Range): Promise<Windows> {
  await page.prefetcher.ready(target.batch);
  const [windows = NO_WINDOWS] = await rollUp(page, binding, target, range, [[range]], NO_CELLS);
  target.reader.release();
  return windows;
}
