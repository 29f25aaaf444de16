// How each function folds samples into a window, and what it then makes of the window's two numbers.
import { concatenate, filledColumn } from "../../../../core-wasm/samples.ts";
import { combineInto, type Fold, type Partials } from "../../../../core-wasm/windows.ts";
import type { RollupFunction, Variable } from "../../../language/definitions.ts";

interface Rollup {
  fold: Fold;
  /** Its result is the time of a sample. */
  givesTime?: true;
  finish(partials: Partials, variable: Variable): Float64Array;
}

const plain = (fold: Fold): Rollup => ({ fold, finish: ({ values }) => values });
const timeOf = (fold: Fold): Rollup => ({ fold, givesTime: true, finish: ({ extras }) => extras });
const SAMPLE_COUNT: Rollup = { fold: "sum", finish: ({ extras }) => extras };

const divided = (values: Float64Array, by: Float64Array) => combineInto(concatenate([values]), "divide", by);

export const ROLLUPS: Record<RollupFunction, Rollup> = {
  SUM: plain("sum"),
  AVG: { fold: "sum", finish: ({ values, extras }) => divided(values, extras) },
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
  // A window whose samples hold for no time has the latest one's value in place of an area.
  TWA: {
    fold: "hold",
    finish: ({ values, extras }) => divided(values, combineInto(filledColumn(extras.length, 1), "max", extras)),
  },
  INTEGRAL: {
    fold: "hold",
    finish({ values, extras }, { perMs }) {
      const areas = divided(values, filledColumn(values.length, perMs ?? 1));
      return combineInto(combineInto(areas, "unmask", extras), "fill", extras);
    },
  },
};
