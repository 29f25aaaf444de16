// Which rows exist: from the earliest start of any target to the reach that the stream waits for.
// A reach is a sample's time, or half a millisecond before the end of an interval or a link.
import { ceilTo, endOf, isInstants, startOf } from "../grid";
import { firstEndingAfter, fromAt, toAt } from "../ranges";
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

/** As the same fields of a head. */
@unmanaged
export class Bounds {
  rowsFrom: f64 = 0;
  rowsTo: f64 = 0;
  reach: f64 = 0;
  clockedFrom: f64 = 0;
  clockedTo: f64 = 0;
  waiting: f64 = 0;
}

export function ownReach(variable: Variable, target: i32, now: f64): f64 {
  const head = headOf(variable, target);
  const ofProgress = head.clockedFrom < head.clockedTo ? min(max(now, head.clockedFrom), head.clockedTo) : head.reach;
  if (variable.inputReach === InputReach.Progress) return ofProgress;
  const grid = gridOf(variable, target);
  const ofSamples = isInstants(grid) ? head.last : endOf(grid, head.last) - 0.5;
  return variable.inputReach === InputReach.Both ? max(ofSamples, ofProgress) : ofSamples;
}

export function variableReach(variable: Variable, stream: i32, now: f64): f64 {
  let reach = -Infinity;
  for (let target = firstTarget(variable, stream), end = firstTarget(variable, stream + 1); target < end; target++) {
    const spans = spansOf(variable, target);
    const last = spanCountOf(variable, target) - 1;
    const lastTo = toAt(spans, last);
    if (variable.changesMakeRows) reach = max(reach, lastTo === Infinity ? fromAt(spans, last) : lastTo);
    if (lastTo - 0.5 <= reach) continue;
    const own = ownReach(variable, target, now);
    let counted = last;
    if (variable.reachesWhileLinked) while (counted >= 0 && fromAt(spans, counted) > own) counted--;
    if (counted >= 0) reach = max(reach, min(own, toAt(spans, counted) - 0.5));
  }
  return reach;
}

function isWaitedFor(variable: Variable, stream: i32): bool {
  if (!variable.mayBeWaitedFor) return false;
  for (let target = firstTarget(variable, stream), end = firstTarget(variable, stream + 1); target < end; target++) {
    if (toAt(spansOf(variable, target), spanCountOf(variable, target) - 1) === Infinity) return true;
  }
  return false;
}

/** Whether the stream that `streamReach` last looked at waits for an input that is behind another, or has nothing. */
let isWaiting = false;

function streamReach(derivation: Derivation, stream: i32, clock: f64): f64 {
  isWaiting = false;
  if (derivation.reachesNow) return clock;
  let least = Infinity;
  let greatest = -Infinity;
  let waits = false;
  for (let i = 0; i < derivation.variableCount; i++) {
    const variable = variableAt(derivation, i);
    if (!isWaitedFor(variable, stream)) continue;
    const reach = variableReach(variable, stream, clock);
    least = min(least, reach);
    greatest = max(greatest, reach);
    waits = true;
  }
  // A regular output has a row at an interval's end, which its own dependents must reach.
  const isRegular = isInstants(derivation.grid);
  if (waits) {
    isWaiting = least === -Infinity || (isRegular ? ceil(greatest) > ceil(least) : floor(greatest) > floor(least));
    return isRegular ? ceil(least) : least;
  }
  for (let i = 0; i < derivation.variableCount; i++) {
    const variable = variableAt(derivation, i);
    if (variable.makesRows) greatest = max(greatest, variableReach(variable, stream, clock));
  }
  return isRegular ? ceil(greatest) : greatest;
}

function firstRow(derivation: Derivation, stream: i32): f64 {
  let start = Infinity;
  let hasMakers = false;
  for (let i = 0; i < derivation.variableCount; i++) {
    const variable = variableAt(derivation, i);
    if (!variable.makesRows) continue;
    hasMakers = true;
    for (let target = firstTarget(variable, stream), end = firstTarget(variable, stream + 1); target < end; target++) {
      const spans = spansOf(variable, target);
      if (fromAt(spans, 0) >= start) continue;
      const first = headOf(variable, target).first;
      const count = spanCountOf(variable, target);
      const span = firstEndingAfter(spans, count, first);
      if (span < count) start = min(start, max(first, fromAt(spans, span)));
    }
  }
  const grid = derivation.grid;
  const effective = derivation.effective;
  if (!hasMakers) return effective === -Infinity ? Infinity : startOf(grid, effective);
  return max(startOf(grid, start), ceilTo(grid, effective));
}

export function findBounds(derivation: Derivation, stream: i32, bounds: Bounds): void {
  const reach = streamReach(derivation, stream, derivation.now);
  bounds.reach = reach;
  bounds.waiting = isWaiting ? 1 : 0;
  bounds.rowsFrom = bounds.clockedFrom = Infinity;
  bounds.rowsTo = bounds.clockedTo = -Infinity;
  if (reach === -Infinity) return;
  if (derivation.followsClock) {
    const from = streamReach(derivation, stream, -derivation.far);
    const to = streamReach(derivation, stream, derivation.far);
    if (from < to) {
      bounds.clockedFrom = from;
      bounds.clockedTo = to;
    }
  }
  const from = firstRow(derivation, stream);
  const to = endOf(derivation.grid, floor(reach));
  if (from < to) {
    bounds.rowsFrom = from;
    bounds.rowsTo = to;
  }
}
