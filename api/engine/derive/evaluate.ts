// Derives one page: each variable's value in its rows, and then the formula's.
import { endsOf, lastMillisecondsOf } from "../../../core-wasm/grid.ts";
import { newColumn, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { concatenate, filledColumn, type Samples } from "../../../core-wasm/samples.ts";
import { combineInto, gather } from "../../../core-wasm/windows.ts";
import type { Checkpoint } from "../../../db/checkpoints.ts";
import type { Variable } from "../../language/definitions.ts";
import { INSTANTS } from "../../time/grid.ts";
import { normalize } from "../../time/ranges.ts";
import { type Carry, carrySize, carryToText } from "../formula/carry.ts";
import { evaluateFormula } from "../formula/evaluate.ts";
import { fitRows } from "../formula/fit.ts";
import { type Rows, sliceRows } from "../formula/rows.ts";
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

async function resultOf(page: Page, rows: Rows): Promise<Float64Array> {
  const evaluation = await evaluateFormula(page.column.derivation.formula, rows);
  if (page.observer) await page.observer.formula(rows, evaluation);
  const { result, beforeFirstLoad } = evaluation;
  noteRows(page, "beforeFirstLoad", beforeFirstLoad);
  return result;
}

/** For rows that depend on those before them: a slice at a time, with a checkpoint between slices. */
async function resultInSlices(
  page: Page,
  rows: Rows,
  counted: ReadonlyMap<number, Float64Array>,
  checkpoints: Checkpoint[],
) {
  const { times, carry } = rows;
  const result = newColumn(times.length);
  for (let from = 0, to = 0; from < times.length; from = to) {
    if (from > 0) checkpoints.push({ time: times[from] as number, state: carryToText(carry, page.pool) });
    to = from + Math.max(ROWS_PER_CHECKPOINT, ROWS_PER_CARRIED_SAMPLE * carrySize(carry));
    await scratchAcrossAwaits(async () => {
      const slice = sliceRows(rows, from, to);
      for (const [index, values] of counted) {
        const variable = page.column.derivation.variables[index] as Variable;
        const lagged = laggedValues(
          variable,
          carry,
          slice.times,
          slice.variables[index] as Float64Array,
          values.subarray(from, to),
        );
        slice.variables[index] = withDefault(page, variable, lagged);
      }
      result.set(await resultOf(page, slice), from);
    });
  }
  return result;
}

export interface DerivedRows extends Samples {
  checkpoints: Checkpoint[];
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

  const fitted = fitRows(times, withGaps(result, crowded), column, pool);
  noteRows(page, "notFinite", fitted.faults.notFinite);
  noteRows(page, "misfit", fitted.faults.misfit);
  // A point shows its last row, so it must also know when that is a gap.
  if (column.kind === "POINT") return { times, values: gather(fitted.times, fitted.values, times, "own"), checkpoints };
  return { times: fitted.times, values: fitted.values, checkpoints };
}
