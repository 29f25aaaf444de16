// What a definition means where it leaves an option out.
import { type Cycle, isShorter } from "./cycles.ts";
import type { Column, Fan, Hop, Rollup, Schema, Variable } from "./definitions.ts";
import { inputOf, isVia } from "./definitions.ts";

/** A variable with every default applied. */
export interface Reading {
  path: Hop[];
  input: Column;
  inputCycle: Cycle | undefined;
  /** Its windows, if it has any. */
  cycle: Cycle | undefined;
  /** Missing only if it needs one and has none, which is refused on save. */
  function: Rollup | undefined;
  splits: boolean;
  amount: boolean;
  fan: Fan;
  requireAll: boolean;
  fill: boolean;
}

export const isCount = (rollup: Rollup | undefined) => rollup?.endsWith("COUNT") === true;

/** Undefined for a regular stream. */
export function cycleOf(schema: Schema, column: Column): Cycle | undefined {
  if (column.kind) return column.kind === "REGULAR" ? undefined : column.kind;
  return column.derivation?.variables
    .map((variable) => variable.cycle ?? cycleOf(schema, inputOf(schema, column, variable)))
    .find((cycle) => cycle !== undefined);
}

export function readingOf(schema: Schema, column: Column, variable: Variable): Reading {
  const input = inputOf(schema, column, variable);
  const inputCycle = cycleOf(schema, input);
  const outputCycle = cycleOf(schema, column);
  const inputIsLonger = !outputCycle || (inputCycle !== undefined && isShorter(outputCycle, inputCycle));
  const cycle = variable.cycle ?? (inputIsLonger ? inputCycle : outputCycle);

  const named = variable.function ?? input.rollup;
  const amount = named === "SUM" || isCount(named);
  const fill = variable.fill ?? (isVia(variable) && !amount);
  const fan = variable.fan ?? "NONE";

  const readAsItIs = cycle === inputCycle && !isCount(named);
  const rollup =
    readAsItIs || fan === "CARDINALITYCOUNT" ? "LAST" : (named ?? (fill && !inputCycle ? "LAST" : undefined));
  const splits = rollup !== "LAST" && cycle !== inputCycle;
  const requireAll = variable.requireAll ?? false;
  return { path: variable.path, input, inputCycle, cycle, function: rollup, splits, amount, fan, requireAll, fill };
}
