import { inCore, kernels, newColumn, newIndexes, pointerTo } from "./host.ts";

const wasm = kernels<{
  fillCells(column: number, from: number, to: number, value: number): void;
  shiftCells(column: number, count: number, by: number, out: number): void;
  keepInRanges(...parameters: number[]): number;
  dropGaps(times: number, values: number, count: number): number;
  translate(values: number, count: number, table: number): void;
  sortDistinct(times: number, count: number, spare: number): number;
  positionsIn(ascending: number, count: number, keys: number, keyCount: number, out: number): void;
  overlay(...parameters: number[]): number;
}>();

/** Ascending times with a value each. */
export interface Samples {
  times: Float64Array;
  values: Float64Array;
}

export interface Range {
  from: number;
  to: number;
}

export const NO_CELLS = newColumn(0);
export const NO_SAMPLES: Samples = { times: NO_CELLS, values: NO_CELLS };

/** As a new value, removes the sample. Stored values are never infinite. */
export const REMOVED = -Infinity;

export function filledColumn(length: number, value: number): Float64Array {
  const column = newColumn(length);
  wasm.fillCells(column.byteOffset, 0, length, value);
  return column;
}

/** The index of the first time that is not before `time`. */
export function lowerBound(times: Float64Array, time: number): number {
  let low = 0;
  let high = times.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] as number) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const sliceSamples = ({ times, values }: Samples, start: number, end: number): Samples => ({
  times: times.subarray(start, end),
  values: values.subarray(start, end),
});

export const samplesWithin = (samples: Samples, { from, to }: Range): Samples =>
  sliceSamples(samples, lowerBound(samples.times, from), lowerBound(samples.times, to));

export const timesWithin = (times: Float64Array, { from, to }: Range): Float64Array =>
  times.subarray(lowerBound(times, from), lowerBound(times, to));

export function concatenate(columns: readonly Float64Array[]): Float64Array {
  const joined = newColumn(columns.reduce((length, column) => length + column.length, 0));
  let at = 0;
  for (const column of columns) {
    joined.set(column, at);
    at += column.length;
  }
  return joined;
}

export function shifted(column: Float64Array, by: number): Float64Array {
  if (by === 0) return column;
  const out = newColumn(column.length);
  wasm.shiftCells(pointerTo(column), column.length, by, out.byteOffset);
  return out;
}

/** Sorted, disjoint ranges as a kernel's three parameters. */
export const rangeParameters = (ranges: readonly Range[]): [starts: number, ends: number, count: number] => [
  pointerTo(ranges.map((range) => range.from)),
  pointerTo(ranges.map((range) => range.to)),
  ranges.length,
];

/** The samples whose time plus `shift` lies in one of the sorted, disjoint ranges. */
export function samplesInRanges(samples: Samples, ranges: readonly Range[], shift = 0): Samples {
  const [only] = ranges;
  if (only && ranges.length === 1) return samplesWithin(samples, { from: only.from - shift, to: only.to - shift });
  const times = inCore(samples.times);
  const parameters = rangeParameters(ranges);
  const keep = (cells: Float64Array) => {
    const out = newColumn(times.length);
    const count = wasm.keepInRanges(
      times.byteOffset,
      pointerTo(cells),
      times.length,
      shift,
      ...parameters,
      out.byteOffset,
    );
    return out.subarray(0, count);
  };
  return { times: keep(times), values: keep(samples.values) };
}

export const timesInRanges = (times: Float64Array, ranges: readonly Range[]): Float64Array =>
  samplesInRanges({ times, values: times }, ranges).times;

/** In place. */
export function dropGaps(samples: Samples): Samples {
  return sliceSamples(
    samples,
    0,
    wasm.dropGaps(samples.times.byteOffset, samples.values.byteOffset, samples.times.length),
  );
}

/** Replaces in place each value, other than a gap, by the table's entry with that index. */
export function translate(values: Float64Array, table: readonly number[]): void {
  wasm.translate(values.byteOffset, values.length, pointerTo(table));
}

/** In place. Fastest on a few ascending runs. */
export function sortDistinct(times: Float64Array): Float64Array {
  return times.subarray(0, wasm.sortDistinct(times.byteOffset, times.length, newColumn(times.length).byteOffset));
}

/** Lays `fresh` over what is left of `old` outside `cleared`. `changed` is empty if that gives `old` again. */
export function overlay(old: Samples, fresh: Samples, cleared: Range): { samples: Samples; changed: Range } {
  const capacity = old.times.length + fresh.times.length;
  const [times, values, difference] = [newColumn(capacity), newColumn(capacity), newColumn(2)];
  const count = wasm.overlay(
    pointerTo(old.times),
    pointerTo(old.values),
    old.times.length,
    pointerTo(fresh.times),
    pointerTo(fresh.values),
    fresh.times.length,
    cleared.from,
    cleared.to,
    times.byteOffset,
    values.byteOffset,
    difference.byteOffset,
  );
  const changed = { from: difference[0] as number, to: (difference[1] as number) + 1 };
  return { samples: sliceSamples({ times, values }, 0, count), changed };
}

/** The position of each key among ascending ones, which have them all. */
export function positionsIn(ascending: Float64Array, keys: Float64Array): Int32Array {
  const positions = newIndexes(keys.length);
  wasm.positionsIn(pointerTo(ascending), ascending.length, pointerTo(keys), keys.length, positions.byteOffset);
  return positions;
}

/** Sorted, disjoint ranges as a column of each one's `from` and `to`. */
export function rangesInCore(ranges: readonly Range[]): Float64Array {
  const cells = newColumn(2 * ranges.length);
  ranges.forEach(({ from, to }, i) => {
    cells[2 * i] = from;
    cells[2 * i + 1] = to;
  });
  return cells;
}
