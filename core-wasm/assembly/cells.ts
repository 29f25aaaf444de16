// A column is a pointer to doubles. NaN is a gap.

export function get(column: usize, index: i32): f64 {
  return load<f64>(column + ((<usize>index) << 3));
}

export function set(column: usize, index: i32, value: f64): void {
  store<f64>(column + ((<usize>index) << 3), value);
}

/** The index in `[low, high)` of the first cell that is not below `value`, or `high`. The cells ascend. */
export function lowerBound(column: usize, low: i32, high: i32, value: f64): i32 {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (get(column, middle) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function fillCells(column: usize, from: i32, to: i32, value: f64): void {
  const pair = f64x2.splat(value);
  let index = from;
  for (; index + 7 < to; index += 8) {
    const at = column + ((<usize>index) << 3);
    v128.store(at, pair);
    v128.store(at, pair, 16);
    v128.store(at, pair, 32);
    v128.store(at, pair, 48);
  }
  for (; index < to; index++) set(column, index, value);
}

export function copyCells(target: usize, at: i32, source: usize, from: i32, count: i32): void {
  memory.copy(target + ((<usize>at) << 3), source + ((<usize>from) << 3), (<usize>count) << 3);
}

export function isGap(value: f64): bool {
  return F64.isNaN(value);
}

export function indexAt(indexes: usize, position: i32): i32 {
  return load<i32>(indexes + ((<usize>position) << 2));
}

export function setIndex(indexes: usize, position: i32, index: i32): void {
  store<i32>(indexes + ((<usize>position) << 2), index);
}

/** The column from a cell on. */
export function cellsFrom(column: usize, index: i32): usize {
  return column + ((<usize>index) << 3);
}
