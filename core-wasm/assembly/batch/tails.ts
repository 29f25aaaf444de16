// Rolls a target up from what its head holds, which is all that an append needs. Anything more is left to the host.
import { cellsFrom, get, isGap, lowerBound, set } from "../cells";
import { CHUNK_SAMPLES, COLUMN_BYTES } from "../codec/columns";
import { decodeNumbers } from "../codec/numbers";
import { endOf, snapTimes, startOf, stepOf } from "../grid";
import { ALL_TIME, firstEndingAfter, fromAt, toAt } from "../ranges";
import { Fold, finishWindows, foldWindows } from "../rollup";
import { SUM_CELLS } from "../sums";
import { findFold, KeptFolds, resumeFold } from "./kept-folds";
import { gridOf, headOf, spanCountOf, spansOf, Variable } from "./variables";
import { Windows } from "./windows";

export enum Read {
  Done,
  /** The host must roll the target up. */
  NeedsHost,
  /** The host must fold the chunks from `missingFrom` to `missingTo`, and keep that fold. */
  NeedsFold,
}

export let missingFrom: f64 = 0;
export let missingTo: f64 = 0;

/** The tail that `openTail` last decoded. Each sample counts at its time plus `tailShift`. */
export const TAIL_TIMES = memory.data(COLUMN_BYTES, 16);
const TAIL_VALUES = memory.data(COLUMN_BYTES, 16);
export let tailCount = 0;
let tailShift: f64 = 0;

const SUM = memory.data(SUM_CELLS * 8, 16);

/** A tail gives a window for each sample, and the chunks one more. */
const WINDOW_BYTES = (CHUNK_SAMPLES + 8) * 8;
const WINDOW_COLUMNS = memory.data(2 * 5 * WINDOW_BYTES, 16);

/** The samples that count for the rows, and all samples with what fills from before the first row. */
export const COUNTED = changetype<Windows>(memory.data(32, 16));
export const WHOLE = changetype<Windows>(memory.data(32, 16));

function clear(windows: Windows): void {
  windows.starts = WINDOW_COLUMNS + (windows === WHOLE ? 5 * WINDOW_BYTES : 0);
  windows.values = windows.starts + WINDOW_BYTES;
  windows.extras = windows.values + WINDOW_BYTES;
  windows.lasts = windows.extras + WINDOW_BYTES;
  windows.results = windows.lasts + WINDOW_BYTES;
  windows.count = 0;
}

/** False if the tail holds anything but intact numbers of the input's type. */
export function openTail(variable: Variable, target: i32): bool {
  const head = headOf(variable, target);
  tailCount = head.tailBytes > 0 ? decodeNumbers(head.tail, head.tailBytes, variable.tag, TAIL_TIMES, TAIL_VALUES) : 0;
  if (tailCount < 0) return false;
  for (let i = 0; variable.mayHoldNulls && i < tailCount; i++) if (isGap(get(TAIL_VALUES, i))) return false;
  const grid = gridOf(variable, target);
  tailShift = max(0, stepOf(grid) - 1);
  if (stepOf(grid) === 0) snapTimes(TAIL_TIMES, tailCount, grid, 1, -1, TAIL_TIMES);
  return true;
}

/** Every sample in a chunk counts before this time. */
export function endOfChunks(variable: Variable, target: i32): f64 {
  const head = headOf(variable, target);
  if (head.first >= head.tailFrom) return -Infinity;
  return head.tailBytes > 0 ? head.tailFrom : endOf(gridOf(variable, target), head.last);
}

/** The entry that `findChunks` last found, or 0 if the chunks add nothing. */
let keptFold: usize = 0;

/** Looks for what the chunks add to the windows of a range, during some ranges. `kept` may be null. */
export function findChunks(
  kept: KeptFolds,
  variable: Variable,
  target: i32,
  during: usize,
  count: i32,
  from: f64,
  to: f64,
): Read {
  keptFold = 0;
  const end = min(to, endOfChunks(variable, target));
  if (end <= from) return Read.Done;
  const start = max(from, headOf(variable, target).first);
  const index = firstEndingAfter(during, count, start);
  if (end <= start || index === count || fromAt(during, index) >= end) return Read.Done;
  missingFrom = max(start, fromAt(during, index));
  missingTo = min(end, toAt(during, index));
  const isOnePiece = index + 1 === count || fromAt(during, index + 1) >= end;
  if (!changetype<usize>(kept) || !isOnePiece || endOf(variable.windows, missingFrom) < missingTo)
    return Read.NeedsHost;
  keptFold = findFold(kept, variable, target, missingFrom, missingTo);
  return keptFold ? Read.Done : Read.NeedsFold;
}

