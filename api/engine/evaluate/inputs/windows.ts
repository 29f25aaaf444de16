// One target's samples, rolled up into a variable's windows.
import { inCore, scratch } from "../../../../core-wasm/host.ts";
import { NO_CELLS } from "../../../../core-wasm/samples.ts";
import { mapWindows, NO_WINDOWS, thinWindows, type Windows } from "../../../../core-wasm/windows.ts";
import { widen } from "../../../time/grid.ts";
import { ALL_TIME, type Range } from "../../../time/ranges.ts";
import { holdsToReach, readsHolds } from "../../model/traits.ts";
import type { Binding, Target } from "../bindings.ts";
import { noteFaults, noteUnpromotedFirst } from "../notices/input-faults.ts";
import type { Page } from "../page.ts";
import { sampleBefore, sampleFrom } from "./input.ts";
import { holdLimit, nextSlice } from "./slices.ts";
import { leadMsOf } from "./steps.ts";

/**
 * The target's windows in a range, once for each selection of the times that count.
 * Of a long history, only the windows that rows with the `wanted` starts can read are kept.
 */
export async function rollUp(
  page: Page,
  binding: Binding,
  input: Target,
  range: Range,
  selections: readonly Range[][],
  wanted: Float64Array,
): Promise<Windows[]> {
  let sofar = selections.map(() => NO_WINDOWS);
  for (let { from } = range; ; ) {
    const slice = await nextSlice(page, binding, input, { from, to: range.to });
    const folded = () => {
      const fold = slice.open();
      return sofar.map((windows, i) => fold(windows, selections[i] ?? []));
    };
    if (slice.to === range.to) return folded();
    sofar = scratch(() =>
      folded().map((windows) => mapWindows(thinWindows(windows, wanted), (column) => column.slice())),
    );
    from = slice.to;
  }
}

/** Windows before a boundary, rolled up whole, that end with the latest one that has a value. None if none can fill. */
export async function windowsBefore(page: Page, binding: Binding, input: Target, boundary: number): Promise<Windows> {
  const { variable, windows } = binding;
  const { grid } = input;
  const clock = variable.agesByClock ? page.upTo : Infinity;
  // The window of the previous sample nearly always has a value. If a filter or a glitch says not, look ever further.
  for (let until = boundary, spanMs = 0; ; spanMs = 4 * spanMs + windows.meanLengthMs) {
    const before = readsHolds(variable) ? until : grid.startOf(until) + leadMsOf(input);
    const sample = await sampleBefore(input, before, page.pool, ({ times, unpromoted }) => {
      const passedOver = unpromoted.subarray(-1).map((time) => grid.endOf(time) - 1 - leadMsOf(input));
      noteFaults(binding, input, "unpromoted", passedOver);
      return times.length - 1;
    });
    if (!sample) return NO_WINDOWS;
    const maxAgeMs = variable.maxAgeMs ?? Infinity;
    const spreadMs = variable.spread === "steps" && sample.time < input.reader.head.last ? maxAgeMs : 0;
    if (grid.endOf(sample.time) + spreadMs + maxAgeMs < Math.min(boundary, clock)) return NO_WINDOWS;
    const end = holdsToReach(variable)
      ? holdLimit(page, input, sample.time) + 1
      : grid.endOf(sample.time) - leadMsOf(input) + spreadMs;
    const to = Math.min(end, until);
    const range = widen(windows, { from: Math.max(to - 1 - spanMs, input.reader.head.first - 1), to });
    const [found = NO_WINDOWS] = await rollUp(page, binding, input, range, [[ALL_TIME]], NO_CELLS);
    if (found.starts.length > 0) return found;
    until = range.from;
  }
}

/** A point's first value, as a window that everything follows. */
export async function firstValueOf(page: Page, input: Target): Promise<Windows> {
  const sample = await sampleFrom(input, -Infinity, page.pool);
  if ((sample?.time ?? Infinity) > input.reader.head.first) noteUnpromotedFirst(input);
  if (!sample) return NO_WINDOWS;
  const starts = inCore([-Infinity]);
  return { starts, values: inCore([sample.value]), extras: starts, lasts: starts };
}
