// A variable's value in each of a page's rows.
import { startsOf } from "../../../core-wasm/grid.ts";
import { concatenate, filledColumn } from "../../../core-wasm/samples.ts";
import { combineInto } from "../../../core-wasm/windows.ts";
import { normalize, type Range } from "../../time/ranges.ts";
import { countsMembers } from "../model/traits.ts";
import type { Binding } from "./bindings.ts";
import { combineTargets } from "./fan.ts";
import { type Page, readsEndedWindows } from "./page.ts";
import type { RowWindows } from "./row-windows.ts";

/** When a variable with no `FAN` has several members. */
export function crowdedTimes({ variable, targets }: Binding): Range[] {
  if (variable.fan !== "NONE" || targets.length < 2) return [];
  if (variable.path.every(({ kind }) => kind === "forward")) return [];
  const crowded: Range[] = [];
  let linkedUntil = -Infinity;
  const all: Range[] = [];
  for (const { spans } of targets) for (const span of spans) all.push(span);
  for (const { from, to } of all.sort((a, b) => a.from - b.from || 0)) {
    if (from < linkedUntil) crowded.push({ from, to: Math.min(to, linkedUntil) });
    linkedUntil = Math.max(linkedUntil, to);
  }
  return normalize(crowded);
}

/** Before its `DEFAULT`, and before an `OFFSET` that counts values. The column may be shared, so it must not be changed. */
export async function variableValues(
  page: Page,
  binding: Binding,
  rowWindows: RowWindows,
  times: Float64Array,
): Promise<Float64Array> {
  const { variable, windows } = binding;
  const values = await combineTargets(page, binding, rowWindows, variable.splits ? "split" : "whole");
  if (!readsEndedWindows(page, binding) || variable.fan === "CARDINALITYCOUNT") return values;
  const fillsAsItIs = !variable.splits && !rowWindows.lasts && !rowWindows.filteredOut;
  if (variable.fillForward && (fillsAsItIs || variable.lag > 0)) return values;

  // A regular row between the ends of windows sees only what fills into it, which is whole windows.
  const sinceEnd = combineInto(startsOf(times, windows), "subtract", times);
  const atEnds = combineInto(concatenate([values]), "mask", sinceEnd);
  const between = variable.fillForward
    ? await combineTargets(page, binding, rowWindows, "filling")
    : filledColumn(times.length, countsMembers(variable) && variable.lag === 0 ? 0 : NaN);
  return combineInto(atEnds, "fill", combineInto(concatenate([between]), "unmask", sinceEnd));
}
