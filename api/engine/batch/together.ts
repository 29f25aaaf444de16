// Derives many streams of one column as one page. Those that need more than values are set apart, unchanged.

import type { StreamRows } from "../../../core-wasm/batch/fans.ts";
import type { Plans } from "../../../core-wasm/batch/plans.ts";
import { variableInCore } from "../../../core-wasm/batch/variables.ts";
import { scratch, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { NO_SAMPLES } from "../../../core-wasm/samples.ts";
import { Refusal } from "../../errors.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import type { Formula } from "../../language/formula/formula.ts";
import { isText } from "../../language/value-types.ts";
import { gridOrInstants } from "../../time/grid.ts";
import { NO_TIME, type Range } from "../../time/ranges.ts";
import { requireRules } from "../../time/zones.ts";
import type { Binding, Target } from "../evaluate/bindings.ts";
import { evaluateTogether } from "../evaluate/evaluate.ts";
import { boundsOf, fitOf } from "../evaluate/formula/fit.ts";
import { columnInCore, readingOf, roleOf } from "../evaluate/in-core.ts";
import { canLoseBranches } from "../evaluate/notices/suspects.ts";
import type { Page, Surroundings } from "../evaluate/page.ts";
import { chooseRowSources } from "../evaluate/row-sources.ts";
import { findRows, firstIntervals } from "../evaluate/rows.ts";
import type { Context } from "../model/context.ts";
import { zoneOf } from "../model/names.ts";
import { carriesState, followsClock, holdsToReach } from "../model/traits.ts";
import { Damage } from "../storage/damage.ts";
import type { BatchInput } from "./load.ts";
import { targetsOf } from "./load.ts";
import { type Noticed, sparePastNotices } from "./old-notices.ts";
import { type Destination, storeEdits } from "./store.ts";

/** A page's columns then stay in the processor's cache. */
const ROWS_PER_PAGE = 16_384;
const HOST_FOLDS_PER_PAGE = 256;

/** Whether each of its rows follows from stored inputs alone, and is stored as a plain number. */
export function canDeriveTogether(column: DerivedColumn): boolean {
  const { formula, variables, schedule } = column.derivation;
  if (!formula || schedule || followsClock(column) || carriesState(column)) return false;
  if (column.kind === "POINT" || column.references || column.values || isText(column.type)) return false;
  // A regular stream also has a row at each load of a map.
  if (!column.cycle && formula.maps.length > 0) return false;
  return variables.every((each) => each.input.id !== column.id && !holdsToReach(each) && !canLoseBranches(each));
}

export interface Together extends Destination {
  surroundings: Surroundings;
  inputs: readonly BatchInput[];
  noticed: readonly Noticed[];
}

/** Sets apart the streams that have a row which passes a test. */
function setApartBy(plans: Plans, { streams, offsets }: StreamRows, passes: (row: number) => boolean): void {
  for (const [i, stream] of streams.entries()) {
    let row = offsets[i] as number;
    while (row < (offsets[i + 1] as number) && !passes(row)) row++;
    if (row < (offsets[i + 1] as number)) plans.setApart(stream);
  }
}

/** The rows of a page's only stream. Null if they take more than a page, or a sample among them is faulty. */
async function rowsOfOne(page: Page, { plans, inputs }: Together, { streams, offsets }: StreamRows) {
  const stream = streams[0] as number;
  const bindings = inputs.map((input, i) => ({ ...(page.bindings[i] as Binding), targets: targetsOf(input, stream) }));
  const own: Page = { ...page, bindings, range: plans.rangesOf(stream).rows };
  const sources = chooseRowSources(own);
  const rows = sources ? own.range : firstIntervals(own.grid, own.range, own.sizes.step);
  const { times, to } = await findRows({ ...own, range: rows }, sources);
  offsets[1] = times.length;
  return to < own.range.to || page.faults.length > 0 ? null : times;
}

/** Null if the page's streams must all be set apart. */
async function evaluatePage(page: Page, together: Together, rows: StreamRows, listed: Float64Array | null) {
  try {
    const times = listed ?? (await rowsOfOne(page, together, rows));
    if (!times?.length) return times && NO_SAMPLES;
    const formula = page.column.derivation.formula as Formula;
    const { result: values, missingKeys, beforeFirstLoad } = await evaluateTogether(page, formula, times);
    if (missingKeys.length + beforeFirstLoad.length === 0) return { times, values };
    const [missing, early] = [new Set(missingKeys), new Set(beforeFirstLoad)];
    const isNoted = (time: number, row: number) => early.has(time) || (missing.has(time) && Number.isNaN(values[row]));
    setApartBy(together.plans, rows, (row) => isNoted(times[row] as number, row));
    return { times, values };
  } catch (error) {
    // The stream that is to blame meets it again by itself.
    if (error instanceof Damage || error instanceof Refusal) return null;
    throw error;
  } finally {
    // What was decoded for the rows goes with this page's memory.
    for (const input of listed ? [] : together.inputs) {
      for (const target of targetsOf(input, rows.streams[0] as number)) target.decoded = undefined;
    }
  }
}

/**
 * Tells the prefetcher of the chunks that the streams will read, and cuts the streams into parts that no page crosses.
 * So a page reads only what the prefetcher holds at once, and ends soon even if the host must fold every target.
 */
function prefetch(
  { surroundings, plans, inputs }: Together,
  derivation: number,
  pointers: number[],
  streams: Int32Array,
) {
  const reads = new Map<number, { target: Target; windows: Range }[]>();
  for (const [i, { variable, columns, targetAt }] of inputs.entries()) {
    if (variable.fan === "CARDINALITYCOUNT") continue;
    plans.forEachUnread(derivation, pointers[i] as number, streams, columns.positions.length, (stream, at, windows) => {
      const read = { target: targetAt(at), windows };
      if (!reads.get(stream)?.push(read)) reads.set(stream, [read]);
    });
  }
  const parts: Int32Array[] = [];
  let [start, firstBatch, targets] = [0, Infinity, 0];
  for (let at = 0; reads.size > 0 && at < streams.length; at++) {
    let isFull = false;
    for (const { target, windows } of reads.get(streams[at] as number) ?? []) {
      // One more millisecond brings the sample that ends a step.
      const range = { from: target.grid.startOf(windows.from), to: windows.to + 1 };
      target.batch = surroundings.prefetcher.add(target.reader, range);
      if (target.batch >= 0) firstBatch = Math.min(firstBatch, target.batch);
      isFull = ++targets >= HOST_FOLDS_PER_PAGE || target.batch > firstBatch;
    }
    if (!isFull) continue;
    parts.push(streams.subarray(start, at + 1));
    [start, firstBatch, targets] = [at + 1, Infinity, 0];
  }
  return start < streams.length ? [...parts, streams.subarray(start)] : parts;
}

/** For streams whose components have the same own zone. `isOver` is asked between pages. Gives whether it came to all. */
export async function deriveInZone(
  context: Context,
  together: Together,
  ownZone: string | null,
  streams: Int32Array,
  isOver: () => boolean,
): Promise<boolean> {
  const { surroundings, plans, inputs } = together;
  const { column, sizes } = surroundings;
  const zone = zoneOf(column.template, ownZone);
  // Local times in the definition, such as EFFECTIVE, are in the table's zone.
  if (column.template.zone) requireRules(column.template.zone);
  const grid = gridOrInstants(column.cycle, zone);
  const bound = inputs.map(({ variable, columns, targetAt }, i) => {
    const windows = gridOrInstants(variable.cycle, zone);
    const filterZone = zoneOf(variable.input.template, ownZone ?? column.template.zone);
    const binding: Binding = { variable, targets: [], windows, filterZone, lacks: [] };
    return {
      binding,
      targetAt,
      pointer: variableInCore(readingOf(variable), roleOf(column, i, false), windows, columns),
    };
  });
  const pointers = bound.map(({ pointer }) => pointer);
  const derivation = columnInCore(column, grid, context.now, pointers);
  const wantedRows = Math.min(ROWS_PER_PAGE, sizes.step >> 1 || 1);
  const mostRows = Math.max(1, sizes.step - wantedRows);
  plans.plan(derivation, streams, mostRows);
  sparePastNotices(plans, together.noticed);
  const parts = scratch(() => prefetch(together, derivation, pointers, streams));

  const setApart = (stream: number) => plans.setApart(stream);
  async function derivePage(waiting: Int32Array): Promise<Int32Array> {
    const { times: listed, rest, ...rows } = plans.takeRows(derivation, waiting, wantedRows, mostRows);
    const bindings = bound.map(({ binding, ...batch }) => ({ ...binding, batch: { ...batch, ...rows, setApart } }));
    // What is left out serves only scripts, and streams that follow the clock.
    const shared = { zone, grid, bindings, range: NO_TIME, upTo: Infinity, pool: new TextPool(), faults: [] };
    const page: Partial<Page> = { ...surroundings, ...shared };
    const derived = await evaluatePage(page as Page, together, rows, listed);
    if (derived) await storeEdits(context, together, plans.fit(rows, derived, fitOf(column.type), boundsOf(column)));
    else rows.streams.forEach(setApart);
    return rest;
  }

  let pages = 0;
  for (const part of parts) {
    for (let waiting = part; waiting.length > 0; ) {
      if (pages++ > 0 && isOver()) return false;
      waiting = await scratchAcrossAwaits(() => derivePage(waiting));
    }
  }
  return true;
}
