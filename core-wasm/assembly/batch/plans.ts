// Decides which rows of each stream of a batch are derived now. Streams that may need more than values, such as a
// notice, an error or several pages, are set apart for the host to take one at a time.
import { cellsFrom, copyCells, get, indexAt, set, setIndex } from "../cells";
import { ceilTo, isInstants, listBoundaries, meanLengthOf, startOf } from "../grid";
import { Head, headAt } from "../heads";
import { ALL_TIME, firstEndingAfter, fromAt, overlapsAny, toAt } from "../ranges";
import { sortDistinct } from "../samples";
import { Bounds, findBounds } from "./bounds";
import { KeptFolds } from "./kept-folds";
import { endOfChunks, findChunks, openTail, Read, TAIL_TIMES, tailCount, tailFrom } from "./tails";
import {
  Derivation,
  firstTarget,
  gridOf,
  headOf,
  InputReach,
  spanCountOf,
  spansOf,
  Variable,
  variableAt,
} from "./variables";

export enum Stage {
  Planned,
  Apart,
  Derived,
}

/** It begins as `Bounds` do. core-wasm/batch/plans.ts has the same fields. */
@unmanaged
export class Plan {
  rowsFrom: f64 = 0;
  rowsTo: f64 = 0;
  reach: f64 = 0;
  clockedFrom: f64 = 0;
  clockedTo: f64 = 0;
  waiting: f64 = 0;
  /** The stored rows in this range are replaced. */
  from: f64 = 0;
  to: f64 = 0;
  ticket: f64 = 0;
  /** The stream's first time, and its last time or reach, before it was derived. */
  oldFirst: f64 = 0;
  oldLast: f64 = 0;
  /** How many rows got a value, and when stored samples differ. */
  rows: f64 = 0;
  changedFrom: f64 = 0;
  changedTo: f64 = 0;
  /** 1 if it has many rows, of which some are surely gaps. The host then finds those that have a sample. */
  isSparse: f64 = 0;
  stage: f64 = 0;
}

export function planAt(plans: usize, stream: i32): Plan {
  return changetype<Plan>(plans + <usize>stream * offsetof<Plan>());
}

/** Deriving this many rows between two stale ranges costs less than taking them apart. */
const ROWS_BETWEEN: f64 = 256;
/** So few rows are not worth looking for gaps to skip. */
const FEW_ROWS: f64 = 512;

function rowsFrom(plan: Plan): f64 {
  return max(plan.from, plan.rowsFrom);
}

function rowsTo(plan: Plan): f64 {
  return min(plan.to, plan.rowsTo);
}

/** False if the range lies far from what is stale so far. */
function addStale(plan: Plan, from: f64, to: f64, gapMs: f64): bool {
  if (!(from < to)) return true;
  const isNear = !(plan.from < plan.to) || (from <= plan.to + gapMs && plan.from <= to + gapMs);
  plan.from = min(plan.from, from);
  plan.to = max(plan.to, to);
  return isNear;
}

/** Adds the rows that the new bounds add or drop. */
function addMovedRows(plan: Plan, head: Head, gapMs: f64): bool {
  if (!(head.rowsFrom < head.rowsTo)) return addStale(plan, plan.rowsFrom, plan.rowsTo, gapMs);
  if (!(plan.rowsFrom < plan.rowsTo)) return addStale(plan, head.rowsFrom, head.rowsTo, gapMs);
  return (
    addStale(plan, min(head.rowsTo, plan.rowsTo), max(head.rowsTo, plan.rowsTo), gapMs) &&
    addStale(plan, min(head.rowsFrom, plan.rowsFrom), max(head.rowsFrom, plan.rowsFrom), gapMs)
  );
}

