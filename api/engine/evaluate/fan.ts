// Combines the values of a variable's targets, one target at a time, so that any number of them fit in a step.
import { scratch, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { filledColumn, samplesWithin } from "../../../core-wasm/samples.ts";
import { addRows, addSparse, newSums, type RowSums, sumsOf, totalsOf } from "../../../core-wasm/sums.ts";
import { type Combination, combineInto, combineSparseInto, poolInto } from "../../../core-wasm/windows.ts";
import type { Variable } from "../../language/definitions.ts";
import { extent, normalize, subtract } from "../../time/ranges.ts";
import { breathe } from "../model/pacing.ts";
import { isCount } from "../model/traits.ts";
import type { Binding } from "./bindings.ts";
import { ROLLUPS } from "./inputs/rollups.ts";
import { hasFaults, markRows, takeFaults } from "./notices/input-faults.ts";
import type { Page, RowRange, TargetValues, View } from "./page.ts";
import { cellsOf, type RowWindows } from "./row-windows.ts";
import { readTarget } from "./target-values.ts";

/** Takes the targets in turn. A former member is linked at some time in a row's split window, but not at the row. */
interface Combiner {
  add(values: TargetValues, rows: RowRange, role: "member" | "former"): void;
  finish(): Float64Array;
}

function memberCounts({ targets }: Binding, rowWindows: RowWindows): Float64Array {
  const counts = filledColumn(rowWindows.starts.length, 0);
  for (const { spans } of targets) {
    for (const rows of rowWindows.rowsDuring(spans))
      combineInto(cellsOf(counts, rows), "count", cellsOf(rowWindows.starts, rows));
  }
  return counts;
}

const FOLDS_OF_FANS = { NONE: "fill", SUM: "sum", AVG: "sum", MIN: "min", MAX: "max" } as const;

/** With fewer values than one for so many rows, finding each one's row beats visiting every row. */
const ROWS_PER_SPARSE_VALUE = 16;

/** Folds a target's values in some rows into the cells of all rows. */
interface Folding {
  addTo(sums: RowSums): void;
  combineWith(totals: Float64Array, how: Combination): void;
}

function foldingOf(target: TargetValues, rowWindows: RowWindows, rows: RowRange, role: "member" | "former"): Folding {
  const wanted = cellsOf(rowWindows.starts, rows);
  const few =
    target.only && samplesWithin(target.only, { from: wanted[0] as number, to: (wanted.at(-1) as number) + 1 });
  if (few && few.times.length * ROWS_PER_SPARSE_VALUE < wanted.length) {
    return {
      addTo: (sums) => addSparse(sumsOf(sums, rows), wanted, few),
      combineWith: (totals, how) => combineSparseInto(cellsOf(totals, rows), how, wanted, few),
    };
  }
  const values = role === "member" ? target.asMember(rows) : target.own(rows);
  return {
    addTo: (sums) => addRows(sumsOf(sums, rows), values, "skipped"),
    // Only a variable with no FAN fills, and there a row that has a second member is a gap anyway.
    combineWith: (totals, how) =>
      how === "fill" ? totals.set(values, rows.from) : combineInto(cellsOf(totals, rows), how, values),
  };
}

export const takesFormer = ({ fan, amount }: Variable): boolean => fan in FOLDS_OF_FANS && (fan !== "SUM" || amount);

function fanCombiner(binding: Binding, rowWindows: RowWindows): Combiner {
  const { fan, requireAll } = binding.variable;
  const { length } = rowWindows.starts;
  const fold = fan in FOLDS_OF_FANS ? FOLDS_OF_FANS[fan as keyof typeof FOLDS_OF_FANS] : null;
  const sums = fold === "sum" ? newSums(length) : null;
  const others = filledColumn(sums ? 0 : length, NaN);
  const added = fan === "AVG" ? filledColumn(length, 0) : null;
  const membersWithValue = requireAll || !fold ? filledColumn(length, 0) : null;
  return {
    add(target, rows, role) {
      if (role === "former" && !takesFormer(binding.variable)) return;
      const { addTo, combineWith } = foldingOf(target, rowWindows, rows, role);
      if (sums) addTo(sums);
      else if (fold && fold !== "sum") combineWith(others, fold);
      if (added) combineWith(added, "count");
      if (membersWithValue && role === "member") combineWith(membersWithValue, "count");
    },
    finish() {
      const totals = sums ? totalsOf(sums) : others;
      if (added) combineInto(totals, "divide", added);
      if (!membersWithValue) return totals;
      const result = fold ? totals : membersWithValue;
      if (!requireAll) return result;
      return combineInto(result, "mask", combineInto(memberCounts(binding, rowWindows), "subtract", membersWithValue));
    },
  };
}

/** Without a `FAN`, the function runs once over the linked samples of every target. */
function poolCombiner({ variable }: Binding, { starts: { length } }: RowWindows): Combiner {
  const { fold, finish } = ROLLUPS[variable.function];
  const pooled = { values: filledColumn(length, NaN), extras: filledColumn(length, NaN) };
  const filled = filledColumn(length, NaN);
  return {
    add(target, rows, role) {
      const into = { values: cellsOf(pooled.values, rows), extras: cellsOf(pooled.extras, rows) };
      if (isCount(variable)) combineInto(into.extras, "add", target.own(rows));
      else poolInto(into, fold, target.partials(rows));
      if (role === "member" && target.filling) combineInto(cellsOf(filled, rows), "fill", target.filling(rows));
    },
    finish: () => combineInto(finish(pooled, variable), "fill", filled),
  };
}

/** The variable's value in each row. The column may be shared, so it must not be changed. */
export async function combineTargets(
  page: Page,
  binding: Binding,
  rowWindows: RowWindows,
  view: View,
): Promise<Float64Array> {
  const { variable, targets } = binding;
  if (variable.fan === "CARDINALITYCOUNT") return memberCounts(binding, rowWindows);

  const split = view === "split";
  const [only] = targets;
  if (
    only &&
    targets.length === 1 &&
    variable.fan === "NONE" &&
    only.spans[0]?.from === -Infinity &&
    only.spans[0].to === Infinity
  ) {
    const all = { from: 0, to: rowWindows.starts.length };
    const values = await readTarget(page, binding, only, rowWindows, all, split ? "whole" : view);
    page.observer?.target?.(binding, only, values, view, "member");
    if (hasFaults(only)) scratch(() => markRows(binding, takeFaults(only), values.whole, rowWindows, all, "member"));
    return values.asMember(all);
  }

  const combiner =
    split && variable.fan === "NONE" ? poolCombiner(binding, rowWindows) : fanCombiner(binding, rowWindows);
  for (const target of targets) {
    const asMember = rowWindows.rowsDuring(target.spans);
    const asFormer = split ? subtract(rowWindows.rowsOverlapping(target.spans), asMember) : [];
    if (asMember.length + asFormer.length === 0) continue;
    await breathe();
    await scratchAcrossAwaits(async () => {
      const values = await readTarget(
        page,
        binding,
        target,
        rowWindows,
        extent(split ? normalize([...asMember, ...asFormer]) : asMember),
        view,
      );
      page.observer?.target?.(binding, target, values, view, asMember.length > 0 ? "member" : "former");
      const faults = takeFaults(target);
      const add = (rows: RowRange, role: "member" | "former") => {
        combiner.add(values, rows, role);
        if (faults.length > 0) markRows(binding, faults, values.whole, rowWindows, rows, role);
      };
      for (const rows of asMember) scratch(() => add(rows, "member"));
      for (const rows of asFormer) scratch(() => add(rows, "former"));
    });
  }
  return combiner.finish();
}
