// Adds the targets of many streams to their rows' totals: see assembly/batch/fans.ts.
import { type Grid, gridInCore } from "../grid.ts";
import { doubles, kernels, newColumn, newIndexes, newRecord, pointerTo, words } from "../host.ts";
import { type Range, rangesInCore } from "../samples.ts";
import type { RowSums } from "../sums.ts";
import { COMBINATIONS, type Partials, pointersTo, type Windows } from "../windows.ts";
import { KEPT_FOLDS } from "./kept-folds.ts";

const wasm = kernels<{
  addTargets(fan: number): number;
  addWindows(fan: number, own: number, all: number, ranges: number, count: number): void;
  targetValues(fan: number, own: number, all: number, ranges: number, count: number, out: number): void;
  keepFold(...parameters: number[]): void;
}>();

const VIEWS = { split: 0, whole: 1, filling: 2 };
const NEEDS = [null, "windows", "fold"] as const;

/** How rows see their windows: split by links, whole, or (between the ends of windows) only as what fills into them. */
export type View = keyof typeof VIEWS;

/** The rows of some streams of a batch, end to end. */
export interface StreamRows {
  streams: Int32Array;
  /** Where each one's rows begin, and where the last one's end. */
  offsets: Int32Array;
}

/** A cell for each row. */
export interface RowColumns {
  /** The start of the window that it reads. */
  starts: Float64Array;
  /** It asks who the members are at the last millisecond of the interval of `askingGrid` that begins then. */
  askingTimes: Float64Array;
  askingGrid: Grid;
  /** Its last millisecond, or the clock that stands in for it, if the variable has a `MAX_AGE`. */
  lasts: Float64Array | null;
  /** 1 where its own time fails the variable's filter and 0 elsewhere, if the variable has one and is filled. */
  filteredOut: Float64Array | null;
}

/** What targets are added to: a cell for each row, in the core's memory. */
export interface Totals {
  /** Counts of the members, of those that have a value, and of all values. */
  members?: Float64Array;
  membersWithValue?: Float64Array;
  added?: Float64Array;
  sums?: RowSums;
  /** Without `keeps`, a member's values replace these. With `pooled`, they get only what fills. */
  values?: Float64Array;
  keeps?: "min" | "max";
  /** One rollup of the linked samples of all targets. */
  pooled?: Partials;
}

export interface FanOptions {
  view: View;
  takesFormer: boolean;
  /** Who rolls targets up: nobody, the host, or the core wherever it can, with kept folds or without. */
  readBy: "nobody" | "host" | "core" | "coreWithKeptFolds";
}

/** A target that the core cannot go on with. */
export interface Need extends Range {
  /** Its windows in the range, or one fold of its samples in the range. */
  wants: "windows" | "fold";
  /** Its stream's position in `StreamRows`. */
  position: number;
  target: number;
}

export type Finished = Windows & { results: Float64Array };

/** A target as the host has rolled it up. */
export interface RolledUp {
  /** The samples that count for the rows. */
  counted: Finished;
  /** All samples, with what fills from before the first row. */
  whole: Finished;
  /** When its intervals count. */
  during: readonly Range[];
}

const addressOf = (column: Float64Array | null | undefined) => (column ? pointerTo(column) : 0);

const windowsInCore = (windows: Windows, results: Float64Array) =>
  newRecord([], [...pointersTo(windows), pointerTo(results), windows.starts.length]);

function parametersOf({ counted, whole, during }: RolledUp) {
  const own = windowsInCore(counted, counted.results);
  const all = whole === counted ? own : windowsInCore(whole, whole.results);
  return [own, all, rangesInCore(during).byteOffset, during.length] as const;
}

export class Fan {
  private readonly pointer: number;

  constructor(
    private readonly variable: number,
    { streams, offsets }: StreamRows,
    rows: RowColumns,
    totals: Totals,
    { view, takesFormer, readBy }: FanOptions,
  ) {
    const { length } = rows.starts;
    const replaces = totals.values && !totals.keeps;
    this.pointer = newRecord(
      [0, 0],
      [
        0,
        0,
        variable,
        readBy === "coreWithKeptFolds" ? KEPT_FOLDS : 0,
        streams.byteOffset,
        streams.length,
        offsets.byteOffset,
        addressOf(rows.starts),
        addressOf(rows.askingTimes),
        gridInCore(rows.askingGrid),
        addressOf(rows.lasts),
        addressOf(rows.filteredOut),
        VIEWS[view],
        readBy !== "nobody",
        readBy === "host",
        takesFormer,
        addressOf(totals.members),
        addressOf(totals.membersWithValue),
        addressOf(totals.added),
        addressOf(totals.values),
        replaces ? -1 : COMBINATIONS[totals.keeps ?? "add"],
        ...(totals.sums?.columns ?? [0, 0, 0]),
        addressOf(totals.pooled?.values),
        addressOf(totals.pooled?.extras),
        newColumn(length).byteOffset,
        newColumn(length).byteOffset,
        newColumn(length).byteOffset,
        newIndexes(2 * length + 4).byteOffset,
      ],
    );
  }

  /** Adds targets until all are in, or one needs the host. */
  advance(): Need | null {
    const wants = NEEDS[wasm.addTargets(this.pointer)];
    if (!wants) return null;
    const [cell, word] = [this.pointer >> 3, (this.pointer >> 2) + 4];
    const [from, to] = [doubles[cell] as number, doubles[cell + 1] as number];
    return { wants, from, to, position: words[word] as number, target: words[word + 1] as number };
  }

  /** Answers a need for windows. */
  add(target: RolledUp): void {
    wasm.addWindows(this.pointer, ...parametersOf(target));
  }

  /** Answers a need for a fold. `windows` has at most one. */
  keep({ target, from, to }: Need, windows: Windows): void {
    const folded = windowsInCore(windows, windows.values);
    wasm.keepFold(KEPT_FOLDS, this.variable, target, from, to, folded, addressOf(windows.openSum));
  }

  /** Passes over the stream that has a need. */
  skip({ position }: Need): void {
    words.set([position + 1, 0], (this.pointer >> 2) + 4);
  }

  /** What the target that needs windows gives the first row: from that row's own window, and as a member. */
  valuesOf(target: RolledUp): { own: number; asMember: number } {
    const out = newColumn(2);
    wasm.targetValues(this.pointer, ...parametersOf(target), out.byteOffset);
    return { own: out[0] as number, asMember: out[1] as number };
  }
}
