// What is derived now of each stream of a batch, and what came of it: see assembly/batch/plans.ts and results.ts.

import { allFit, allWithin, type Fit, fitCodeOf } from "../formula.ts";
import { inCore, kernels, newColumn, newIndexes, pointerTo } from "../host.ts";
import type { Range, Samples } from "../samples.ts";
import type { StreamRows } from "./fans.ts";
import { KEPT_FOLDS } from "./kept-folds.ts";

type Kernel = (...parameters: number[]) => number;

const wasm =
  kernels<
    Record<
      "startPlans" | "planStreams" | "findUnread" | "planRows" | "fitStreams" | "takeEdits" | "recordResults",
      Kernel
    >
  >();

const PLAN_CELLS = 16;
const FIELDS = { rowsFrom: 0, rowsTo: 1, from: 6, to: 7, stage: 15 };
const STAGES = ["planned", "apart", "derived"] as const;

export type Stage = (typeof STAGES)[number];

export interface Entries {
  /** Each entry's stream. */
  positions: Int32Array;
  froms: Float64Array;
  tos: Float64Array;
  tickets: Float64Array;
}

/** Samples for each of some streams, and the `from` and `to` of the range that they replace. */
export interface Edits extends Samples, StreamRows {
  cleared: Float64Array;
}

/** A stream is known by the position of its head. Valid until the enclosing `scratch` ends. */
export class Plans {
  private readonly cells: Float64Array;
  /** The streams, in the order of their first entries. */
  readonly order: Int32Array;

  constructor(
    private readonly heads: Float64Array,
    private readonly count: number,
    { positions, froms, tos, tickets }: Entries,
  ) {
    this.cells = newColumn(count * PLAN_CELLS);
    this.order = newIndexes(count);
    const entries = [positions.byteOffset, ...[froms, tos, tickets].map(pointerTo), positions.length];
    wasm.startPlans(heads.byteOffset, count, ...entries, this.cells.byteOffset, this.order.byteOffset);
  }

  stageOf(stream: number): Stage {
    return STAGES[this.cells[stream * PLAN_CELLS + FIELDS.stage] as number] as Stage;
  }

  /** The range whose stored rows are replaced, and the part of it in which the stream has rows now. */
  rangesOf(stream: number): { replaced: Range; rows: Range } {
    const cell = (field: number) => this.cells[stream * PLAN_CELLS + field] as number;
    const [from, to] = [cell(FIELDS.from), cell(FIELDS.to)];
    const rows = { from: Math.max(from, cell(FIELDS.rowsFrom)), to: Math.min(to, cell(FIELDS.rowsTo)) };
    return { replaced: { from, to }, rows };
  }

  setApart(stream: number): void {
    this.cells[stream * PLAN_CELLS + FIELDS.stage] = STAGES.indexOf("apart");
  }

  /** Finds the streams' bounds and stale rows. One with more than `mostRows` of those is set apart. */
  plan(derivation: number, streams: Int32Array, mostRows: number): void {
    const { heads, cells } = this;
    wasm.planStreams(derivation, heads.byteOffset, cells.byteOffset, streams.byteOffset, streams.length, mostRows);
  }

  /** Visits the targets whose chunks the streams will likely read, of which there are at most `targets`. */
  forEachUnread(
    derivation: number,
    variable: number,
    streams: Int32Array,
    targets: number,
    visit: (stream: number, target: number, windows: Range) => void,
  ): void {
    const out = newColumn(4 * targets);
    const planned = [this.cells.byteOffset, streams.byteOffset, streams.length];
    const count = wasm.findUnread(derivation, variable, KEPT_FOLDS, ...planned, out.byteOffset);
    for (let at = 0; at < 4 * count; at += 4) {
      visit(out[at] as number, out[at + 1] as number, { from: out[at + 2] as number, to: out[at + 3] as number });
    }
  }

  /**
   * Takes the first planned streams, until they have `wantedRows`. `rest` has those that it has not come to.
   * `times` is null for a single stream whose rows the host must find.
   */
  takeRows(derivation: number, streams: Int32Array, wantedRows: number, mostRows: number) {
    const [taken, offsets, counts] = [newIndexes(streams.length), newIndexes(streams.length + 1), newIndexes(2)];
    const times = newColumn(wantedRows + 2 * mostRows + 16);
    const planned = [this.cells.byteOffset, streams.byteOffset, streams.length];
    const outputs = [taken, offsets, times, counts].map(({ byteOffset }) => byteOffset);
    wasm.planRows(derivation, ...planned, wantedRows, mostRows, ...outputs);
    const [count = 0, next = 0] = counts;
    return {
      streams: taken.subarray(0, count),
      offsets: offsets.subarray(0, count + 1),
      times: offsets[count] === -1 ? null : times.subarray(0, offsets[count]),
      rest: streams.subarray(next),
    };
  }

  /** The rows that the column can store. A stream with a faulty row is set apart. It writes over `rows`. */
  fit(rows: StreamRows, given: Samples, fit: Fit, [least, greatest]: readonly [number, number]): Edits {
    const { streams, offsets } = rows;
    const { length } = given.times;
    const isBounded = least > -Infinity || greatest < Infinity;
    const staysAsItIs =
      streams.every((stream) => this.stageOf(stream) === "planned") &&
      allFit(given.values, fit) &&
      (!isBounded || allWithin(given.values, least, greatest));
    const times = staysAsItIs ? inCore(given.times) : newColumn(length);
    const values = staysAsItIs ? inCore(given.values) : newColumn(length);
    const cleared = newColumn(2 * streams.length);
    const count = wasm.fitStreams(
      this.cells.byteOffset,
      streams.byteOffset,
      offsets.byteOffset,
      streams.length,
      pointerTo(staysAsItIs ? times : given.times),
      pointerTo(given.values),
      fitCodeOf(fit),
      least,
      greatest,
      times.byteOffset,
      values.byteOffset,
      cleared.byteOffset,
    );
    return {
      streams: streams.subarray(0, count),
      offsets: offsets.subarray(0, count + 1),
      times: times.subarray(0, offsets[count]),
      values: values.subarray(0, offsets[count]),
      cleared: cleared.subarray(0, 2 * count),
    };
  }

  /** `changed` has the `from` and `to` of what each stream's edit changed, or NaN if it was not made. */
  noteEdits(streams: Int32Array, changed: Float64Array): void {
    wasm.takeEdits(this.cells.byteOffset, streams.byteOffset, streams.length, pointerTo(changed));
  }

  /** Puts the derived streams' bounds into their heads. Gives, on the heap, what dependents and subscribers must hear. */
  record(now: number, runMs: number) {
    const { count } = this;
    const [changes, ranges] = [newColumn(6 * count), newColumn(2 * count)];
    const [updated, counts] = [newIndexes(count), newIndexes(2)];
    const outputs = [changes, updated, ranges, counts].map(({ byteOffset }) => byteOffset);
    wasm.recordResults(this.cells.byteOffset, this.heads.byteOffset, count, now, runMs, ...outputs);
    const [changeCount = 0, updateCount = 0] = counts;
    const column = (index: number) => changes.slice(index * count, index * count + changeCount);
    return {
      changes: {
        components: column(0),
        froms: column(1),
        tos: column(2),
        tickets: column(3),
        movedFroms: column(4),
        movedTos: column(5),
      },
      updated: updated.slice(0, updateCount),
      updatedRanges: ranges.slice(0, 2 * updateCount),
    };
  }
}
