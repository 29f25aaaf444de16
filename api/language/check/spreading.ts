// Whether a variable's amounts are shared out over the time that they cover.
import { DAY_MS, meanLengthMs } from "../../time/cycles.ts";
import type { Column, Derivation, RollupFunction, Variable } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import type { Reading } from "./sources.ts";

type Facts = Pick<Variable, "function" | "fan" | "fillForward"> & { stated: RollupFunction | null };

export function spreadOf({ syntax, path, input }: Reading, output: Column, facts: Facts): Variable["spread"] {
  const { SPREAD, NO_SPREAD } = syntax.options;
  if (NO_SPREAD) return null;
  if (facts.function === "DELTA") {
    return SPREAD || (input.counter && (input.type === "FLOAT" || input.type === "DOUBLE")) ? "steps" : null;
  }
  const addsTotals = facts.fan === "SUM" && !facts.fillForward && (facts.stated ?? "SUM") === "SUM";
  if (addsTotals && input.cycle && output.cycle) {
    const isShared = path.some((hop) => "link" in hop) && (SPREAD || meanLengthMs(input.cycle) > DAY_MS);
    return isShared ? "intervals" : null;
  }
  if (!SPREAD) return null;
  throw new Mistake(
    "SPREAD shares out the steps of a DELTA, or the intervals that an interval column's FAN SUM adds without filling; " +
      `\`${syntax.name.text}\` has neither, so remove it`,
    SPREAD.offset,
  );
}

/** The position of the spread variable that a column of whole numbers merely copies, or -1. Shares are not whole. */
export function spreadIntoWholeNumbers(
  { type }: Column,
  formula: Derivation["formula"],
  variables: Variable[],
): number {
  const result = formula?.steps.at(-1);
  const isCopy = (type === "INTEGER" || type === "LONG") && result?.kind === "variable";
  return isCopy && variables[result.index]?.spread ? result.index : -1;
}
