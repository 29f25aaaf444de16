// Evaluates pages of a script in series mode.
import { startsOf } from "../../../../core-wasm/grid.ts";
import { inCore, scratchAcrossAwaits } from "../../../../core-wasm/host.ts";
import { TextPool } from "../../../../core-wasm/pool.ts";
import {
  concatenate,
  lowerBound,
  NO_CELLS,
  NO_SAMPLES,
  type Samples,
  samplesWithin,
} from "../../../../core-wasm/samples.ts";
import { MAX_SCRIPT_PAGE_SAMPLES } from "../../../limits.ts";
import { type Grid, gridOf, widen } from "../../../time/grid.ts";
import { NO_TIME, overlap, type Range } from "../../../time/ranges.ts";
import { writeStamp } from "../../../time/stamps.ts";
import type { Context } from "../../model/context.ts";
import { inTimeOrder } from "../../storage/time-order.ts";
import { evaluateRows, fitting } from "../evaluate.ts";
import type { DerivedRows, Page } from "../page.ts";
import { firstRowsOf, freshPage } from "../pages.ts";
import { callScript, cellsToSend, scriptError } from "./calls.ts";
import { Interruption, type Snapshot } from "./interruption.ts";
import { pagingOf, type View } from "./views.ts";

/** About how many samples of each variable go into one call. */
const SAMPLES_PER_CALL = 32_768;

export const isPointView = ({ page }: View): boolean => page.bindings[0]?.variable.input.kind === "POINT";

async function valuesAt(page: Page, times: Float64Array): Promise<Samples> {
  const rows = await evaluateRows(page, times, new Map());
  return { times: rows.times.slice(), values: rows.values.slice() };
}

/** Reads all of a range up to `needed`, and goes on until it has a call's worth. It is complete before `to`. */
async function readView(context: Context, { page: base, bounds }: View, range: Range, needed: number) {
  const parts: Samples[] = [];
  const sizes = { ...base.sizes, step: Math.min(base.sizes.step, SAMPLES_PER_CALL) };
  const rows = overlap(range, bounds.rows ?? NO_TIME);
  let { from } = rows;
  for (
    let count = 0;
    from < rows.to && (from < needed || count < sizes.step) && count <= 2 * MAX_SCRIPT_PAGE_SAMPLES;
  ) {
    const page = freshPage(context, { ...base, sizes }, { from, to: rows.to });
    const part = await scratchAcrossAwaits(async () => {
      const times = await firstRowsOf(page, Infinity, true);
      return times.length > 0 ? valuesAt(page, times) : NO_SAMPLES;
    });
    parts.push(part);
    count += part.times.length;
    from = page.range.to;
  }
  const [times, values] = [
    concatenate(parts.map(({ times }) => times)),
    concatenate(parts.map(({ values }) => values)),
  ];
  return { times, values, to: from < rows.to ? from : Infinity };
}

/** The starts of the pages in a range that hold a sample. */
function pagesWithSamples(grid: Grid, inputs: readonly Samples[], { from, to }: Range): Float64Array {
  const starts: number[] = [];
  const firstFrom = (time: number) =>
    Math.min(...inputs.map(({ times }) => times[lowerBound(times, time)] ?? Infinity));
  for (let time = firstFrom(from); time < to; time = firstFrom(grid.endOf(time))) starts.push(grid.startOf(time));
  return inCore(starts);
}

function refuseOffGrid(page: Page, pages: Grid, times: Float64Array): void {
  const { name, cycle } = page.column;
  const starts = cycle && times.length > 0 ? startsOf(times, page.grid) : times;
  const stray = starts === times ? undefined : times.find((time, i) => time !== starts[i]);
  if (stray === undefined) return;
  const message = `\`${name}\` has a sample at ${writeStamp(stray)}, which is not the start of an interval of '${cycle?.name}'`;
  throw scriptError(page, { message, line: null, time: pages.startOf(stray) });
}

export interface DerivedPages extends DerivedRows {
  /** What each variable held. A point has a sample at the start of each page. */
  inputs: Samples[];
}

