// A column's definition, and what its variables read on a batch of streams, as assembly/batch/variables.ts reads them.
import { type Grid, gridInCore } from "../grid.ts";
import { doubles, kernels, newRecord } from "../host.ts";
import { FINISHES, type Finish, FOLDS, type Fold } from "../windows.ts";

const wasm = kernels<{
  findBounds(derivation: number, stream: number, bounds: number): void;
  ownReach(variable: number, target: number, now: number): number;
  variableReach(variable: number, stream: number, now: number): number;
}>();

const COUNTS = { nothing: 0, samples: 1, intervals: 2, gaps: 3 };
const INPUT_REACHES = { samples: 0, progress: 1, both: 2 };

/** What a variable does with any one target. The kernels' class says what each field means. */
export interface Reading {
  maxAgeMs: number;
  perMs: number;
  lag: number;
  fold: Fold;
  finish: Finish;
  tag: number;
  mayHoldNulls: boolean;
  counts: keyof typeof COUNTS;
  givesTime: boolean;
  fills: boolean;
  readsPoint: boolean;
  isDelta: boolean;
  splits: boolean;
  inputReach: keyof typeof INPUT_REACHES;
}

/** The part that a variable has in its column. */
export interface Role {
  serial: number;
  makesRows: boolean;
  mayBeWaitedFor: boolean;
  changesMakeRows: boolean;
  reachesWhileLinked: boolean;
  mayBeMissed: boolean;
  mayBeCrowded: boolean;
  mindsChanges: boolean;
  mindsMoves: boolean;
}

/** All in the core's memory. */
export interface TargetColumns {
  offsets: Int32Array;
  heads: Float64Array;
  positions: Int32Array;
  /** The input's grid, or the address of each target's. */
  grids: Grid | Int32Array;
  spanOffsets: Int32Array;
  spans: Float64Array;
}

export function variableInCore(reading: Reading, role: Role, windows: Grid, targets: TargetColumns): number {
  const { grids } = targets;
  return newRecord(
    [reading.maxAgeMs, reading.perMs],
    [
      role.serial,
      gridInCore(windows),
      reading.lag,
      FOLDS[reading.fold],
      FINISHES[reading.finish],
      reading.tag,
      reading.mayHoldNulls,
      COUNTS[reading.counts],
      reading.givesTime,
      reading.fills,
      reading.readsPoint,
      reading.isDelta,
      reading.splits,
      INPUT_REACHES[reading.inputReach],
      role.makesRows,
      role.mayBeWaitedFor,
      role.changesMakeRows,
      role.reachesWhileLinked,
      role.mayBeMissed,
      role.mayBeCrowded,
      role.mindsChanges,
      role.mindsMoves,
      targets.offsets.byteOffset,
      targets.heads.byteOffset,
      targets.positions.byteOffset,
      grids instanceof Int32Array ? 0 : gridInCore(grids),
      grids instanceof Int32Array ? grids.byteOffset : 0,
      targets.spanOffsets.byteOffset,
      targets.spans.byteOffset,
    ],
  );
}

export interface DerivationTraits {
  effective: number;
  now: number;
  far: number;
  reachesNow: boolean;
  followsClock: boolean;
  skipsGaps: boolean;
}

export const derivationInCore = (traits: DerivationTraits, grid: Grid, variables: readonly number[]): number =>
  newRecord(
    [traits.effective, traits.now, traits.far],
    [
      gridInCore(grid),
      newRecord([], variables),
      variables.length,
      traits.reachesNow,
      traits.followsClock,
      traits.skipsGaps,
    ],
  );

/** Those of the first stream. An empty range stands for none. */
export function findBounds(derivation: number) {
  const bounds = newRecord([0, 0, 0, 0, 0, 0], []);
  wasm.findBounds(derivation, 0, bounds);
  const cell = (index: number) => doubles[(bounds >> 3) + index] as number;
  return {
    rows: { from: cell(0), to: cell(1) },
    reach: cell(2),
    clocked: { from: cell(3), to: cell(4) },
    waiting: cell(5) === 1,
  };
}

export const reachOfFirstTarget = (variable: number, now: number): number => wasm.ownReach(variable, 0, now);

export const reachOfFirstStream = (variable: number, now: number): number => wasm.variableReach(variable, 0, now);
