// What a formula or a script is given in a page's rows: the variables' values, with their defaults, gaps and lags.
import { lastMillisecondsOf } from "../../../core-wasm/grid.ts";
import { concatenate, filledColumn } from "../../../core-wasm/samples.ts";
import { combineInto } from "../../../core-wasm/windows.ts";
import type { Variable } from "../../language/definitions.ts";
import { INSTANTS } from "../../time/grid.ts";
import { normalize } from "../../time/ranges.ts";
import { feedsBack, lagsByValues } from "../model/traits.ts";
import type { Rows } from "./formula/rows.ts";
import { noteMarkedRows } from "./notices/input-faults.ts";
import type { Page, RowRange } from "./page.ts";
import { cellsOf, type RowWindows, rowWindowsOf, steppedStarts } from "./row-windows.ts";
import { countedValues, laggedValues } from "./value-lag.ts";
import { crowdedTimes, variableValues } from "./variables.ts";

const defaultOf = ({ pool }: Page, variable: Variable) =>
  typeof variable.default === "string" ? pool.numberOf(variable.default) : variable.default;

function withDefault(page: Page, variable: Variable, values: Float64Array): Float64Array {
  const standIn = defaultOf(page, variable);
  if (standIn !== null) page.observer?.beforeDefault?.(variable, values);
  return standIn === null ? values : combineInto(concatenate([values]), "fill", filledColumn(values.length, standIn));
}

export function withGaps(values: Float64Array, gaps: readonly RowRange[]): Float64Array {
  if (gaps.length === 0) return values;
  const copy = concatenate([values]);
  for (const rows of gaps) cellsOf(copy, rows).fill(NaN);
  return copy;
}

export function feedbackOf(page: Page, times: Float64Array, crowded: readonly RowRange[]): Rows["feedback"] {
  const { column, grid } = page;
  const variables = column.derivation.variables.flatMap((variable, index) => {
    if (!feedsBack(column, variable)) return [];
    const { lag, fillForward: fill, maxAgeMs } = variable;
    const wanted = grid === INSTANTS ? null : steppedStarts(times, grid, -lag);
    const [wantedLasts, inputLasts] = wanted
      ? [lastMillisecondsOf(wanted, grid), lastMillisecondsOf(times, grid)]
      : [null, null];
    return [{ index, lag, wanted, wantedLasts, inputLasts, fill, maxAgeMs, default: defaultOf(page, variable) }];
  });
  if (variables.length === 0) return null;
  const blanked = crowded.length > 0 ? filledColumn(times.length, 0) : null;
  for (const rows of crowded) blanked?.fill(1, rows.from, rows.to);
  return { variables, column, blanked };
}

/** The variables' columns, as far as they can be known without the rows before. */
export async function readVariables(page: Page, times: Float64Array) {
  const { column } = page;
  const variables: Float64Array[] = [];
  const counted = new Map<number, Float64Array>();
  const marks: RowWindows["faults"][] = [];
  let crowded: RowRange[] = [];
  for (const [index, binding] of page.bindings.entries()) {
    const { variable } = binding;
    if (feedsBack(column, variable)) {
      variables.push(filledColumn(times.length, NaN));
      marks.push(new Map());
      continue;
    }
    const rowWindows = rowWindowsOf(page, binding, times);
    const several = rowWindows.rowsDuring(crowdedTimes(binding));
    const values = withGaps(await variableValues(page, binding, rowWindows, times), several);
    if (lagsByValues(column, variable)) counted.set(index, await countedValues(page, binding, times, values));
    variables.push(counted.has(index) ? values : withDefault(page, variable, values));
    marks.push(rowWindows.faults);
    if (several.length > 0) crowded = normalize([...crowded, ...several]);
  }
  noteMarkedRows(page, times, variables, marks);
  return { variables, counted, crowded };
}

export function withLags(page: Page, slice: Rows, counted: ReadonlyMap<number, Float64Array>, from: number): Rows {
  for (const [index, all] of counted) {
    const variable = page.column.derivation.variables[index] as Variable;
    const values = all.subarray(from, from + slice.times.length);
    const lagged = laggedValues(variable, slice.carry, slice.times, slice.variables[index] as Float64Array, values);
    slice.variables[index] = withDefault(page, variable, lagged);
  }
  return slice;
}
