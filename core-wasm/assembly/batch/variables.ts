// A column's definition, and what its variables read on a batch of streams. core-wasm/batch/variables.ts writes these.
import { cellsFrom, indexAt } from "../cells";
import { Head, headAt } from "../heads";

/** A variable on many streams. A target is one stream that it reads for one of them, and is known by its position. */
@unmanaged
export class Variable {
  maxAgeMs: f64 = 0;
  perMs: f64 = 0;
  /** Differs among the variables of a thread. */
  serial: i32 = 0;
  windows: usize = 0;
  lag: i32 = 0;
  fold: i32 = 0;
  finish: i32 = 0;
  /** The tag of the chunks that the core can read by itself. -1 if only the host can fold this variable. */
  tag: i32 = 0;
  /** Whether its samples may be nulls, from a time when the column was a link. */
  mayHoldNulls: i32 = 0;
  counts: Counts = 0;
  givesTime: i32 = 0;
  /** Whether a member's earlier window stands in for one that has no sample. */
  fills: i32 = 0;
  readsPoint: i32 = 0;
  isDelta: i32 = 0;
  splits: i32 = 0;
  inputReach: InputReach = 0;
  makesRows: i32 = 0;
  /** Whether the stream waits for it while it has a target for good. */
  mayBeWaitedFor: i32 = 0;
  /** Whether a regular stream has a row wherever its members change. */
  changesMakeRows: i32 = 0;
  /** Whether only linked time counts towards its reach, so that streams that read each other cannot hold each other up. */
  reachesWhileLinked: i32 = 0;
  /** Whether a time without a linked value may need a notice. */
  mayBeMissed: i32 = 0;
  /** Whether a second member is an error. */
  mayBeCrowded: i32 = 0;
  /** Whether a change of value inside a window needs a notice, and a move inside a row. */
  mindsChanges: i32 = 0;
  mindsMoves: i32 = 0;
  /** Where each stream's targets begin, and where the last one's end. */
  offsets: usize = 0;
  heads: usize = 0;
  /** For each target, its position in `heads`. */
  positions: usize = 0;
  /** The input's grid, unless `grids` has one for each target. */
  grid: usize = 0;
  grids: usize = 0;
  spanOffsets: usize = 0;
  spans: usize = 0;
}

export enum Counts {
  Nothing,
  Samples,
  Intervals,
  Gaps,
}

/** What shows how far an input has come. A series script may give samples that are later than all of its inputs. */
export enum InputReach {
  Samples,
  Progress,
  Both,
}

@unmanaged
export class Derivation {
  /** -Infinity without one. */
  effective: f64 = 0;
  now: f64 = 0;
  /** Stands for an infinite time. */
  far: f64 = 0;
  /** The output's intervals. */
  grid: usize = 0;
  /** The address of each. */
  variables: usize = 0;
  variableCount: i32 = 0;
  reachesNow: i32 = 0;
  followsClock: i32 = 0;
  /** Whether a row is a gap far from the samples of some variable, so that the host can skip it. */
  skipsGaps: i32 = 0;
}

export function variableAt(derivation: Derivation, index: i32): Variable {
  return changetype<Variable>(indexAt(derivation.variables, index));
}

/** A stream's targets end where those of the next begin. */
export function firstTarget(variable: Variable, stream: i32): i32 {
  return indexAt(variable.offsets, stream);
}

export function headOf(variable: Variable, target: i32): Head {
  return headAt(variable.heads, indexAt(variable.positions, target));
}

export function gridOf(variable: Variable, target: i32): usize {
  return variable.grids ? <usize>indexAt(variable.grids, target) : variable.grid;
}

/** When it is linked. There is at least one span. */
export function spansOf(variable: Variable, target: i32): usize {
  return cellsFrom(variable.spans, 2 * indexAt(variable.spanOffsets, target));
}

export function spanCountOf(variable: Variable, target: i32): i32 {
  return indexAt(variable.spanOffsets, target + 1) - indexAt(variable.spanOffsets, target);
}
