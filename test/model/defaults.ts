// What a definition means where it leaves an option out.
import { type Cycle, isShorter, meanMs } from "./cycles.ts";
import type { Column, Fan, Rollup, Schema, Variable } from "./definitions.ts";
import { inputOf, isVia } from "./definitions.ts";
import { DAY } from "./spans.ts";

/** A variable with every default applied. */
export interface Reading extends Variable {
  input: Column;
  inputCycle: Cycle | undefined;
  /** Its windows, if it has any. */
  cycle: Cycle | undefined;
  /** Missing only if it needs one and has none, which is refused on save. */
  function: Rollup | undefined;
  splits: boolean;
  spreadsSteps: boolean;
  sharesIntervals: boolean;
  amount: boolean;
  fan: Fan;
  fill: boolean;
  /** Only an ordinary variable has a part in a stream's start, reach and rows. */
  role: "ordinary" | "point" | "own past";
}

export const isCount = (rollup: Rollup | undefined) => rollup?.endsWith("COUNT") === true;

export const isHeld = (rollup: Rollup | undefined) => rollup === "TWA" || rollup === "INTEGRAL";

export const givesTime = (rollup: Rollup | undefined) => rollup?.endsWith("_TIME") === true;

/** Undefined for a regular stream or a point. */
export function cycleOf(schema: Schema, column: Column): Cycle | undefined {
  if (column.kind) return typeof column.kind === "object" ? column.kind : undefined;
  for (const variable of column.derivation?.variables ?? []) {
    const input = inputOf(schema, column, variable);
    const cycle = variable.cycle ?? (input === column ? undefined : cycleOf(schema, input));
    if (cycle) return cycle;
  }
}

function roleOf(schema: Schema, column: Column, variable: Variable): Reading["role"] {
  const readsPoint = (each: Variable) => inputOf(schema, column, each).kind === "POINT";
  if (inputOf(schema, column, variable) === column && variable.path.length === 0) return "own past";
  if (column.kind === "POINT" && column.derivation?.variables.every(readsPoint)) return "ordinary";
  return readsPoint(variable) ? "point" : "ordinary";
}

export function readingOf(schema: Schema, column: Column, variable: Variable): Reading {
  const input = inputOf(schema, column, variable);
  const isPoint = input.kind === "POINT";
  const inputCycle = cycleOf(schema, input);
  const outputCycle = cycleOf(schema, column);
  const inputIsLonger = !outputCycle || (inputCycle !== undefined && isShorter(outputCycle, inputCycle));
  const cycle = isPoint ? undefined : (variable.cycle ?? (inputIsLonger ? inputCycle : outputCycle));

  const named = variable.function ?? input.rollup;
  const amount = named === "SUM" || named === "DELTA" || named === "INTEGRAL" || isCount(named);
  const fill = isPoint || (variable.fill ?? (isVia(variable) && !amount && !variable.filter));
  const fan = variable.fan ?? "NONE";

  const isFiner = cycle !== undefined && (!inputCycle || isShorter(inputCycle, cycle));
  const appliesToOne = (amount && named !== "SUM") || givesTime(named);
  const readAsItIs = !cycle || (!isFiner && !appliesToOne) || fan === "CARDINALITYCOUNT";
  const rollup = readAsItIs ? "LAST" : (named ?? (fill && !inputCycle ? "LAST" : undefined));
  const isRegister = input.counter === true && (input.type === "DOUBLE" || input.type === "FLOAT");
  const spreadsSteps = rollup === "DELTA" && (variable.spread ?? isRegister);
  const addsTotals = outputCycle !== undefined && fan === "SUM" && !fill && (named ?? "SUM") === "SUM";
  const sharesIntervals = addsTotals && inputCycle !== undefined && (variable.spread ?? meanMs(inputCycle) > DAY);
  const splits = spreadsSteps || sharesIntervals || (rollup !== "LAST" && isFiner);
  const role = roleOf(schema, column, variable);
  return {
    ...variable,
    input,
    inputCycle,
    cycle,
    function: sharesIntervals && rollup ? "SUM" : rollup,
    splits,
    spreadsSteps,
    sharesIntervals,
    amount: amount || sharesIntervals,
    fan,
    fill,
    role,
  };
}

export const readingsOf = (schema: Schema, column: Column) =>
  (column.derivation?.variables ?? []).map((variable) => readingOf(schema, column, variable));
