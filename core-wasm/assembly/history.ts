// Functions of earlier rows. Each computes the rows `[from, to)` and keeps its state in cells, so it can go on later.
// A null or a fault is no value, and a fault makes its own row one.
import { get, isGap, set } from "./cells";

/** The host reads these numbers from the module's exports, by name. */
export enum HistoryOp {
  prev,
  delta,
  rate,
  runningSum,
  ewm,
  rollingAvg,
  rollingSum,
  rollingMin,
  rollingMax,
}

function isFault(x: f64): bool {
  return Math.abs(x) === Infinity;
}

/**
 * The functions that hold one value. `state` is that value, or NaN, and its time. For `runningSum`, `times` are the
 * starts of the rows' cycles, or 0 if it never restarts.
 */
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
    if (op === HistoryOp.runningSum && times && get(times, row) !== heldTime) {
      held = NaN;
      heldTime = get(times, row);
    }
    let result = op === HistoryOp.delta || op === HistoryOp.rate ? NaN : held;
    if (Number.isFinite(x)) {
      if (op === HistoryOp.runningSum || op === HistoryOp.ewm) {
        if (isGap(held)) held = x;
        else held = op === HistoryOp.ewm ? alpha * x + (1 - alpha) * held : held + x;
        result = held;
      } else {
        if (op === HistoryOp.delta) result = x - held;
        if (op === HistoryOp.rate) {
          result = (x - held) / ((get(times, row) - heldTime) / 1000);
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
  if (op === HistoryOp.rollingMin) return Infinity;
  return op === HistoryOp.rollingMax ? -Infinity : -0.0;
}

function combine(op: HistoryOp, a: f64, b: f64): f64 {
  if (op === HistoryOp.rollingMin) return Math.min(a, b);
  return op === HistoryOp.rollingMax ? Math.max(a, b) : a + b;
}

/**
 * Time is cut into blocks of `lengthMs` from the epoch, so a window is the end of one block and the start of the next.
 * Nothing is ever subtracted, so no error builds up, and a result does not depend on where a run began.
 *
 * Samples are appended to `seenTimes` and `seenValues`. `state` starts as zeros but for a `blockEnd` of -Infinity.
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
  let prefix = get(state, 3);
  let blockEnd = get(state, 4);
  for (let row = from; row < to; row++) {
    const time = get(times, row);
    while (oldest < seen && get(seenTimes, oldest) <= time - lengthMs) oldest++;
    if (time >= blockEnd) {
      let suffix = identity(op);
      prefix = suffix;
      for (let at = seen - 1; at >= oldest; at--) {
        suffix = combine(op, get(seenValues, at), suffix);
        set(suffixes, at, suffix);
      }
      firstOfBlock = seen;
      blockEnd = (Math.floor(time / lengthMs) + 1) * lengthMs;
    }
    const x = get(xs, row);
    if (Number.isFinite(x)) {
      set(seenTimes, seen, time);
      set(seenValues, seen++, x);
      prefix = combine(op, prefix, x);
    }
    let result = oldest < firstOfBlock ? combine(op, get(suffixes, oldest), prefix) : prefix;
    if (op === HistoryOp.rollingAvg) result /= <f64>(seen - oldest);
    if (isFault(x)) result = Infinity;
    else if (oldest === seen) result = NaN;
    else if (!Number.isFinite(result)) result = Infinity;
    set(out, row, result);
  }
  set(state, 0, <f64>seen);
  set(state, 1, <f64>oldest);
  set(state, 2, <f64>firstOfBlock);
  set(state, 3, prefix);
  set(state, 4, blockEnd);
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
