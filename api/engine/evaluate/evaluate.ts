// Derives one page: runs the formula or the script over its rows.

import { endsOf, lastMillisecondsOf } from "../../../core-wasm/grid.ts";
import { inCore, newColumn, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import type { Samples } from "../../../core-wasm/samples.ts";
import { gather } from "../../../core-wasm/windows.ts";
import type { Checkpoint } from "../../../db/queries/checkpoints.ts";
import type { Formula } from "../../language/formula/formula.ts";
import { SCRIPT_PAGE_ROWS } from "../../limits.ts";
import { INSTANTS } from "../../time/grid.ts";
import type { Cause } from "../model/faults.ts";
import { carriesState } from "../model/traits.ts";
import { type Carry, carrySize, carryToText } from "./formula/carry.ts";
import { evaluateFormula } from "./formula/evaluate.ts";
import { fitRows } from "./formula/fit.ts";
import { type Rows, sliceRows } from "./formula/rows.ts";
import { noteChanges, noteLacks, noteMissingKeys } from "./notices/blame.ts";
import { rowsWithChanges } from "./notices/changed-windows.ts";
import type { DerivedRows, Page } from "./page.ts";
import { feedbackOf, readVariables, withGaps, withLags } from "./row-inputs.ts";
import { cellsOf } from "./row-windows.ts";
import { Interruption, type Snapshot, StillRunning } from "./scripts/interruption.ts";
import { evaluateScript } from "./scripts/row-mode.ts";

/** A repair replays at most this many rows before the first that is stale, or more where the carry is large. */
const ROWS_PER_CHECKPOINT = 2048;
const ROWS_PER_CARRIED_SAMPLE = 16;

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

type RowInputs = Awaited<ReturnType<typeof readVariables>> & { changedRows: readonly number[] };

/** Copies the inputs of the first rows. */
function snapshotOf(page: Page, allTimes: Float64Array, all: RowInputs, rows: number): Snapshot {
  const times = allTimes.slice(0, rows);
  const variables = all.variables.map((cells) => cells.slice(0, rows));
  const counted = [...all.counted].map(([index, cells]) => [index, cells.slice(0, rows)] as const);
  const { crowded, changedRows } = all;
  const end = allTimes[rows] ?? Infinity;
  return {
    range: { from: page.range.from, to: Math.min(end, page.range.to) },
    times,
    pool: page.pool,
    faults: [...page.faults],
    cells: times.length * (1 + variables.length + counted.length),
    async evaluate(later, carry) {
      const inputs = {
        variables: variables.map(inCore),
        counted: new Map(counted.map(([i, cells]) => [i, inCore(cells)])),
        crowded,
        changedRows,
      };
      return { ...(await evaluateInputs(later, inCore(times), inputs, carry)), end };
    },
  };
}

/**
 * For rows that depend on those before them: a slice at a time, with a checkpoint between slices.
 * The result ends before a slice whose script is still running.
 */
async function resultInSlices(page: Page, rows: Rows, inputs: RowInputs, checkpoints: Checkpoint[]) {
  const { times, carry } = rows;
  const { counted } = inputs;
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
      if (from === 0 || !(error instanceof StillRunning)) {
        if (error instanceof Interruption) error.snapshot = snapshotOf(page, times, inputs, to);
        throw error;
      }
      carry.clear();
      for (const [key, remembered] of before) carry.set(key, remembered);
      return result.subarray(0, from);
    }
    if (from > 0) checkpoints.push({ time: times[from] as number, state: carryToText(before, page.pool) });
  }
  return result;
}

/** There is at least one row. Advances `carry`, and adds to the page's faults. */
export async function evaluateRows(page: Page, times: Float64Array, carry: Carry): Promise<DerivedRows> {
  const { variables, counted, crowded } = await readVariables(page, times);
  const changedRows = await rowsWithChanges(page, times);
  return evaluateInputs(page, times, { variables, counted, crowded, changedRows }, carry);
}

function formulaRows(
  page: Page,
  times: Float64Array,
  inputs: Pick<RowInputs, "variables" | "crowded">,
  carry: Carry,
): Rows & { missingKeys: number[] } {
  const { column, grid, pool, zone, references } = page;
  const { variables, crowded } = inputs;
  const inSlices = carriesState(column);
  // Slices ask for these again and again, each in its own scratch.
  const once = (make: () => Float64Array) => {
    const made = inSlices ? make() : null;
    return () => made ?? make();
  };
  return {
    times,
    ends: once(() => (grid === INSTANTS ? times : endsOf(times, grid))),
    lasts: once(() => lastMillisecondsOf(times, grid)),
    variables,
    allowNulls: column.derivation.allowNulls,
    pool,
    zone,
    references,
    missingKeys: [],
    carry,
    feedback: feedbackOf(page, times, crowded),
  };
}

/**
 * For the rows of many streams, of a formula that carries no state. It notes nothing, but gives the times at which some
 * stream's row looked up a key that is missing, or a map before its first load.
 */
export async function evaluateTogether(page: Page, formula: Formula, times: Float64Array) {
  const rows = formulaRows(page, times, await readVariables(page, times), new Map());
  const { result, beforeFirstLoad } = await evaluateFormula(formula, rows);
  return { result, missingKeys: rows.missingKeys, beforeFirstLoad };
}

async function evaluateInputs(page: Page, times: Float64Array, inputs: RowInputs, carry: Carry): Promise<DerivedRows> {
  const { column, grid } = page;
  const { variables, crowded } = inputs;
  const inSlices = carriesState(column);
  const rows = formulaRows(page, times, inputs, carry);
  const checkpoints: Checkpoint[] = [];
  const result = inSlices ? await resultInSlices(page, rows, inputs, checkpoints) : await resultOf(page, rows);
  if (grid === INSTANTS) for (const range of crowded) noteRows(page, "severalMembers", cellsOf(times, range));

  const done = times.subarray(0, result.length);
  const end = times[result.length] ?? Infinity;
  const evaluated = { times: done, variables, result: withGaps(result, crowded) };
  noteLacks(page, evaluated);
  noteMissingKeys(page, evaluated, rows.missingKeys);
  noteChanges(page, evaluated, inputs.changedRows);
  const fitted = fitting(page, done, evaluated.result);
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
