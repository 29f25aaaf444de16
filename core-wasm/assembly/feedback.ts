// The row loop of a stream that reads its own past. Each variable that does so has a record of 64 bytes.
import { get, isGap, lowerBound, set } from "./cells";
import { runRow } from "./formula";
import { FormulaFit, stored } from "./formula-fit";

/** The variable's column. */
const OUTPUT = 0;
/** The values stored so far, with their times and last milliseconds. */
const STORED_TIMES = 4;
const STORED_LASTS = 8;
const STORED_VALUES = 12;
/** The time that each row reads, or 0 to read `LAG` values back. */
const WANTED = 16;
/** The time at which each row measures a value's age. */
const READ_AT = 20;
/** The time from which the age of each row's own value is measured. */
const LASTS = 24;
const COUNT = 28;
/** How many stored values are not after the time last wanted. */
const PASSED = 32;
const LAG = 36;
const FILL = 40;
const MAX_AGE_MS = 48;
const DEFAULT = 56;
const PAST_BYTES = 64;

function isFresh(past: usize, at: i32, row: i32): bool {
  const age = get(load<usize>(past, READ_AT), row) - get(load<usize>(past, STORED_LASTS), at);
  return age <= load<f64>(past, MAX_AGE_MS);
}

/** The position of the stored value that a row reads, or a negative number. */
function positionRead(past: usize, row: i32): i32 {
  const count = load<i32>(past, COUNT);
  if (count === 0) return -1;
  if (!load<usize>(past, WANTED))
    return inline.always(isFresh(past, count - 1, row)) ? count - load<i32>(past, LAG) : -1;

  const wanted = get(load<usize>(past, WANTED), row);
  const times = load<usize>(past, STORED_TIMES);
  let passed = load<i32>(past, PASSED);
  while (passed < count && get(times, passed) <= wanted) passed++;
  store<i32>(past, passed, PASSED);
  const at = passed - 1;
  if (at < 0 || get(times, at) === wanted) return at;
  return load<i32>(past, FILL) && isFresh(past, at, row) ? at : -1;
}

/** Gives each variable its value in a row, and tells whether one is null. A row may be read twice. */
export function feedbackRead(pasts: usize, count: usize, row: i32): bool {
  let anyNull = false;
  for (let past = pasts; past < pasts + count * PAST_BYTES; past += PAST_BYTES) {
    const at = inline.always(positionRead(past, row));
    const value = at < 0 ? load<f64>(past, DEFAULT) : get(load<usize>(past, STORED_VALUES), at);
    set(load<usize>(past, OUTPUT), row, value);
    if (isGap(value)) anyNull = true;
  }
  return anyNull;
}

function isListed(list: usize, count: i32, value: f64): bool {
  const at = lowerBound(list, 0, count, value);
  return at < count && get(list, at) === value;
}

/** Reads, computes and stores the rows `[from, to)`, one after another. `gaps`, `allowed` and `respelled` may be 0. */
export function feedbackRun(
  pasts: usize,
  count: usize,
  times: usize,
  gaps: usize,
  allowNulls: bool,
  fit: FormulaFit,
  least: f64,
  greatest: f64,
  allowed: usize,
  allowedCount: i32,
  output: usize,
  respelled: usize,
  program: usize,
  instructions: usize,
  results: usize,
  from: i32,
  to: i32,
): void {
  for (let row = from; row < to; row++) {
    const anyNull = inline.always(feedbackRead(pasts, count, row));
    inline.always(runRow(program, instructions, row));
    const isBlank = (anyNull && !allowNulls) || (gaps !== 0 && get(gaps, row) !== 0);
    set(output, row, isBlank ? NaN : get(results, row));
    if (isBlank) continue;

    const result = get(respelled ? respelled : results, row);
    const value = f64x2.extract_lane(inline.always(stored(fit, f64x2.splat(result))), 0);
    if (!Number.isFinite(value) || value < least || value > greatest) continue;
    if (allowed && !isListed(allowed, allowedCount, result)) continue;
    for (let past = pasts; past < pasts + count * PAST_BYTES; past += PAST_BYTES) {
      const at = load<i32>(past, COUNT);
      set(load<usize>(past, STORED_TIMES), at, get(times, row));
      set(load<usize>(past, STORED_LASTS), at, get(load<usize>(past, LASTS), row));
      set(load<usize>(past, STORED_VALUES), at, value);
      store<i32>(past, at + 1, COUNT);
    }
  }
}
