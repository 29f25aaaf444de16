// Derives one page: each variable's value in its rows, and then the formula's.
import { endsOf, lastMillisecondsOf } from "../../../core-wasm/grid.ts";
import { newColumn, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { concatenate, filledColumn, type Samples } from "../../../core-wasm/samples.ts";
import { combineInto, gather } from "../../../core-wasm/windows.ts";
import type { Checkpoint } from "../../../db/checkpoints.ts";
import type { Variable } from "../../language/definitions.ts";
import { SCRIPT_PAGE_ROWS } from "../../limits.ts";
import { INSTANTS } from "../../time/grid.ts";
import { normalize } from "../../time/ranges.ts";
import { type Carry, carrySize, carryToText } from "../formula/carry.ts";
import { evaluateFormula } from "../formula/evaluate.ts";
import { fitRows } from "../formula/fit.ts";
import { type Rows, sliceRows } from "../formula/rows.ts";
import { StillRunning } from "../scripts/background.ts";
import { evaluateScript } from "../scripts/row-mode.ts";
import type { Cause } from "./faults.ts";
import type { Page } from "./page.ts";
import { cellsOf, probesOf, type RowRange, steppedStarts } from "./probes.ts";
import { carriesState, feedsBack, lagsByValues } from "./traits.ts";
import { countedValues, laggedValues } from "./value-lag.ts";
import { crowdedTimes, variableValues } from "./variables.ts";

/** A repair replays at most this many rows before the first that is stale, or more where the carry is large. */
const ROWS_PER_CHECKPOINT = 2048;
const ROWS_PER_CARRIED_SAMPLE = 16;

const defaultOf = ({ pool }: Page, variable: Variable) =>
  typeof variable.default === "string" ? pool.numberOf(variable.default) : variable.default;

function withDefault(page: Page, variable: Variable, values: Float64Array): Float64Array {
  const standIn = defaultOf(page, variable);
  if (standIn !== null) page.observer?.beforeDefault?.(variable, values);
  return standIn === null ? values : combineInto(concatenate([values]), "fill", filledColumn(values.length, standIn));
}

function withGaps(values: Float64Array, gaps: readonly RowRange[]): Float64Array {
  if (gaps.length === 0) return values;
  const copy = concatenate([values]);
  for (const rows of gaps) cellsOf(copy, rows).fill(NaN);
  return copy;
}

function feedbackOf(page: Page, times: Float64Array, crowded: readonly RowRange[]): Rows["feedback"] {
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
async function readVariables(page: Page, times: Float64Array) {
  const { column } = page;
  const variables: Float64Array[] = [];
  const counted = new Map<number, Float64Array>();
  let crowded: RowRange[] = [];
  for (const [index, binding] of page.bindings.entries()) {
    const { variable } = binding;
    if (feedsBack(column, variable)) {
      variables.push(filledColumn(times.length, NaN));
      continue;
    }
    const probes = probesOf(page, binding, times);
    const several = probes.rowsDuring(crowdedTimes(binding));
    const values = withGaps(await variableValues(page, binding, probes, times), several);
    if (lagsByValues(column, variable)) counted.set(index, await countedValues(page, binding, times, values));
    variables.push(counted.has(index) ? values : withDefault(page, variable, values));
    if (several.length > 0) crowded = normalize([...crowded, ...several]);
  }
  return { variables, counted, crowded };
}

function noteRows(page: Page, cause: Cause, times: Float64Array): void {
  if (times.length > 0) page.faults.push({ cause, times: times.slice() });
}

async function resultOf(page: Page, rows: Rows, isLaterSlice = false): Promise<Float64Array> {
  const { formula } = page.column.derivation;
  const evaluation = await (formula ? evaluateFormula(formula, rows) : evaluateScript(page, rows, isLaterSlice));
  if (page.observer) await page.observer.formula?.(rows, evaluation);
  const { result, beforeFirstLoad } = evaluation;
  noteRows(page, "beforeFirstLoad", beforeFirstLoad);
  return result;
}

function withLags(page: Page, slice: Rows, counted: ReadonlyMap<number, Float64Array>, from: number): Rows {
  for (const [index, all] of counted) {
    const variable = page.column.derivation.variables[index] as Variable;
    const values = all.subarray(from, from + slice.times.length);
    const lagged = laggedValues(variable, slice.carry, slice.times, slice.variables[index] as Float64Array, values);
    slice.variables[index] = withDefault(page, variable, lagged);
  }
  return slice;
}

/**
 * For rows that depend on those before them: a slice at a time, with a checkpoint between slices.
 * The result ends before a slice whose script is still running.
 */
async function resultInSlices(
  page: Page,
  rows: Rows,
  counted: ReadonlyMap<number, Float64Array>,
  checkpoints: Checkpoint[],
) {
  const { times, carry } = rows;
  const result = newColumn(times.length);
  for (let from = 0, to = 0; from < times.length; from = to) {
    const before = new Map(carry);
    const length = Math.max(ROWS_PER_CHECKPOINT, ROWS_PER_CARRIED_SAMPLE * carrySize(carry));
    to = from + (page.column.derivation.script ? SCRIPT_PAGE_ROWS : length);
    try {
      await scratchAcrossAwaits(async () => {
        result.set(await resultOf(page, withLags(page, sliceRows(rows, from, to), counted, from), from > 0), from);
      });
    } catch (error) {
      if (from === 0 || !(error instanceof StillRunning)) throw error;
      carry.clear();
      for (const [key, remembered] of before) carry.set(key, remembered);
      return result.subarray(0, from);
    }
    if (from > 0) checkpoints.push({ time: times[from] as number, state: carryToText(before, page.pool) });
  }
  return result;
}

export interface DerivedRows extends Samples {
  checkpoints: Checkpoint[];
  /** The time from which the rows are left for later; Infinity if none is. */
  end: number;
}

/** There is at least one row. Advances `carry`, and adds to the page's faults. */
export async function evaluateRows(page: Page, times: Float64Array, carry: Carry): Promise<DerivedRows> {
  const { column, grid, pool, zone, references } = page;
  const { variables, counted, crowded } = await readVariables(page, times);
  const inSlices = carriesState(column);
  // Slices ask for these again and again, each in its own scratch.
  const once = (make: () => Float64Array) =>
    inSlices
      ? (
          (made) => () =>
            made
        )(make())
      : make;
  const rows: Rows = {
    times,
    ends: once(() => (grid === INSTANTS ? times : endsOf(times, grid))),
    lasts: once(() => lastMillisecondsOf(times, grid)),
    variables,
    allowNulls: column.derivation.allowNulls,
    pool,
    zone,
    references,
    carry,
    feedback: feedbackOf(page, times, crowded),
  };
  const checkpoints: Checkpoint[] = [];
  const result = inSlices ? await resultInSlices(page, rows, counted, checkpoints) : await resultOf(page, rows);
  if (grid === INSTANTS) for (const range of crowded) noteRows(page, "severalMembers", cellsOf(times, range));

  const done = times.subarray(0, result.length);
  const end = times[result.length] ?? Infinity;
  const fitted = fitting(page, done, withGaps(result, crowded));
  // A point shows its last row, so it must also know when that is a gap.
  if (column.kind !== "POINT") return { times: fitted.times, values: fitted.values, checkpoints, end };
  return { times: done, values: gather(fitted.times, fitted.values, done, "own"), checkpoints, end };
}

/** The rows that the column can store. The others are gaps, or are added to the page's faults. */
export function fitting(page: Page, times: Float64Array, result: Float64Array): Samples {
  const fitted = fitRows(times, result, page.column, page.pool);
  noteRows(page, "notFinite", fitted.faults.notFinite);
  noteRows(page, "misfit", fitted.faults.misfit);
  return fitted;
}
