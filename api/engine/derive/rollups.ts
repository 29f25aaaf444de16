// Rolls one target's samples up into windows, a piece at a time.
import { lastMillisecondsOf } from "../../../core-wasm/grid.ts";
import { scratch } from "../../../core-wasm/host.ts";
import { concatenate, type Samples, samplesInRanges } from "../../../core-wasm/samples.ts";
import {
  combineInto,
  type Fold,
  foldWindows,
  mapWindows,
  NO_WINDOWS,
  type Partials,
  thinWindows,
  type Windows,
} from "../../../core-wasm/windows.ts";
import type { RollupFunction, Variable } from "../../language/definitions.ts";
import { widen } from "../../time/grid.ts";
import { clip, type Range } from "../../time/ranges.ts";
import type { Binding } from "./bindings.ts";
import { atLastMilliseconds, type Input, sampleBefore, samplesOf, timesCounting } from "./input.ts";
import type { Page } from "./page.ts";

interface Rollup {
  fold: Fold;
  finish(partials: Partials): Float64Array;
}

const plain = (fold: Fold): Rollup => ({ fold, finish: ({ values }) => values });
const SAMPLE_COUNT: Rollup = { fold: "sum", finish: ({ extras }) => extras };

export const ROLLUPS: Record<RollupFunction, Rollup> = {
  SUM: plain("sum"),
  AVG: { fold: "sum", finish: ({ values, extras }) => combineInto(concatenate([values]), "divide", extras) },
  MIN: plain("min"),
  MAX: plain("max"),
  FIRST: plain("first"),
  LAST: plain("last"),
  NONGAPCOUNT: SAMPLE_COUNT,
  INTVLCOUNT: SAMPLE_COUNT,
  GAPCOUNT: SAMPLE_COUNT,
};

export const isCount = (variable: Variable): boolean => ROLLUPS[variable.function] === SAMPLE_COUNT;

export const countsMembers = ({ fan }: Variable): boolean =>
  fan === "CARDINALITYCOUNT" || fan === "NONNULLCARDINALITYCOUNT";

/** Whether the variable has a value even where there is no sample. */
export const alwaysHasValue = (variable: Variable): boolean => isCount(variable) || countsMembers(variable);

function foldPiece(
  { variable, windows }: Binding,
  input: Input,
  sofar: Windows,
  piece: Samples,
  during: Range[],
): Windows {
  const { samples, shift } = atLastMilliseconds(input, piece);
  return foldWindows(ROLLUPS[variable.function].fold, sofar, samplesInRanges(samples, during, shift), shift, windows);
}

/** Each sample is a window, so there is nothing to do. */
function asWindows(input: Input, { times, values }: Samples): Windows {
  return {
    starts: times,
    values,
    extras: times,
    lasts: times.length > 0 ? lastMillisecondsOf(times, input.grid) : times,
  };
}

/**
 * The target's windows in a range of whole windows, once for each selection of the times that count.
 * Of a long history, only the windows that rows with the `wanted` starts can read are kept.
 */
export async function rollUp(
  page: Page,
  binding: Binding,
  input: Input,
  range: Range,
  selections: readonly Range[][],
  wanted: Float64Array,
): Promise<Windows[]> {
  const read = timesCounting(input, range);
  const during = selections.map((selection) => clip(selection, range));
  let sofar = selections.map(() => NO_WINDOWS);
  for (let { from } = read; from < read.to; ) {
    const piece = await input.reader.piece({ from, to: read.to });
    const folded = () => {
      const samples = samplesOf(input, piece, page.pool);
      const asItIs = binding.variable.function === "LAST" && input.grid === binding.windows && from === read.from;
      return sofar.map((windows, i) =>
        asItIs ? asWindows(input, samples) : foldPiece(binding, input, windows, samples, during[i] ?? []),
      );
    };
    if (piece.to === read.to) return folded();
    sofar = scratch(() =>
      folded().map((windows) => mapWindows(thinWindows(windows, wanted), (column) => column.slice())),
    );
    from = piece.to;
  }
  return sofar;
}

/** The latest window before a boundary that has a sample, rolled up whole. None if there is none. */
export async function windowBefore(page: Page, binding: Binding, input: Input, boundary: number): Promise<Windows> {
  const time = await sampleBefore(input, input.grid.startOf(boundary), page.pool);
  if (time === -Infinity) return NO_WINDOWS;
  const last = input.grid.endOf(time) - 1;
  const window = widen(binding.windows, { from: last, to: last + 1 });
  const [windows = NO_WINDOWS] = await rollUp(page, binding, input, window, [[window]], NO_WINDOWS.starts);
  return windows;
}
