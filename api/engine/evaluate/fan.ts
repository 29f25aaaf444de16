// Combines the values of a variable's targets, on one stream or on many. The core does, and asks for what it lacks.
import { Fan, type Need, type Totals, type View } from "../../../core-wasm/batch/fans.ts";
import { variableInCore } from "../../../core-wasm/batch/variables.ts";
import { indexesInCore, scratch, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { filledColumn, timesWithin } from "../../../core-wasm/samples.ts";
import { newSums, totalsOf } from "../../../core-wasm/sums.ts";
import { combineInto, type Windows } from "../../../core-wasm/windows.ts";
import type { Variable } from "../../language/definitions.ts";
import { subtract } from "../../time/ranges.ts";
import { breathe } from "../model/pacing.ts";
import { countsMembers } from "../model/traits.ts";
import type { BatchBinding, Binding, Target } from "./bindings.ts";
import { NO_ROLE, readingOf, targetsInCore } from "./in-core.ts";
import { resultsOf } from "./inputs/rollups.ts";
import { foldOfTarget, rollUpTarget } from "./inputs/target.ts";
import { hasFaults, markRows, takeFaults } from "./notices/input-faults.ts";
import type { Page } from "./page.ts";
import type { RowWindows } from "./row-windows.ts";

/** A former member is linked at some time in a row's split window, but not at the row. */
export const takesFormer = (variable: Variable): boolean =>
  !countsMembers(variable) && (variable.fan !== "SUM" || variable.amount);

function newTotals(variable: Variable, view: View, length: number): Totals {
  const { fan, requireAll, path } = variable;
  const [zeros, gaps] = [() => filledColumn(length, 0), () => filledColumn(length, NaN)];
  if (fan === "CARDINALITYCOUNT") return { members: zeros() };
  // Without a FAN, the function runs once over the linked samples of every target.
  if (fan === "NONE" && view === "split" && path.length > 0) {
    return { values: gaps(), pooled: { values: gaps(), extras: gaps() } };
  }
  const totals: Totals = {};
  if (fan === "SUM" || fan === "AVG") totals.sums = newSums(length);
  else if (!countsMembers(variable)) totals.values = gaps();
  if (fan === "MIN" || fan === "MAX") totals.keeps = fan === "MIN" ? "min" : "max";
  if (fan === "AVG") totals.added = zeros();
  if (requireAll) totals.members = zeros();
  if (requireAll || countsMembers(variable)) totals.membersWithValue = zeros();
  return totals;
}

function finish({ members, membersWithValue, added, sums, values, pooled }: Totals, variable: Variable): Float64Array {
  if (pooled && values) return combineInto(resultsOf(pooled, variable), "fill", values);
  const result = (sums ? totalsOf(sums) : (values ?? membersWithValue ?? members)) as Float64Array;
  if (added) combineInto(result, "divide", added);
  if (!members || !membersWithValue) return result;
  return combineInto(result, "mask", combineInto(members, "subtract", membersWithValue));
}

function batchOfOne({ variable, windows, targets }: Binding, rows: number): Omit<BatchBinding, "setApart"> {
  return {
    pointer: variableInCore(readingOf(variable), NO_ROLE, windows, targetsInCore(targets, "tails")),
    streams: indexesInCore([0]),
    offsets: indexesInCore([0, rows]),
    targetAt: (target) => targets[target] as Target,
  };
}

/** Marks the rows of one stream that read the faulty samples which were found in a target. */
function markFaults(binding: Binding, target: Target, whole: Windows, rowWindows: RowWindows, view: View): void {
  const faults = takeFaults(target);
  const asMember = rowWindows.rowsDuring(target.spans);
  const asFormer = view === "split" ? subtract(rowWindows.rowsOverlapping(target.spans), asMember) : [];
  for (const rows of asMember) scratch(() => markRows(binding, faults, whole, rowWindows, rows, "member"));
  for (const rows of asFormer) scratch(() => markRows(binding, faults, whole, rowWindows, rows, "former"));
}

/** The variable's value in each row. */
export async function combineTargets(page: Page, binding: Binding, rowWindows: RowWindows, view: View) {
  const { variable, batch } = binding;
  const { starts } = rowWindows;
  const { pointer, streams, offsets, targetAt } = batch ?? batchOfOne(binding, starts.length);
  const observe = page.observer?.target;
  const totals = newTotals(variable, view, starts.length);
  const reader = observe ? "host" : batch ? "coreWithKeptFolds" : "core";
  const readBy = variable.fan === "CARDINALITYCOUNT" ? "nobody" : reader;
  const fan = new Fan(pointer, { streams, offsets }, rowWindows, totals, {
    view,
    takesFormer: takesFormer(variable),
    readBy,
  });

  /** A fault needs a notice, which only a stream by itself can get. */
  function isSetApart(need: Need, target: Target): boolean {
    if (!batch || takeFaults(target).length === 0) return false;
    batch.setApart(streams[need.position] as number);
    fan.skip(need);
    return true;
  }

  async function answer(need: Need): Promise<void> {
    const target = targetAt(need.target);
    if (need.wants === "fold") {
      const folded = await foldOfTarget(page, binding, target, need);
      if (!isSetApart(need, target)) fan.keep(need, folded);
      return;
    }
    const wanted = timesWithin(starts.subarray(offsets[need.position], offsets[need.position + 1]), need);
    const rolledUp = await rollUpTarget(page, binding, target, wanted, view === "split");
    if (isSetApart(need, target)) return;
    if (hasFaults(target)) markFaults(binding, target, rolledUp.whole, rowWindows, view);
    if (observe) {
      const role = rowWindows.rowsDuring(target.spans).length > 0 ? "member" : "former";
      observe(binding, target, { ...fan.valuesOf(rolledUp), whole: rolledUp.whole }, view, role);
    }
    fan.add(rolledUp);
  }

  for (let need = fan.advance(); need; need = fan.advance()) {
    const asked = need;
    await breathe();
    await scratchAcrossAwaits(() => answer(asked));
  }
  return finish(totals, variable);
}
