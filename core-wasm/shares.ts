import { type Grid, gridInCore, intervalsAtMost } from "./grid.ts";
import { kernels, newColumn, pointerTo } from "./host.ts";
import { NO_SAMPLES, type Range, rangeParameters, type Samples, sliceSamples } from "./samples.ts";

const wasm = kernels<{ shareOut(...parameters: number[]): number }>();

/** Amounts that each cover a stretch of time. The stretches ascend and do not overlap. */
export interface Stretches {
  froms: Float64Array;
  tos: Float64Array;
  amounts: Float64Array;
}

/**
 * The shares that lie in the finite, normalized ranges, each at its last millisecond. With a grid, they are also cut
 * where its intervals end.
 */
export function shareOut({ froms, tos, amounts }: Stretches, during: readonly Range[], grid: Grid | null): Samples {
  const [first, last] = [during[0], during.at(-1)];
  if (!first || !last || amounts.length === 0) return NO_SAMPLES;
  const room = amounts.length + during.length + (grid ? intervalsAtMost(grid, first.from, last.to) : 0);
  const shares = { times: newColumn(room), values: newColumn(room) };
  const count = wasm.shareOut(
    ...[froms, tos, amounts].map(pointerTo),
    amounts.length,
    ...rangeParameters(during),
    grid ? gridInCore(grid) : 0,
    shares.times.byteOffset,
    shares.values.byteOffset,
  );
  return sliceSamples(shares, 0, count);
}
