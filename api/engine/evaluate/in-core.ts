// Describes definitions and targets to the kernels, which work on a batch of streams. One stream is a batch of one.
import { derivationInCore, type Reading, type Role, type TargetColumns } from "../../../core-wasm/batch/variables.ts";
import { gridInCore } from "../../../core-wasm/grid.ts";
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { newBytes, newColumn, newIndexes, words } from "../../../core-wasm/host.ts";
import type { DerivedColumn, Variable } from "../../language/definitions.ts";
import { isText } from "../../language/value-types.ts";
import type { Grid } from "../../time/grid.ts";
import { FAR, NO_REACH, progressOf } from "../model/progress.ts";
import { fillsWindows, followsClock, isFilled, makesRows, readsHolds, readsPoint } from "../model/traits.ts";
import { tagOf } from "../storage/typed-chunks.ts";
import type { Target } from "./bindings.ts";
import { ROLLUPS } from "./inputs/rollups.ts";
import { suspectsOf } from "./notices/suspects.ts";
import { skippingChoices } from "./row-sources.ts";

const COUNTED: Partial<Record<Variable["function"], Reading["counts"]>> = {
  NONGAPCOUNT: "samples",
  INTVLCOUNT: "intervals",
  GAPCOUNT: "gaps",
};

/** Steps, holds, shares, filters and text need more than a fold of plain numbers. */
const onlyHostFolds = (variable: Variable) =>
  variable.function === "DELTA" ||
  readsHolds(variable) ||
  variable.spread !== null ||
  variable.filter !== null ||
  variable.input.references !== null ||
  isText(variable.input.type);

export function readingOf(variable: Variable): Reading {
  const { fold, finish, givesTime = false } = ROLLUPS[variable.function];
  const { derivation, type } = variable.input;
  return {
    maxAgeMs: variable.maxAgeMs ?? 0,
    perMs: variable.perMs ?? 1,
    lag: variable.cycle ? variable.lag : 0,
    fold,
    finish,
    tag: onlyHostFolds(variable) ? -1 : tagOf(type),
    mayHoldNulls: type === "LONG",
    counts: COUNTED[variable.function] ?? "nothing",
    givesTime,
    fills: fillsWindows(variable),
    readsPoint: readsPoint(variable),
    isDelta: variable.function === "DELTA",
    splits: variable.splits,
    inputReach: !derivation ? "samples" : derivation.script?.series ? "both" : "progress",
  };
}

/** For kernels that only read a variable's values or reach. */
export const NO_ROLE: Role = {
  serial: 0,
  makesRows: false,
  mayBeWaitedFor: false,
  changesMakeRows: false,
  reachesWhileLinked: false,
  mayBeMissed: false,
  mayBeCrowded: false,
  mindsChanges: false,
  mindsMoves: false,
};

export const mayBeWaitedFor = (column: DerivedColumn, variable: Variable): boolean =>
  column.derivation.arrival === "ALL_ARRIVE" &&
  makesRows(column, variable) &&
  !isFilled(variable) &&
  variable.default === null;

/** `isCyclic` says that the stream's links lead back to it. */
export function roleOf(column: DerivedColumn, index: number, isCyclic: boolean): Role {
  const variable = column.derivation.variables[index] as Variable;
  const { standsAlone = false, ...witnesses } = suspectsOf(column)[index] ?? {};
  const hasNoFan = variable.fan === "NONE";
  return {
    serial: 3 * column.id + index,
    makesRows: makesRows(column, variable),
    mayBeWaitedFor: mayBeWaitedFor(column, variable),
    changesMakeRows: !column.cycle && isFilled(variable),
    reachesWhileLinked: isCyclic && variable.input.id === column.id,
    mayBeMissed: standsAlone || Object.values<number[]>(witnesses).some(({ length }) => length > 0),
    mayBeCrowded: hasNoFan && variable.path.some(({ kind }) => kind !== "forward"),
    mindsChanges: variable.lastByDefault,
    mindsMoves: hasNoFan && variable.lag === 0,
  };
}

export function columnInCore(column: DerivedColumn, grid: Grid, now: number, variables: readonly number[]): number {
  const { effective, arrival } = column.derivation;
  const traits = {
    effective: effective ?? -Infinity,
    now,
    far: FAR,
    reachesNow: arrival === "UNTIL_NOW",
    followsClock: followsClock(column),
    skipsGaps: skippingChoices(column).length > 0,
  };
  return derivationInCore(traits, grid, variables);
}

/** One stream's targets: with their progress, to find bounds, or with their tails, to read values. */
export function targetsInCore(targets: readonly Target[], withWhat: "progress" | "tails"): TargetColumns {
  const { length } = targets;
  const heads = newColumn(length * HEAD_CELLS).fill(0);
  const spans = newColumn(2 * targets.reduce((sum, target) => sum + target.spans.length, 0));
  const [offsets, spanOffsets] = [newIndexes(2), newIndexes(length + 1)];
  const [positions, grids] = [newIndexes(length), newIndexes(length)];
  const tails = newBytes(withWhat === "tails" ? targets.reduce((sum, each) => sum + tailOf(each).length, 0) : 0);
  offsets[0] = spanOffsets[0] = 0;
  offsets[1] = length;
  for (let i = 0, span = 0, byte = 0; i < length; i++) {
    const target = targets[i] as Target;
    const { head } = target.reader;
    const at = i * HEAD_CELLS;
    heads[at + HEAD.count] = head.count;
    heads[at + HEAD.first] = head.first;
    heads[at + HEAD.last] = head.last;
    heads[at + HEAD.tailFrom] = head.tailFrom;
    if (withWhat === "tails") {
      const tail = tailOf(target);
      const word = (heads.byteOffset >> 2) + 2 * (at + HEAD.tail);
      tails.set(tail, byte);
      words[word] = tails.byteOffset + byte;
      words[word + 1] = tail.length;
      byte += tail.length;
    } else if (target.variable.input.derivation) {
      const { reach = NO_REACH, clocked } = progressOf(head);
      heads[at + HEAD.reach] = reach;
      if (clocked) heads.set([clocked.from, clocked.to], at + HEAD.clockedFrom);
    }
    for (const { from, to } of target.spans) {
      spans[2 * span] = from;
      spans[2 * span++ + 1] = to;
    }
    spanOffsets[i + 1] = span;
    positions[i] = i;
    grids[i] = target.grid === targets[i - 1]?.grid ? (grids[i - 1] as number) : gridInCore(target.grid);
  }
  return { offsets, heads, positions, grids, spanOffsets, spans };
}

const NO_BYTES = new Uint8Array(0);

/** A tail of text may be large, and the core does not read it. */
const tailOf = ({ variable, reader }: Target) => (onlyHostFolds(variable) ? null : reader.head.tail) ?? NO_BYTES;
