// Calls the kernels that, in the product, only other kernels call.
import { gridInCore } from "../../core-wasm/grid.ts";
import { kernels, newColumn, pointerTo } from "../../core-wasm/host.ts";
import { rangesInCore } from "../../core-wasm/samples.ts";
import { COMBINATIONS, FOLDS } from "../../core-wasm/windows.ts";

const wasm = kernels();

const counted = (column) => [pointerTo(column), column.length];
const few = ({ times, values }) => [pointerTo(times), ...counted(values)];

export function countIntervals(starts, windows, input, ranges) {
  const out = newColumn(starts.length);
  const during = [rangesInCore(ranges).byteOffset, ranges.length];
  wasm.countIntervals(...counted(starts), gridInCore(windows), gridInCore(input), ...during, out.byteOffset);
  return out;
}

export function poolInto(pooled, fold, { values, extras }) {
  const into = [pooled.values.byteOffset, pooled.extras.byteOffset];
  wasm.poolWindows(FOLDS[fold], pointerTo(values), ...counted(extras), ...into);
}

export function combineSparseInto(totals, how, wanted, samples) {
  wasm.combineSparse(COMBINATIONS[how], totals.byteOffset, ...counted(wanted), ...few(samples));
}

export function addSparse({ columns }, wanted, samples) {
  wasm.addSparse(...columns, ...counted(wanted), ...few(samples));
}