/** All that one call of the script needs. */
interface PageInputs {
  starts: Float64Array;
  /** Where the pages that were not read begin. */
  end: number;
  inputs: Samples[];
  columns: Float64Array[];
  texts: TextPool;
}

async function runPages(page: Page, { starts, end, inputs, columns, texts }: PageInputs): Promise<DerivedPages> {
  const reply = await callScript(page, { columns, texts, state: null, mayStop: false });
  const [times = NO_CELLS, values = NO_CELLS] = reply.columns;
  const given = samplesWithin(inTimeOrder({ times, values }), page.range);
  refuseOffGrid(page, gridOf(pagingOf(page).page, page.zone), given.times);
  const fitted = fitting(page, inCore(given.times), inCore(given.values));
  return {
    times: fitted.times,
    values: fitted.values,
    checkpoints: [],
    end: starts[reply.header.pages] ?? end,
    inputs,
  };
}

function snapshotOf({ range, pool, faults }: Page, read: PageInputs): Snapshot<DerivedPages> {
  const starts = read.starts.slice();
  const columns = read.columns.map((cells) => cells.slice());
  const inputs = read.inputs.map(({ times, values }) => ({ times: times.slice(), values: values.slice() }));
  const { end, texts } = read;
  return {
    range,
    times: starts,
    pool,
    faults: [...faults],
    cells: 2 * columns.reduce((sum, { length }) => sum + length, 0),
    evaluate(later) {
      const held = inputs.map(({ times, values }) => ({ times: inCore(times), values: inCore(values) }));
      return runPages(later, { starts, end, inputs: held, columns, texts });
    },
  };
}

/** Runs the first pages of `page.range`, which is finite and not empty. Call it inside `exclusively`. */
export async function evaluateSeries(context: Context, page: Page, views: readonly View[]): Promise<DerivedPages> {
  const { page: cycle, lookBackMs, lookAheadMs } = pagingOf(page);
  const grid = gridOf(cycle, page.zone);
  const whole = widen(grid, page.range);
  const needed = grid.endOf(whole.from) + lookAheadMs;
  const viewOf = (view: View): View => ({ ...view, page: { ...view.page, pool: page.pool, faults: page.faults } });
  const inputs: Samples[] = [];
  for (const view of views) {
    const read = await readView(
      context,
      viewOf(view),
      { from: whole.from - lookBackMs, to: whole.to + lookAheadMs },
      needed,
    );
    inputs.push(read);
    whole.to = Math.min(whole.to, Math.max(grid.startOf(read.to - lookAheadMs), grid.endOf(whole.from)));
  }
  const starts = pagesWithSamples(grid, inputs, whole);
  if (starts.length === 0) return { times: NO_CELLS, values: NO_CELLS, checkpoints: [], end: whole.to, inputs };

  const ends = starts.map(grid.endOf);
  const texts = new TextPool();
  const columns = [starts, ends];
  for (const [i, view] of views.entries()) {
    const isPoint = isPointView(view);
    if (isPoint) inputs[i] = await valuesAt(freshPage(context, viewOf(view).page, whole), starts);
    const { times, values } = inputs[i] as Samples;
    const firsts = starts.map((start) => lowerBound(times, isPoint ? start : start - lookBackMs));
    const lasts = ends.map((end) => lowerBound(times, isPoint ? end : end + lookAheadMs));
    const crowded = starts.find((_, at) => (lasts[at] as number) - (firsts[at] as number) > MAX_SCRIPT_PAGE_SAMPLES);
    if (crowded !== undefined) {
      const message = `a variable has more than MAX_SCRIPT_PAGE_SAMPLES (${MAX_SCRIPT_PAGE_SAMPLES}); give it a shorter PAGE`;
      throw scriptError(page, { message, line: null, time: crowded });
    }
    columns.push(times, cellsToSend(page, i, values, texts), firsts, lasts);
  }
  const read = { starts, end: whole.to, inputs, columns, texts };
  try {
    return await runPages(page, read);
  } catch (error) {
    if (error instanceof Interruption) error.snapshot = snapshotOf(page, read);
    throw error;
  }
}
