import { copyCells, fillCells, get, lowerBound, set } from "./cells";

/** Below this many rows a window, stepping through the rows beats searching them. */
const ROWS_WORTH_A_SEARCH = 8;

function pairAt(column: usize, index: i32): v128 {
  return v128.load(column + ((<usize>index) << 3));
}

/**
 * Gives each row the value of the window that starts at its `wanted` time, if `own`.
 * A row whose window is not listed gets that of the latest one before it, if `fill`. Any other row gets a gap.
 */
export function gather(
  starts: usize,
  values: usize,
  windowCount: i32,
  wanted: usize,
  rowCount: i32,
  own: bool,
  fill: bool,
  out: usize,
): void {
  if (rowCount === 0) return;
  // The rows may be the windows themselves.
  if (own && starts === wanted && windowCount >= rowCount) {
    copyCells(out, 0, values, 0, rowCount);
    return;
  }
  let window = lowerBound(starts, 0, windowCount, get(wanted, 0));
  const end = lowerBound(starts, window, windowCount, get(wanted, rowCount - 1) + 1);
  const search = (end - window) * ROWS_WORTH_A_SEARCH < rowCount;
  let carried = fill && window > 0 ? get(values, window - 1) : NaN;
  let row = 0;
  for (; window < end; window++) {
    // Mostly the windows and the rows go in step, and are copied two at a time.
    while (own && window + 2 < end && row + 2 < rowCount && get(starts, window) === get(wanted, row)) {
      if (!i64x2.all_true(f64x2.eq(pairAt(starts, window + 1), pairAt(wanted, row + 1)))) break;
      v128.store(out + ((<usize>row) << 3), pairAt(values, window));
      window += 2;
      row += 2;
    }
    const start = get(starts, window);
    if (search) {
      const reached = lowerBound(wanted, row, rowCount, start);
      fillCells(out, row, reached, carried);
      row = reached;
    } else {
      // The last row is not before this window, so the loop ends.
      while (get(wanted, row) < start) set(out, row++, carried);
    }
    const value = get(values, window);
    const shown = own ? value : NaN;
    while (row < rowCount && get(wanted, row) === start) set(out, row++, shown);
    if (fill) carried = value;
  }
  fillCells(out, row, rowCount, carried);
}
