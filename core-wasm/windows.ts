import { type Grid, gridInCore } from "./grid.ts";
import { kernels, newColumn, pointerTo } from "./host.ts";
import { concatenate, NO_CELLS, type Samples } from "./samples.ts";
import { newSum, type Sum } from "./sums.ts";

const wasm = kernels<{
  foldWindows(...parameters: number[]): number;
  thinWindows(...parameters: number[]): number;
  finishWindows(finish: number, values: number, extras: number, count: number, perMs: number, out: number): number;
  gather(...parameters: number[]): void;
  combine(how: number, totals: number, values: number, count: number): void;
}>();

// In the order of the kernels' enums.
export const FOLDS = { sum: 0, min: 1, max: 2, first: 3, last: 4, hold: 5 };
export const FINISHES = { value: 0, extra: 1, mean: 2, timeWeightedMean: 3, integral: 4 };
export const COMBINATIONS = { add: 0, min: 1, max: 2, count: 3, fill: 4, divide: 5, subtract: 6, mask: 7, unmask: 8 };

export type Combination = keyof typeof COMBINATIONS;
export type Finish = keyof typeof FINISHES;
export type Fold = keyof typeof FOLDS;

/** A rollup that is not finished, for each of some windows or rows. */
export interface Partials {
  values: Float64Array;
  /** The count of samples for a sum, the duration for holds, else the time of the sample that gave the value. */
  extras: Float64Array;
}

/** One target's windows that hold a sample, in order. */
export interface Windows extends Partials {
  starts: Float64Array;
  /** The last millisecond of each one's last sample. */
  lasts: Float64Array;
  /** The last window's sum before it was rounded, so that later samples can go on from it. On the heap. */
  openSum?: Sum;
}

export const NO_WINDOWS: Windows = { starts: NO_CELLS, values: NO_CELLS, extras: NO_CELLS, lasts: NO_CELLS };

export const mapWindows = (windows: Windows, change: (column: Float64Array) => Float64Array): Windows => ({
  starts: change(windows.starts),
  values: change(windows.values),
  extras: change(windows.extras),
  lasts: change(windows.lasts),
  openSum: windows.openSum,
});

export const pointersTo = ({ starts, values, extras, lasts }: Windows) =>
  [starts, values, extras, lasts].map(pointerTo);

/** A copy of the windows with room for `more`. */
export function withRoom(windows: Windows, more: number): Windows {
  return mapWindows(windows, (column) => {
    const longer = newColumn(column.length + more);
    longer.set(column);
    return longer;
  });
}

/** Folds later samples, each at its time plus `shift`, into the windows so far. */
export function foldWindows(
  fold: Fold,
  sofar: Windows,
  { times, values }: Samples,
  shift: number,
  grid: Grid,
): Windows {
  if (times.length === 0) return sofar;
  const out = withRoom(sofar, times.length);
  const sum = sofar.openSum ? concatenate([sofar.openSum]) : newSum();
  const count = wasm.foldWindows(
    FOLDS[fold],
    pointerTo(times),
    pointerTo(values),
    times.length,
    shift,
    gridInCore(grid),
    ...pointersTo(out),
    sofar.starts.length,
    sum.byteOffset,
  );
  if (fold === "sum") out.openSum = sum.slice();
  return mapWindows(out, (column) => column.subarray(0, count));
}

/** Only the windows that rows with these window starts can read, and those that later samples can change. */
export function thinWindows(windows: Windows, wanted: Float64Array): Windows {
  const out = withRoom(windows, 0);
  const count = wasm.thinWindows(...pointersTo(out), out.starts.length, pointerTo(wanted), wanted.length);
  return mapWindows(out, (column) => column.subarray(0, count));
}

/** What is made of each window's two numbers. It may be one of their columns. `perMs` is an integral's unit of time. */
export function finishWindows(finish: Finish, { values, extras }: Partials, perMs: number): Float64Array {
  if (finish === "value") return values;
  if (finish === "extra") return extras;
  const out = newColumn(values.length);
  wasm.finishWindows(FINISHES[finish], pointerTo(values), pointerTo(extras), out.length, perMs, out.byteOffset);
  return out;
}

/** Which window a row reads: its own, its own or else the latest before it, or only the latter. */
export type Reading = "own" | "ownOrEarlier" | "earlierIfNoOwn";

/** For each wanted window start, the cell of the window that it reads, or a gap. It may be `cells` itself. */
export function gather(
  starts: Float64Array,
  cells: Float64Array,
  wanted: Float64Array,
  reading: Reading,
): Float64Array {
  const [from, to] = [pointerTo(starts), pointerTo(wanted)];
  const [own, fill] = [reading !== "earlierIfNoOwn", reading !== "own"];
  if (own && from === to && starts.length >= wanted.length) return cells.subarray(0, wanted.length);
  const out = newColumn(wanted.length);
  wasm.gather(from, pointerTo(cells), starts.length, to, wanted.length, Number(own), Number(fill), out.byteOffset);
  return out;
}

/** Folds `values` row by row into `totals`, which is in the core's memory, and gives `totals`. */
export function combineInto(totals: Float64Array, how: Combination, values: Float64Array): Float64Array {
  wasm.combine(COMBINATIONS[how], totals.byteOffset, pointerTo(values), values.length);
  return totals;
}
