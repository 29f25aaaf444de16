// What a stream's chunks add to a window that is still growing, so that an hour does not read its whole month.
// An entry counts only while the head shows its stamp. A sum is kept unrounded, so going on from it changes no bit.
import { copyCells, get, set } from "../cells";
import { endOf, meanLengthOf } from "../grid";
import { Head } from "../heads";
import { SUM_CELLS } from "../sums";
import { gridOf, headOf, Variable } from "./variables";
import { Windows } from "./windows";

@unmanaged
class KeptFold {
  stamp: f64 = 0;
  /** The samples whose last millisecond lies in this range were folded. */
  from: f64 = 0;
  to: f64 = 0;
  /** Tells apart the folds, the types, the grids, and whether `extra` is a sample's start or its last millisecond. */
  kind: f64 = 0;
  /** -Infinity if there was no sample. */
  last: f64 = 0;
  value: f64 = 0;
  extra: f64 = 0;
  // The cells of the sum follow.
}

const ENTRY_BYTES = offsetof<KeptFold>() + SUM_CELLS * 8;

/** The host's memory for the entries, and their count less one, which is a mask. */
@unmanaged
export class KeptFolds {
  entries: usize = 0;
  mask: u32 = 0;
}

function kindOf(variable: Variable, target: i32): f64 {
  return (
    meanLengthOf(gridOf(variable, target)) * 256 + <f64>(variable.tag * 16 + variable.fold * 2 + variable.givesTime)
  );
}

/**
 * Neighbouring components have neighbouring entries, so a small fleet touches little memory. A target has two for each
 * variable: a window that a move has split is read by the old customer and the new one, or split and whole if it fills.
 */
function entryOf(kept: KeptFolds, variable: Variable, head: Head, way: u32): KeptFold {
  const slot = 2 * (<u32>(<i64>head.component) + <u32>variable.serial * 200261) + way;
  return changetype<KeptFold>(kept.entries + <usize>(slot & kept.mask) * ENTRY_BYTES);
}

/** The address of the entry, or 0. */
export function findFold(kept: KeptFolds, variable: Variable, target: i32, from: f64, to: f64): usize {
  const head = headOf(variable, target);
  for (let way: u32 = 0; way < 2; way++) {
    const entry = entryOf(kept, variable, head, way);
    const isSame = entry.stamp === head.stamp && entry.from === from && entry.to === to;
    if (isSame && entry.kind === kindOf(variable, target)) return changetype<usize>(entry);
  }
  return 0;
}

/** Adds the entry's window, if it has a sample, as the last of `windows`. */
export function resumeFold(address: usize, start: f64, windows: Windows, sum: usize): void {
  const entry = changetype<KeptFold>(address);
  if (entry.last === -Infinity) return;
  set(windows.starts, windows.count, start);
  set(windows.values, windows.count, entry.value);
  set(windows.extras, windows.count, entry.extra);
  set(windows.lasts, windows.count++, entry.last);
  copyCells(sum, 0, address + offsetof<KeptFold>(), 0, SUM_CELLS);
}

/** `windows` has at most one. `sum` is its sum under way, or 0 for another fold. */
export function keepFold(
  kept: KeptFolds,
  variable: Variable,
  target: i32,
  from: f64,
  to: f64,
  windows: Windows,
  sum: usize,
): void {
  const head = headOf(variable, target);
  const first = entryOf(kept, variable, head, 0);
  // Only this fold's forerunner, from older chunks, is of no more use. One row may need two folds that begin together.
  if (first.stamp === head.stamp || first.from !== from || first.kind !== kindOf(variable, target)) {
    memory.copy(changetype<usize>(entryOf(kept, variable, head, 1)), changetype<usize>(first), ENTRY_BYTES);
  }
  first.stamp = head.stamp;
  first.from = from;
  first.to = to;
  first.kind = kindOf(variable, target);
  // The host gives an interval's start where its own variable has no `MAX_AGE`, but the entry may serve one that has.
  first.last = windows.count > 0 ? endOf(gridOf(variable, target), get(windows.lasts, 0)) - 1 : -Infinity;
  first.value = get(windows.values, 0);
  first.extra = get(windows.extras, 0);
  if (sum) copyCells(changetype<usize>(first) + offsetof<KeptFold>(), 0, sum, 0, SUM_CELLS);
}
