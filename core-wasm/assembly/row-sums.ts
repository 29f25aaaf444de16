// A sum for each row, as a fan needs. While a row's terms have at most six decimals, they are added as whole
// millionths, two rows at a time, in the columns `units` and `largest`. Any other term moves the row to its cells in
// `sums`, which are not initialised until then, and makes its `units` infinite.
import { fillCells, get, isGap, set } from "./cells";
import { rowWanting } from "./fan";
import { addTerm, addTotal, clearSum, MOST_UNITS, NO_TERMS, sumAt, totalOf } from "./sums";

const SCALE: f64 = 1e6;

export function clearRows(units: usize, largest: usize, count: i32): void {
  fillCells(units, 0, count, 0);
  fillCells(largest, 0, count, NO_TERMS);
}

function addToRow(units: usize, largest: usize, sums: usize, row: i32, value: f64): void {
  const sum = sumAt(sums, row);
  if (get(units, row) !== Infinity) {
    clearSum(sum);
    addTotal(sum, get(units, row) / SCALE, get(largest, row));
    set(units, row, Infinity);
  }
  inline.always(addTerm(sum, value));
}

/** Adds each row's value to that row's sum. A gap is left out, or else makes the sum one. */
export function addRows(units: usize, largest: usize, sums: usize, values: usize, count: i32, skipsGaps: bool): void {
  const scale = f64x2.splat(SCALE);
  const skipped = i64x2.splat(skipsGaps ? -1 : 0);
  for (let row = 0; row < count; row += 2) {
    const at = (<usize>row) << 3;
    const pair = v128.load(values + at);
    const terms = v128.andnot(pair, v128.and(f64x2.ne(pair, pair), skipped));
    const added = f64x2.nearest(f64x2.mul(terms, scale));
    const sofar = v128.load(units + at);
    const fits = f64x2.lt(f64x2.add(f64x2.abs(sofar), f64x2.abs(added)), f64x2.splat(MOST_UNITS));
    if (row + 1 < count && i64x2.all_true(v128.and(fits, f64x2.eq(f64x2.div(added, scale), terms)))) {
      v128.store(units + at, f64x2.add(sofar, added));
      v128.store(largest + at, f64x2.pmax(v128.load(largest + at), f64x2.abs(pair)));
      continue;
    }
    for (let each = row; each < min(row + 2, count); each++) {
      const value = get(values, each);
      if (!isGap(value) || !skipsGaps) inline.always(addToRow(units, largest, sums, each, value));
    }
  }
}

/** `addRows` for a few values among many rows: each goes to the rows whose wanted window starts at its time. */
export function addSparse(
  units: usize,
  largest: usize,
  sums: usize,
  wanted: usize,
  rowCount: i32,
  starts: usize,
  values: usize,
  count: i32,
): void {
  for (let i = 0, row = 0; i < count; i++) {
    const start = get(starts, i);
    if (isGap(get(values, i))) continue;
    for (row = rowWanting(wanted, row, rowCount, start); row < rowCount && get(wanted, row) === start; row++) {
      addToRow(units, largest, sums, row, get(values, i));
    }
  }
}

export function totalRows(units: usize, largest: usize, sums: usize, count: i32, out: usize): void {
  for (let row = 0; row < count; row++) {
    if (get(units, row) === Infinity) set(out, row, inline.always(totalOf(sumAt(sums, row))));
    else set(out, row, get(largest, row) === NO_TERMS ? NaN : get(units, row) / SCALE);
  }
}