/** Whether a target that has begun is linked at every time in a range. Targets of one variable that overlap do not add up. */
function isCovered(variable: Variable, stream: i32, from: f64, to: f64): bool {
  const end = firstTarget(variable, stream + 1);
  for (let before = -Infinity, tries = 0; from < to; tries++) {
    if (from === before || tries === 16) return false;
    before = from;
    for (let target = firstTarget(variable, stream); target < end && from < to; target++) {
      const spans = spansOf(variable, target);
      const count = spanCountOf(variable, target);
      const span = firstEndingAfter(spans, count, from);
      if (span === count || fromAt(spans, span) > from) continue;
      const head = headOf(variable, target);
      if (head.first <= from || (variable.readsPoint && head.count > 0)) from = toAt(spans, span);
    }
  }
  return true;
}

/** Whether a value may change inside a window of the range, or a link inside a row. */
function mayChangeInside(variable: Variable, target: i32, grid: usize, from: f64, to: f64): bool {
  const spans = spansOf(variable, target);
  const count = spanCountOf(variable, target);
  let span = firstEndingAfter(spans, count, from);
  if (span === count || fromAt(spans, span) >= to) return false;
  for (; variable.mindsMoves && span < count && toAt(spans, span) < to; span++) {
    if (startOf(grid, toAt(spans, span)) !== toAt(spans, span)) return true;
  }
  const head = headOf(variable, target);
  if (head.count < 2 || head.last <= from) return false;
  if (from < endOfChunks(variable, target) || variable.tag < 0 || !openTail(variable, target)) return true;
  for (let i = max(tailFrom(from), head.first === head.tailFrom ? 1 : 0); i < tailCount; i++) {
    const time = get(TAIL_TIMES, i);
    if (time < to && startOf(variable.windows, time) !== time) return true;
  }
  return false;
}

/** The start of the first window that rows from a time on read. */
function firstWindow(derivation: Derivation, variable: Variable, from: f64): f64 {
  const windows = variable.windows;
  let start = startOf(windows, from);
  const readsEnded = isInstants(derivation.grid) && !isInstants(windows);
  for (let back = variable.lag + (readsEnded ? 1 : 0); back > 0; back--) start = startOf(windows, start - 1);
  return start;
}

/** Whether the variable may give the stream an error, or a notice in the rows of a range. */
function needsWords(derivation: Derivation, variable: Variable, stream: i32, from: f64, to: f64): bool {
  const first = firstTarget(variable, stream);
  const end = firstTarget(variable, stream + 1);
  if (variable.mayBeCrowded && end - first > 1) return true;
  if (variable.inputReach !== InputReach.Samples) {
    for (let target = first; target < end; target++) if (headOf(variable, target).hasNotes) return true;
  }
  if (!(from < to)) return false;
  if (variable.mayBeMissed && !isCovered(variable, stream, from, to)) return true;
  if (!variable.mindsChanges) return false;
  const start = firstWindow(derivation, variable, from);
  const stop = ceilTo(variable.windows, to);
  for (let target = first; target < end; target++) {
    if (mayChangeInside(variable, target, derivation.grid, start, stop)) return true;
  }
  return false;
}

/** About how many rows of a range hold a sample of the variable that has fewest. */
function sampledRows(derivation: Derivation, stream: i32, from: f64, to: f64): f64 {
  let fewest = Infinity;
  for (let i = 0; i < derivation.variableCount; i++) {
    const variable = variableAt(derivation, i);
    if (!variable.makesRows || variable.fills) continue;
    let samples: f64 = 0;
    for (let target = firstTarget(variable, stream), end = firstTarget(variable, stream + 1); target < end; target++) {
      const head = headOf(variable, target);
      const heldMs = min(to, head.last + 1) - max(from, head.first);
      if (heldMs > 0) samples += (head.count * heldMs) / (head.last + 1 - head.first);
    }
    fewest = min(fewest, samples * max(1, meanLengthOf(variable.windows) / meanLengthOf(derivation.grid)));
  }
  return fewest === Infinity ? 0 : fewest;
}

