// How each function folds samples into a window, and what it then makes of the window's two numbers.
import { type Finish, type Fold, finishWindows, type Partials } from "../../../../core-wasm/windows.ts";
import type { RollupFunction, Variable } from "../../../language/definitions.ts";

interface Rollup {
  fold: Fold;
  finish: Finish;
  /** Its result is the time of a sample. */
  givesTime?: true;
}

const plain = (fold: Fold): Rollup => ({ fold, finish: "value" });
const timeOf = (fold: Fold): Rollup => ({ fold, finish: "extra", givesTime: true });
const SAMPLE_COUNT: Rollup = { fold: "sum", finish: "extra" };

export const ROLLUPS: Record<RollupFunction, Rollup> = {
  SUM: plain("sum"),
  AVG: { fold: "sum", finish: "mean" },
  MIN: plain("min"),
  MAX: plain("max"),
  FIRST: plain("first"),
  LAST: plain("last"),
  NONGAPCOUNT: SAMPLE_COUNT,
  INTVLCOUNT: SAMPLE_COUNT,
  GAPCOUNT: SAMPLE_COUNT,
  MIN_TIME: timeOf("min"),
  MAX_TIME: timeOf("max"),
  DELTA: plain("sum"),
  TWA: { fold: "hold", finish: "timeWeightedMean" },
  INTEGRAL: { fold: "hold", finish: "integral" },
};

export const resultsOf = (partials: Partials, variable: Variable): Float64Array =>
  finishWindows(ROLLUPS[variable.function].finish, partials, variable.perMs ?? 1);