function foldTail(variable: Variable, target: i32, first: i32, end: i32, windows: Windows): void {
  if (first >= end) return;
  const before = windows.count;
  windows.count = foldWindows(
    variable.fold,
    cellsFrom(TAIL_TIMES, first),
    cellsFrom(TAIL_VALUES, first),
    end - first,
    tailShift,
    variable.windows,
    windows.starts,
    windows.values,
    windows.extras,
    windows.lasts,
    before,
    SUM,
  );
  const grid = gridOf(variable, target);
  if (!variable.givesTime || stepOf(grid) > 0) return;
  for (let i = max(0, before - 1); i < windows.count; i++)
    set(windows.extras, i, startOf(grid, get(windows.extras, i)));
}

/** The index of the first sample of the tail that does not count before a time. */
export function tailFrom(time: f64): i32 {
  return lowerBound(TAIL_TIMES, 0, tailCount, time - tailShift);
}

function foldDuring(
  kept: KeptFolds,
  variable: Variable,
  target: i32,
  during: usize,
  count: i32,
  from: f64,
  to: f64,
  windows: Windows,
): Read {
  const read = findChunks(kept, variable, target, during, count, from, to);
  if (read !== Read.Done) return read;
  if (keptFold) resumeFold(keptFold, startOf(variable.windows, missingFrom), windows, SUM);
  if (tailCount === 0) return read;
  const start = max(from, get(TAIL_TIMES, 0) + tailShift);
  const end = min(to, get(TAIL_TIMES, tailCount - 1) + tailShift + 1);
  for (let i = firstEndingAfter(during, count, start); i < count && fromAt(during, i) < end; i++) {
    foldTail(variable, target, tailFrom(max(from, fromAt(during, i))), tailFrom(min(to, toAt(during, i))), windows);
  }
  return read;
}

/** Adds the latest window before a boundary. False if only the chunks can tell which that is. */
function foldEarlier(variable: Variable, target: i32, boundary: f64): bool {
  const end = tailFrom(boundary);
  const chunksEnd = endOfChunks(variable, target);
  if (end > 0) {
    const start = startOf(variable.windows, get(TAIL_TIMES, end - 1) + tailShift);
    if (variable.fold !== Fold.Last && start < chunksEnd) return false;
    foldTail(variable, target, variable.fold === Fold.Last ? end - 1 : tailFrom(start), end, WHOLE);
    return true;
  }
  if (chunksEnd > -Infinity) return !variable.readsPoint && headOf(variable, target).first >= boundary;
  if (!variable.readsPoint || tailCount === 0) return true;
  // A point's first value covers all earlier time.
  set(WHOLE.starts, 0, -Infinity);
  set(WHOLE.values, 0, get(TAIL_VALUES, 0));
  set(WHOLE.extras, 0, -Infinity);
  set(WHOLE.lasts, 0, -Infinity);
  WHOLE.count = 1;
  return true;
}

function finish(variable: Variable, windows: Windows): void {
  const count = windows.count;
  windows.results = finishWindows(variable.finish, windows.values, windows.extras, count, 1, windows.results);
}

/** Rolls up a range of whole windows: into `WHOLE` if the variable fills or is not split, and into `COUNTED` if it is split. */
export function readTail(kept: KeptFolds, variable: Variable, target: i32, isSplit: bool, from: f64, to: f64): Read {
  clear(WHOLE);
  clear(COUNTED);
  tailCount = 0;
  const head = headOf(variable, target);
  if (head.count === 0) return Read.Done;
  if (
    variable.tag >= 0 &&
    !variable.fills &&
    (head.first >= to || (head.last < from && endOf(gridOf(variable, target), head.last) <= from))
  ) {
    return Read.Done;
  }
  if (variable.tag < 0 || !openTail(variable, target)) return Read.NeedsHost;
  if (isSplit) {
    const spans = spansOf(variable, target);
    const read = foldDuring(kept, variable, target, spans, spanCountOf(variable, target), from, to, COUNTED);
    if (read !== Read.Done) return read;
    finish(variable, COUNTED);
    if (!variable.fills) return read;
  }
  const hasEarlier = !variable.fills || foldEarlier(variable, target, from);
  const read = foldDuring(kept, variable, target, ALL_TIME, 1, from, to, WHOLE);
  if (read !== Read.Done) return read;
  if (!hasEarlier && (WHOLE.count === 0 || get(WHOLE.starts, 0) > from)) return Read.NeedsHost;
  finish(variable, WHOLE);
  return read;
}