function isPlain(derivation: Derivation, stream: i32, plan: Plan, mostRows: f64): bool {
  const grid = derivation.grid;
  const from = ceilTo(grid, rowsFrom(plan));
  const to = ceilTo(grid, rowsTo(plan));
  if (from < to && !isInstants(grid)) {
    const rows = (to - from) / meanLengthOf(grid);
    if (derivation.skipsGaps && rows > FEW_ROWS && rows > sampledRows(derivation, stream, from, to)) plan.isSparse = 1;
    else if (rows > mostRows) return false;
  }
  for (let i = 0; i < derivation.variableCount; i++) {
    if (needsWords(derivation, variableAt(derivation, i), stream, from, to)) return false;
  }
  return true;
}

function gapMsOf(head: Head): f64 {
  return head.count > 1 ? (ROWS_BETWEEN * (head.last - head.first)) / head.count : 0;
}

/**
 * Begins a plan for each head from the stale entries. `positions` has each entry's stream. `order` gets the streams in
 * the order of their first entries.
 */
export function startPlans(
  heads: usize,
  count: i32,
  positions: usize,
  froms: usize,
  tos: usize,
  tickets: usize,
  entryCount: i32,
  plans: usize,
  order: usize,
): void {
  for (let stream = 0; stream < count; stream++) {
    const head = headAt(heads, stream);
    const plan = planAt(plans, stream);
    plan.from = plan.ticket = plan.changedFrom = Infinity;
    plan.to = plan.changedTo = -Infinity;
    plan.oldFirst = head.first;
    plan.oldLast = max(head.last, head.reach);
    plan.rows = plan.isSparse = 0;
    plan.stage = head.hasNotes || head.clockedFrom < head.clockedTo ? Stage.Apart : Stage.Planned;
  }
  for (let i = 0, seen = 0; i < entryCount; i++) {
    const stream = indexAt(positions, i);
    const plan = planAt(plans, stream);
    if (plan.ticket === Infinity) setIndex(order, seen++, stream);
    plan.ticket = min(plan.ticket, get(tickets, i));
    if (!addStale(plan, get(froms, i), get(tos, i), gapMsOf(headAt(heads, stream)))) plan.stage = Stage.Apart;
  }
}

/** Finds the bounds of some streams, and adds the rows that they move to what is stale. */
export function planStreams(
  derivation: Derivation,
  heads: usize,
  plans: usize,
  streams: usize,
  count: i32,
  mostRows: f64,
): void {
  for (let i = 0; i < count; i++) {
    const stream = indexAt(streams, i);
    const head = headAt(heads, stream);
    const plan = planAt(plans, stream);
    if (plan.stage !== Stage.Planned) continue;
    findBounds(derivation, stream, changetype<Bounds>(plan));
    if (!addMovedRows(plan, head, gapMsOf(head)) || !isPlain(derivation, stream, plan, mostRows))
      plan.stage = Stage.Apart;
  }
}

/** Lists the targets whose chunks the planned streams will likely read: each with the range. Gives their count. */
export function findUnread(
  derivation: Derivation,
  variable: Variable,
  kept: KeptFolds,
  plans: usize,
  streams: usize,
  count: i32,
  out: usize,
): i32 {
  let found = 0;
  for (let i = 0; i < count; i++) {
    const stream = indexAt(streams, i);
    const plan = planAt(plans, stream);
    if (plan.stage !== Stage.Planned || !(rowsFrom(plan) < rowsTo(plan))) continue;
    const from = firstWindow(derivation, variable, rowsFrom(plan));
    const to = ceilTo(variable.windows, ceilTo(derivation.grid, rowsTo(plan)));
    for (let target = firstTarget(variable, stream), end = firstTarget(variable, stream + 1); target < end; target++) {
      const spans = spansOf(variable, target);
      const spanCount = spanCountOf(variable, target);
      if (!overlapsAny(spans, spanCount, from, to) || endOfChunks(variable, target) === -Infinity) continue;
      const isSplit = variable.splits && !variable.fills;
      const read = findChunks(kept, variable, target, isSplit ? spans : ALL_TIME, isSplit ? spanCount : 1, from, to);
      const fillsFromChunks = variable.fills && from < headOf(variable, target).tailFrom;
      if (variable.tag >= 0 && read === Read.Done && !fillsFromChunks) continue;
      const first = firstEndingAfter(spans, spanCount, from);
      const last = min(firstEndingAfter(spans, spanCount, to - 1), spanCount - 1);
      set(out, 4 * found, stream);
      set(out, 4 * found + 1, target);
      set(out, 4 * found + 2, max(from, startOf(variable.windows, fromAt(spans, first))));
      set(out, 4 * found++ + 3, min(to, ceilTo(variable.windows, toAt(spans, last))));
    }
  }
  return found;
}

