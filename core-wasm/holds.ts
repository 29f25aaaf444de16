import { type Grid, gridInCore, intervalsAtMost } from "./grid.ts";
import { kernels, newColumn, pointerTo } from "./host.ts";
import { type Range, rangeParameters, type Samples } from "./samples.ts";
import { mapWindows, pointersTo, type Windows, withRoom } from "./windows.ts";

const wasm = kernels<{
  holdEnds(times: number, count: number, afterLast: number, maxAge: number, cap: number, ends: number): void;
  foldHolds(...parameters: number[]): number;
}>();

export interface Holds extends Samples {
  ends: Float64Array;
  /** Each sample's last millisecond. */
  lasts: Float64Array;
}

/** A regular sample holds until the next, but no longer than `maxAgeMs` and not past `cap`. */
export function holdEnds(times: Float64Array, afterLast: number, maxAgeMs: number, cap: number): Float64Array {
  const ends = newColumn(times.length);
  wasm.holdEnds(pointerTo(times), times.length, afterLast, maxAgeMs, cap, ends.byteOffset);
  return ends;
}

/** Folds the parts of the holds that lie in the finite, normalized ranges into the windows so far. */
export function foldHolds(sofar: Windows, holds: Holds, during: readonly Range[], grid: Grid): Windows {
  const [first, last] = [during[0], during.at(-1)];
  if (!first || !last || holds.times.length === 0) return sofar;
  const out = withRoom(sofar, intervalsAtMost(grid, first.from, last.to));
  const count = wasm.foldHolds(
    ...[holds.times, holds.ends, holds.values, holds.lasts].map(pointerTo),
    holds.times.length,
    ...rangeParameters(during),
    gridInCore(grid),
    ...pointersTo(out),
    sofar.starts.length,
  );
  return mapWindows(out, (column) => column.subarray(0, count));
}
