// Sums as on paper, one for each row. assembly/sums.ts has the arithmetic.
import { kernels, newColumn, pointerTo } from "./host.ts";
import type { Range, Samples } from "./samples.ts";

const wasm = kernels<{
  clearSums(sums: number, count: number): void;
  addRows(sums: number, values: number, count: number, skipsGaps: number): void;
  addSparse(...parameters: number[]): void;
  totalRows(sums: number, count: number, out: number): void;
  SUM_CELLS: WebAssembly.Global;
}>();

export const SUM_CELLS: number = wasm.SUM_CELLS.value;

/** Sums under way, of `SUM_CELLS` cells each. */
export type Sums = Float64Array;

export function newSums(count: number): Sums {
  const sums = newColumn(count * SUM_CELLS);
  wasm.clearSums(sums.byteOffset, count);
  return sums;
}

export const sumsOf = (sums: Sums, rows: Range): Sums => sums.subarray(rows.from * SUM_CELLS, rows.to * SUM_CELLS);

/** A gap is left out, or else makes its row's sum a gap. */
export function addRows(sums: Sums, values: Float64Array, gaps: "skipped" | "spread"): void {
  wasm.addRows(sums.byteOffset, pointerTo(values), values.length, Number(gaps === "skipped"));
}

/** `addRows` for a few samples among many rows: each goes to the rows whose `wanted` time is its own. */
export function addSparse(sums: Sums, wanted: Float64Array, { times, values }: Samples): void {
  wasm.addSparse(sums.byteOffset, pointerTo(wanted), wanted.length, pointerTo(times), pointerTo(values), times.length);
}

/** A gap for a row with no term. */
export function totalsOf(sums: Sums): Float64Array {
  const totals = newColumn(sums.length / SUM_CELLS);
  wasm.totalRows(sums.byteOffset, totals.length, totals.byteOffset);
  return totals;
}