/** Lists a regular stream's rows from its targets' tails, and gives their count. -1 if they do not tell, or do not fit. */
function listRegularRows(derivation: Derivation, stream: i32, from: f64, to: f64, room: i32, out: usize): i32 {
  let count = 0;
  for (let i = 0; i < derivation.variableCount; i++) {
    const variable = variableAt(derivation, i);
    if (!variable.makesRows) continue;
    if (variable.tag < 0 || !isInstants(variable.windows)) return -1;
    for (let target = firstTarget(variable, stream), end = firstTarget(variable, stream + 1); target < end; target++) {
      const spans = spansOf(variable, target);
      const spanCount = spanCountOf(variable, target);
      let span = firstEndingAfter(spans, spanCount, from - 1);
      if (span === spanCount || fromAt(spans, span) >= to) continue;
      if (from < endOfChunks(variable, target) || !isInstants(gridOf(variable, target))) return -1;
      if (!openTail(variable, target)) return -1;
      for (; span < spanCount && fromAt(spans, span) < to; span++) {
        const first = tailFrom(max(from, fromAt(spans, span)));
        const sampled = max(0, tailFrom(min(to, toAt(spans, span))) - first);
        if (count + sampled + 2 > room) return -1;
        if (variable.changesMakeRows && fromAt(spans, span) >= from) set(out, count++, fromAt(spans, span));
        copyCells(out, count, TAIL_TIMES, first, sampled);
        count += sampled;
        if (variable.changesMakeRows && toAt(spans, span) < to) set(out, count++, toAt(spans, span));
      }
    }
  }
  return sortDistinct(out, count, cellsFrom(out, count));
}

/**
 * Takes the first planned streams, until they have `wantedRows`. Lists them in `taken` and their rows
 * in `times`, which has room for twice `mostRows` more. `counts` gets how many it took, and the next position.
 * A stream whose rows only the host can find is taken alone, and its offsets end in -1.
 */
export function planRows(
  derivation: Derivation,
  plans: usize,
  streams: usize,
  count: i32,
  wantedRows: i32,
  mostRows: i32,
  taken: usize,
  offsets: usize,
  times: usize,
  counts: usize,
): void {
  let rows = 0;
  let takenCount = 0;
  let from = 0;
  setIndex(offsets, 0, 0);
  for (; from < count && rows >= 0 && rows < wantedRows; from++) {
    const stream = indexAt(streams, from);
    const plan = planAt(plans, stream);
    if (plan.stage !== Stage.Planned) continue;
    const out = cellsFrom(times, rows);
    let own = plan.isSparse ? -1 : 0;
    if (own === 0 && rowsFrom(plan) < rowsTo(plan)) {
      own = isInstants(derivation.grid)
        ? listRegularRows(derivation, stream, rowsFrom(plan), rowsTo(plan), mostRows, out)
        : listBoundaries(derivation.grid, rowsFrom(plan), rowsTo(plan), out);
    }
    if (own < 0 && takenCount > 0) break;
    rows += own;
    setIndex(taken, takenCount++, stream);
    setIndex(offsets, takenCount, rows);
  }
  setIndex(counts, 0, takenCount);
  setIndex(counts, 1, from);
}
