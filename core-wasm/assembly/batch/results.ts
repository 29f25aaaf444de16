// Turns the evaluated rows of many streams into edits, and records in their heads what came of them.
import { cellsFrom, fillCells, get, indexAt, set, setIndex } from "../cells";
import { FormulaFit, formulaKeepFitting } from "../formula-fit";
import { headAt } from "../heads";
import { planAt, Stage } from "./plans";

const COUNTS = memory.data(3 * 8, 16);

/**
 * Copies the rows that the column can store, and sets apart the streams with a faulty one. `streams` and `offsets` are
 * changed to those of the edits, and `cleared` gets the range that each replaces. Gives the count of edits.
 * If `outTimes` is `times`, all rows are known to fit and no stream has been set apart, so nothing is copied.
 */
export function fitStreams(
  plans: usize,
  streams: usize,
  offsets: usize,
  count: i32,
  times: usize,
  values: usize,
  fit: FormulaFit,
  least: f64,
  greatest: f64,
  outTimes: usize,
  outValues: usize,
  cleared: usize,
): i32 {
  let edits = 0;
  let kept = 0;
  for (let i = 0, first = 0, end = 0; i < count; i++, first = end) {
    end = indexAt(offsets, i + 1);
    const stream = indexAt(streams, i);
    const plan = planAt(plans, stream);
    if (plan.stage !== Stage.Planned) continue;
    if (outTimes === times) {
      set(COUNTS, 0, end - first);
      fillCells(COUNTS, 1, 3, 0);
    } else {
      const ownTimes = cellsFrom(times, first);
      const ownValues = cellsFrom(values, first);
      const keptTimes = cellsFrom(outTimes, kept);
      const keptValues = cellsFrom(outValues, kept);
      formulaKeepFitting(fit, ownTimes, ownValues, end - first, least, greatest, keptTimes, keptValues, COUNTS);
    }
    if (get(COUNTS, 1) + get(COUNTS, 2) > 0) plan.stage = Stage.Apart;
    else if (!(plan.from < plan.to)) plan.stage = Stage.Derived;
    else {
      plan.rows = get(COUNTS, 0);
      kept += <i32>plan.rows;
      set(cleared, 2 * edits, plan.from);
      set(cleared, 2 * edits + 1, plan.to);
      setIndex(streams, edits++, stream);
      setIndex(offsets, edits, kept);
    }
  }
  return edits;
}

/** Takes the ranges that the edits changed. A stream whose range is NaN stays planned. */
export function takeEdits(plans: usize, streams: usize, count: i32, changed: usize): void {
  for (let i = 0; i < count; i++) {
    const from = get(changed, 2 * i);
    if (F64.isNaN(from)) continue;
    const plan = planAt(plans, indexAt(streams, i));
    plan.stage = Stage.Derived;
    if (!(from < get(changed, 2 * i + 1))) continue;
    plan.changedFrom = from;
    plan.changedTo = get(changed, 2 * i + 1);
  }
}

/**
 * Puts the bounds of the derived streams into their heads. `changes` has six columns of `count` cells, for those that
 * their dependents must hear of: component, from, to, ticket, moved from and moved to. `updated` and `ranges`
 * get those that subscribers must. `counts` gets how many there are of each.
 */
export function recordResults(
  plans: usize,
  heads: usize,
  count: i32,
  now: f64,
  runMs: f64,
  changes: usize,
  updated: usize,
  ranges: usize,
  counts: usize,
): void {
  let changeCount = 0;
  let updateCount = 0;
  for (let stream = 0; stream < count; stream++) {
    const plan = planAt(plans, stream);
    if (plan.stage !== Stage.Derived) continue;
    const head = headAt(heads, stream);
    const hasChanged = plan.changedFrom < plan.changedTo;
    if (hasChanged || head.waiting !== plan.waiting) {
      set(ranges, 2 * updateCount, plan.changedFrom);
      set(ranges, 2 * updateCount + 1, plan.changedTo);
      setIndex(updated, updateCount++, stream);
    }
    head.rowsFrom = plan.rowsFrom;
    head.rowsTo = plan.rowsTo;
    head.reach = plan.reach;
    head.waiting = plan.waiting;
    head.ranAt = now;
    head.runMs = runMs;
    head.runRows = plan.rows;
    head.isChanged = 1;

    // The times at which a link to the stream makes its new start or reach matter.
    let movedFrom = Infinity;
    let movedTo = -Infinity;
    if (head.first !== plan.oldFirst) {
      movedFrom = min(head.first, plan.oldFirst);
      movedTo = max(head.first, plan.oldFirst) + 1;
    }
    const last = max(head.last, head.reach);
    if (last !== plan.oldLast) {
      movedFrom = min(movedFrom, floor(min(last, plan.oldLast)));
      movedTo = Infinity;
    }
    if (!hasChanged && !(movedFrom < movedTo)) continue;
    const change = cellsFrom(changes, changeCount++);
    set(change, 0, head.component);
    set(change, count, plan.changedFrom);
    set(change, 2 * count, plan.changedTo);
    set(change, 3 * count, plan.ticket);
    set(change, 4 * count, movedFrom);
    set(change, 5 * count, movedTo);
  }
  setIndex(counts, 0, changeCount);
  setIndex(counts, 1, updateCount);
}
