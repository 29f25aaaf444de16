// Functions of earlier rows. Each computes the rows `[from, to)` and keeps its state in cells, so it can go on later.
// A null or a fault is no value, and a fault makes its own row one.
import { get, isGap, set } from "./cells";
import { addTerm, clearSum, plus, SUM_CELLS, sumAt, totalOf, totalOfBoth } from "./sums";

/** The host reads these numbers from the module's exports, by name. */
export enum HistoryOp {
  prev,
  delta,
  rate,
  ewm,
  rollingAvg,
  rollingSum,
  rollingMin,
  rollingMax,
}

function isFault(x: f64): bool {
  return Math.abs(x) === Infinity;
}

/** `state` is the start of the last row's cycle, and then its sum. `cycleStarts` is 0 if it never restarts. */
export function historySum(state: usize, cycleStarts: usize, xs: usize, out: usize, from: i32, to: i32): void {
  const sum = state + 8;
  for (let row = from; row < to; row++) {
    const x = get(xs, row);
    if (cycleStarts && get(cycleStarts, row) !== get(state, 0)) {
      clearSum(sum);
      set(state, 0, get(cycleStarts, row));
    }
    if (Number.isFinite(x)) inline.always(addTerm(sum, x));
    set(out, row, isFault(x) ? Infinity : inline.always(totalOf(sum)));
  }
}

/** The functions that hold one value. `state` is that value, or NaN, and its time. */
export function historyFollow(
  op: HistoryOp,
  state: usize,
  alpha: f64,
  times: usize,
  xs: usize,
  out: usize,
  from: i32,
  to: i32,
): void {
  let held = get(state, 0);
  let heldTime = get(state, 1);
  for (let row = from; row < to; row++) {
    const x = get(xs, row);
    let result = op === HistoryOp.delta || op === HistoryOp.rate ? NaN : held;
    if (Number.isFinite(x)) {
      if (op === HistoryOp.ewm) {
        held = isGap(held) ? x : alpha * x + (1 - alpha) * held;
        result = held;
      } else {
        if (op === HistoryOp.delta) result = plus(x, -held);
        if (op === HistoryOp.rate) {
          result = plus(x, -held) / ((get(times, row) - heldTime) / 1000);
          heldTime = get(times, row);
        }
        held = x;
      }
    } else if (isFault(x)) result = Infinity;
    set(out, row, result);
  }
  set(state, 0, held);
  set(state, 1, heldTime);
}

function identity(op: HistoryOp): f64 {
  return op === HistoryOp.rollingMin ? Infinity : -Infinity;
}

function combine(op: HistoryOp, a: f64, b: f64): f64 {
  return op === HistoryOp.rollingMin ? Math.min(a, b) : Math.max(a, b);
}

function isSum(op: HistoryOp): bool {
  return op === HistoryOp.rollingSum || op === HistoryOp.rollingAvg;
}

// A part of a window has the cells of a sum. An extreme uses only the first.

function clearPart(op: HistoryOp, part: usize): void {
  if (isSum(op)) clearSum(part);
  else set(part, 0, identity(op));
}

function addToPart(op: HistoryOp, part: usize, x: f64): void {
  if (isSum(op)) inline.always(addTerm(part, x));
  else set(part, 0, combine(op, get(part, 0), x));
}

/**
 * Time is cut into blocks of `lengthMs` from the epoch, so a window is the end of one block and the start of the next.
 * Nothing is ever subtracted, so no error builds up, and a result does not depend on where a run began.
 *
 * Samples are appended to `seenTimes` and `seenValues`. `state` starts as zeros but for a `blockEnd` of -Infinity,
 * and ends with the part for this block. `suffixes` has a part for each sample, and one more.
 */
export function historyRoll(
  op: HistoryOp,
  state: usize,
  lengthMs: f64,
  seenTimes: usize,
  seenValues: usize,
  suffixes: usize,
  times: usize,
  xs: usize,
  out: usize,
  from: i32,
  to: i32,
): void {
  let seen = <i32>get(state, 0);
  let oldest = <i32>get(state, 1);
  let firstOfBlock = <i32>get(state, 2);
  let blockEnd = get(state, 3);
  const prefix = state + 32;
  for (let row = from; row < to; row++) {
    const time = get(times, row);
    while (oldest < seen && get(seenTimes, oldest) <= time - lengthMs) oldest++;
    if (time >= blockEnd) {
      clearPart(op, prefix);
      clearPart(op, sumAt(suffixes, seen));
      for (let at = seen - 1; at >= oldest; at--) {
        const suffix = sumAt(suffixes, at);
        for (let cell = 0; cell < SUM_CELLS; cell++) set(suffix, cell, get(suffix, cell + SUM_CELLS));
        inline.always(addToPart(op, suffix, get(seenValues, at)));
      }
      firstOfBlock = seen;
      blockEnd = (Math.floor(time / lengthMs) + 1) * lengthMs;
    }
    const x = get(xs, row);
    if (Number.isFinite(x)) {
      set(seenTimes, seen, time);
      set(seenValues, seen++, x);
      inline.always(addToPart(op, prefix, x));
    }
    const suffix = sumAt(suffixes, min(oldest, firstOfBlock));
    let result = isSum(op) ? totalOfBoth(suffix, prefix) : combine(op, get(suffix, 0), get(prefix, 0));
    if (op === HistoryOp.rollingAvg) result /= <f64>(seen - oldest);
    if (isFault(x)) result = Infinity;
    else if (oldest === seen) result = NaN;
    else if (!Number.isFinite(result)) result = Infinity;
    set(out, row, result);
  }
  set(state, 0, <f64>seen);
  set(state, 1, <f64>oldest);
  set(state, 2, <f64>firstOfBlock);
  set(state, 3, blockEnd);
}

/** Moves to the end the samples that no later one equals or beats, and gives the index of the first. */
export function historyKeepExtremes(op: HistoryOp, times: usize, values: usize, count: i32): i32 {
  let first = count;
  let best = identity(op);
  for (let at = count - 1; at >= 0; at--) {
    const better = combine(op, get(values, at), best);
    // Bits tell -0 from 0.
    if (reinterpret<u64>(better) === reinterpret<u64>(best)) continue;
    best = better;
    set(times, --first, get(times, at));
    set(values, first, best);
  }
  return first;
}
