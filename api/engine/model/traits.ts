// What follows from a variable's definition, for the rest of the deriver to ask.

import type { Column, Derivation, DerivedColumn, RollupFunction, Variable } from "../../language/definitions.ts";
import { hasHistory } from "../../language/formula/formula.ts";
import { isNullWithout } from "../../language/formula/nulls.ts";
import { readsOwnPast } from "../../language/own-past.ts";

const COUNTS: readonly RollupFunction[] = ["NONGAPCOUNT", "INTVLCOUNT", "GAPCOUNT"];

export const isCount = (variable: Variable): boolean => COUNTS.includes(variable.function);

export const countsMembers = ({ fan }: Variable): boolean =>
  fan === "CARDINALITYCOUNT" || fan === "NONNULLCARDINALITYCOUNT";

/** Whether it has a value even where there is no sample. */
export const alwaysHasValue = (variable: Variable): boolean => isCount(variable) || countsMembers(variable);

export const readsHolds = (variable: Variable): boolean =>
  variable.function === "TWA" || variable.function === "INTEGRAL";

/** Regular samples hold up to the deriving stream's reach, so its rows change when that moves. */
export const holdsToReach = (variable: Variable): boolean => readsHolds(variable) && !variable.input.cycle;

/** Whether a regular sample, or a step, gives values to the windows between two samples. */
export const coversGaps = (variable: Variable): boolean => holdsToReach(variable) || variable.spread === "steps";

export const readsPoint = (variable: Variable): boolean => variable.input.kind === "POINT";

/** Whether a value lasts into later rows. */
export const isFilled = (variable: Variable): boolean => variable.fillForward || readsPoint(variable);

/** Whether a member's earlier window stands in for one that has no sample. A count has no such windows. */
export const fillsWindows = (variable: Variable): boolean => isFilled(variable) && !isCount(variable);

/**
 * Own past that is read as it is feeds back from row to row within a page. Any other is read like an input, and the
 * page ends before it would read itself.
 */
export const feedsBack = (column: Column, variable: Variable): boolean =>
  readsOwnPast(column, variable) &&
  variable.cycle?.name === column.cycle?.name &&
  variable.function === "LAST" &&
  variable.fan === "NONE" &&
  variable.filter === null;

/** An `OFFSET` with no windows counts the variable's earlier values. */
export const lagsByValues = (column: Column, variable: Variable): boolean =>
  variable.lag > 0 && variable.cycle === null && !feedsBack(column, variable);

/** Whether it has a part in which rows exist. Points have one only in a point that reads nothing else. */
export function makesRows(column: DerivedColumn, variable: Variable): boolean {
  if (readsOwnPast(column, variable)) return false;
  if (!readsPoint(variable)) return true;
  return column.kind === "POINT" && column.derivation.variables.every(readsPoint);
}

/** Whether a row can be skipped if the variables at these positions are null. */
export const isGapWithout = ({ formula, script, allowNulls }: Derivation, absent: ReadonlySet<number>): boolean =>
  formula ? isNullWithout(formula, absent, allowNulls) : !allowNulls && !script?.series;

/** Whether a row depends on the rows before it, so that a run must begin at a checkpoint. */
export const carriesState = (column: DerivedColumn): boolean =>
  (column.derivation.formula ? hasHistory(column.derivation.formula) : !column.derivation.script?.series) ||
  column.derivation.variables.some((variable) => feedsBack(column, variable) || lagsByValues(column, variable));

const clockFollowers = new WeakMap<Column, boolean>();

/** Whether the clock can move its reach, directly or through its precedents. */
export function followsClock(column: Column): boolean {
  const { derivation } = column;
  const follows =
    clockFollowers.get(column) ??
    (derivation !== null &&
      (derivation.arrival === "UNTIL_NOW" ||
        derivation.variables.some(({ input }) => input.id !== column.id && followsClock(input))));
  clockFollowers.set(column, follows);
  return follows;
}
