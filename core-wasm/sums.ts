// Sums as on paper. assembly/sums.ts has the arithmetic, and assembly/row-sums.ts the columns of `RowSums`.
import { kernels, newColumn, pointerTo } from "./host.ts";
import type { Range } from "./samples.ts";

const wasm = kernels<{
  clearSum(sum: number): void;
  totalOf(sum: number): number;
  clearRows(units: number, largest: number, count: number): void;
  addRows(...parameters: number[]): void;
  totalRows(...parameters: number[]): void;
  SUM_CELLS: WebAssembly.Global;
}>();

export const SUM_CELLS: number = wasm.SUM_CELLS.value;

/** One sum under way, of `SUM_CELLS` cells. */
export type Sum = Float64Array;

export function newSum(): Sum {
  const sum = newColumn(SUM_CELLS);
  wasm.clearSum(sum.byteOffset);
  return sum;
}

export const hasTerms = (sum: Sum): boolean => !Number.isNaN(wasm.totalOf(pointerTo(sum)));

/** A sum under way for each of some rows: the addresses of its three columns. */
export interface RowSums {
  columns: [units: number, largest: number, sums: number];
  length: number;
}

export function newSums(length: number): RowSums {
  const [units, largest] = [newColumn(length).byteOffset, newColumn(length).byteOffset];
  wasm.clearRows(units, largest, length);
  return { columns: [units, largest, newColumn(length * SUM_CELLS).byteOffset], length };
}

export function sumsOf({ columns: [units, largest, sums] }: RowSums, { from, to }: Range): RowSums {
  const bytes = from * Float64Array.BYTES_PER_ELEMENT;
  return { columns: [units + bytes, largest + bytes, sums + bytes * SUM_CELLS], length: to - from };
}

/** A gap is left out, or else makes its row's sum a gap. */
export function addRows({ columns }: RowSums, values: Float64Array, gaps: "skipped" | "spread"): void {
  wasm.addRows(...columns, pointerTo(values), values.length, Number(gaps === "skipped"));
}

/** A gap for a row with no term. */
export function totalsOf({ columns, length }: RowSums): Float64Array {
  const totals = newColumn(length);
  wasm.totalRows(...columns, length, totals.byteOffset);
  return totals;
}
