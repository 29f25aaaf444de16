// Gives the rows of many streams one variable's values: each target is rolled up, filled, and added to its rows' totals.
// Targets are taken in the order of their keys, one at a time, so that any number of them fit in a step.
import { cellsFrom, fillCells, get, indexAt, isGap, lowerBound, set, setIndex } from "../cells";
import { Combine, combine, combineSparse } from "../fan";
import { gather } from "../gather";
import { countIntervals, endOf, isInstants, startOf } from "../grid";
import { ALL_TIME, firstEndingAfter, fromAt, toAt } from "../ranges";
import { poolWindows } from "../rollup";
import { addRows, addSparse } from "../row-sums";
import { sumAt } from "../sums";
import { KeptFolds } from "./kept-folds";
import { COUNTED, missingFrom, missingTo, Read, readTail, WHOLE } from "./tails";
import { Counts, firstTarget, gridOf, spanCountOf, spansOf, Variable } from "./variables";
import { Windows } from "./windows";

/** How rows see their windows: split by links, whole, or (between the ends of windows) only as what fills into them. */
enum View {
  Split,
  Whole,
  Filling,
}

/** core-wasm/batch/fans.ts writes it, and says what its columns hold. A column that is not needed is 0. */
@unmanaged
class Fan {
  /** What the host is asked for: a range of the target at which the work has stopped. */
  from: f64 = 0;
  to: f64 = 0;
  /** Where the work has stopped: a position in `streams`, and a target. */
  position: i32 = 0;
  target: i32 = 0;
  variable: usize = 0;
  kept: usize = 0;
  streams: usize = 0;
  streamCount: i32 = 0;
  rowOffsets: usize = 0;
  starts: usize = 0;
  askingTimes: usize = 0;
  askingGrid: usize = 0;
  lasts: usize = 0;
  filteredOut: usize = 0;
  view: View = 0;
  readsTargets: i32 = 0;
  onlyHostReads: i32 = 0;
  takesFormer: i32 = 0;
  members: usize = 0;
  membersWithValue: usize = 0;
  added: usize = 0;
  totals: usize = 0;
  /** How values go into `totals`. -1 replaces them. */
  combination: i32 = 0;
  units: usize = 0;
  largest: usize = 0;
  sums: usize = 0;
  pooled: usize = 0;
  pooledExtras: usize = 0;
  /** Three columns, and room for ranges of rows, each enough for the longest stream. */
  spare: usize = 0;
  secondSpare: usize = 0;
  thirdSpare: usize = 0;
  rowRanges: usize = 0;
}

/** With fewer values than one for so many rows, finding each one's row beats visiting every row. */
const ROWS_PER_SPARSE_VALUE = 16;

// The target at hand. Its ranges of rows are in `rowRanges`: first those in which it is a member, then those whose
// split window it is linked in at some time. `during` is when its intervals count.
let memberRanges = 0;
let allRanges = 0;
let counted = COUNTED;
let whole = WHOLE;
let during: usize = 0;
let duringCount = 0;

function variableOf(fan: Fan): Variable {
  return changetype<Variable>(fan.variable);
}

function addRange(fan: Fan, firstRange: i32, from: i32, to: i32): void {
  if (from >= to) return;
  if (allRanges === firstRange || from > indexAt(fan.rowRanges, 2 * allRanges - 1)) {
    setIndex(fan.rowRanges, 2 * allRanges++, from);
  }
  setIndex(fan.rowRanges, 2 * allRanges - 1, to);
}

/** Finds the target's ranges of rows, and the windows that they read. False if there is none. */
function findRows(fan: Fan, first: i32, end: i32): bool {
  const variable = variableOf(fan);
  const spans = spansOf(variable, fan.target);
  const count = spanCountOf(variable, fan.target);
  const times = fan.askingTimes;
  const grid = fan.askingGrid;
  // No row asks before its window begins.
  if (toAt(spans, count - 1) <= min(get(times, first), get(fan.starts, first))) return false;
  allRanges = 0;
  let from = get(times, first);
  let to = endOf(grid, get(times, end - 1));
  for (let i = firstEndingAfter(spans, count, from); i < count && fromAt(spans, i) < to; i++) {
    const low = fromAt(spans, i) <= from ? first : lowerBound(times, first, end, startOf(grid, fromAt(spans, i)));
    addRange(fan, 0, low, toAt(spans, i) >= to ? end : lowerBound(times, low, end, startOf(grid, toAt(spans, i))));
  }
  memberRanges = allRanges;
  const isAlwaysMember = allRanges === 1 && indexAt(fan.rowRanges, 1) - indexAt(fan.rowRanges, 0) === end - first;
  if (fan.view === View.Split && !isAlwaysMember) {
    from = get(fan.starts, first);
    to = endOf(variable.windows, get(fan.starts, end - 1));
    for (let i = firstEndingAfter(spans, count, from); i < count && fromAt(spans, i) < to; i++) {
      const low = lowerBound(fan.starts, first, end, startOf(variable.windows, max(from, fromAt(spans, i))));
      addRange(fan, memberRanges, low, lowerBound(fan.starts, low, end, toAt(spans, i)));
    }
  }
  if (allRanges === 0) return false;
  let low = end;
  let high = first;
  for (let i = 0; i < allRanges; i++) {
    low = min(low, indexAt(fan.rowRanges, 2 * i));
    high = max(high, indexAt(fan.rowRanges, 2 * i + 1));
  }
  fan.from = get(fan.starts, low);
  fan.to = endOf(variable.windows, get(fan.starts, high - 1));
  return true;
}

/** The value of each row's own window. In a split window, of the linked samples alone. */
function ownValues(fan: Fan, row: i32, count: i32, out: usize): void {
  const variable = variableOf(fan);
  const wanted = cellsFrom(fan.starts, row);
  gather(counted.starts, counted.results, counted.count, wanted, count, true, false, out);
  if (variable.counts === Counts.Nothing) return;
  const intervals = fan.secondSpare;
  if (variable.counts !== Counts.Samples) {
    countIntervals(wanted, count, variable.windows, gridOf(variable, fan.target), during, duringCount, intervals);
  }
  for (let i = 0; i < count; i++) {
    const present = isGap(get(out, i)) ? 0 : get(out, i);
    if (variable.counts === Counts.Samples) set(out, i, present);
    else set(out, i, get(intervals, i) - (variable.counts === Counts.Gaps ? present : 0));
  }
}

/** What fills into each row: from its own window or an earlier one or, unless `own`, only where its own has no sample. */
function filledValues(fan: Fan, row: i32, count: i32, own: bool, out: usize): void {
  const variable = variableOf(fan);
  const wanted = cellsFrom(fan.starts, row);
  gather(whole.starts, whole.results, whole.count, wanted, count, own, true, out);
  if (fan.filteredOut) combine(Combine.Mask, out, cellsFrom(fan.filteredOut, row), count);
  if (!fan.lasts) return;
  const sampled = fan.thirdSpare;
  gather(whole.starts, whole.lasts, whole.count, wanted, count, own, true, sampled);
  // A regular step ends a millisecond before its later sample.
  const lifeMs = variable.maxAgeMs + (variable.isDelta && isInstants(gridOf(variable, fan.target)) ? 1 : 0);
  for (let i = 0; i < count; i++) if (get(fan.lasts, row + i) > get(sampled, i) + lifeMs) set(out, i, NaN);
}

/** What the target gives as a member: its own value, else what fills. */
function memberValues(fan: Fan, row: i32, count: i32, out: usize): void {
  if (!variableOf(fan).fills) {
    ownValues(fan, row, count, out);
    // A count is filled only between the ends of its windows.
    if (fan.view === View.Filling && fan.filteredOut)
      combine(Combine.Mask, out, cellsFrom(fan.filteredOut, row), count);
  } else if (fan.view === View.Filling || (fan.view === View.Whole && !fan.lasts && !fan.filteredOut)) {
    filledValues(fan, row, count, true, out);
  } else {
    ownValues(fan, row, count, out);
    filledValues(fan, row, count, false, fan.secondSpare);
    combine(Combine.Fill, out, fan.secondSpare, count);
  }
}

/** Without a `FAN`, the function runs once over the linked samples of every target. `totals` gets what fills. */
function poolRows(fan: Fan, row: i32, count: i32, isMember: bool): void {
  const variable = variableOf(fan);
  const extras = cellsFrom(fan.pooledExtras, row);
  if (variable.counts !== Counts.Nothing) {
    ownValues(fan, row, count, fan.spare);
    combine(Combine.Add, extras, fan.spare, count);
  } else {
    const wanted = cellsFrom(fan.starts, row);
    gather(counted.starts, counted.values, counted.count, wanted, count, true, false, fan.spare);
    gather(counted.starts, counted.extras, counted.count, wanted, count, true, false, fan.secondSpare);
    poolWindows(variable.fold, fan.spare, fan.secondSpare, count, cellsFrom(fan.pooled, row), extras);
  }
  if (!isMember || !variable.fills) return;
  filledValues(fan, row, count, false, fan.spare);
  combine(Combine.Fill, cellsFrom(fan.totals, row), fan.spare, count);
}

function addFewValues(fan: Fan, row: i32, count: i32, isMember: bool): void {
  const wanted = cellsFrom(fan.starts, row);
  const first = lowerBound(counted.starts, 0, counted.count, get(wanted, 0));
  const few = lowerBound(counted.starts, first, counted.count, get(wanted, count - 1) + 1) - first;
  const starts = cellsFrom(counted.starts, first);
  const values = cellsFrom(counted.results, first);
  if (fan.sums) {
    const units = cellsFrom(fan.units, row);
    addSparse(units, cellsFrom(fan.largest, row), sumAt(fan.sums, row), wanted, count, starts, values, few);
  } else if (fan.totals) combineSparse(fan.combination, cellsFrom(fan.totals, row), wanted, count, starts, values, few);
  if (fan.added) combineSparse(Combine.Count, cellsFrom(fan.added, row), wanted, count, starts, values, few);
  if (!fan.membersWithValue || !isMember) return;
  combineSparse(Combine.Count, cellsFrom(fan.membersWithValue, row), wanted, count, starts, values, few);
}

function addValues(fan: Fan, row: i32, count: i32, isMember: bool): void {
  // Only a variable with no FAN replaces, and there a row that has a second member is a gap anyway.
  const replaces = fan.totals !== 0 && fan.combination < 0;
  const values = replaces ? cellsFrom(fan.totals, row) : fan.spare;
  if (isMember) memberValues(fan, row, count, values);
  else ownValues(fan, row, count, values);
  if (fan.sums)
    addRows(cellsFrom(fan.units, row), cellsFrom(fan.largest, row), sumAt(fan.sums, row), values, count, true);
  else if (fan.totals && !replaces) combine(fan.combination, cellsFrom(fan.totals, row), values, count);
  if (fan.added) combine(Combine.Count, cellsFrom(fan.added, row), values, count);
  if (fan.membersWithValue && isMember) combine(Combine.Count, cellsFrom(fan.membersWithValue, row), values, count);
}

function addToRows(fan: Fan, from: i32, to: i32, isMember: bool): void {
  const count = to - from;
  if (count <= 0) return;
  const variable = variableOf(fan);
  const hasOnlyItsOwn = !variable.fills && variable.counts === Counts.Nothing && fan.combination >= 0;
  if (fan.pooled) poolRows(fan, from, count, isMember);
  else if (hasOnlyItsOwn && counted.count * ROWS_PER_SPARSE_VALUE < count) addFewValues(fan, from, count, isMember);
  else addValues(fan, from, count, isMember);
}

/** A former member is linked at some time in a row's split window, but not at the row. */
function addTarget(fan: Fan): void {
  const ranges = fan.rowRanges;
  for (let i = 0; i < memberRanges; i++) {
    const from = indexAt(ranges, 2 * i);
    const to = indexAt(ranges, 2 * i + 1);
    if (fan.members) combine(Combine.Count, cellsFrom(fan.members, from), cellsFrom(fan.starts, from), to - from);
    if (fan.readsTargets) addToRows(fan, from, to, true);
  }
  if (!fan.takesFormer) return;
  for (let i = memberRanges, member = 0; i < allRanges; i++) {
    let from = indexAt(ranges, 2 * i);
    const to = indexAt(ranges, 2 * i + 1);
    for (; member < memberRanges && indexAt(ranges, 2 * member) < to; member++) {
      addToRows(fan, from, indexAt(ranges, 2 * member), false);
      from = max(from, indexAt(ranges, 2 * member + 1));
      if (from > to) break;
    }
    addToRows(fan, from, to, false);
  }
}

function countDuringSpans(fan: Fan): void {
  during = fan.view === View.Split ? spansOf(variableOf(fan), fan.target) : ALL_TIME;
  duringCount = fan.view === View.Split ? spanCountOf(variableOf(fan), fan.target) : 1;
}

/** Goes on from `position` and `target`, until all are added or one needs the host. */
export function addTargets(fan: Fan): Read {
  const variable = variableOf(fan);
  const isSplit = fan.view === View.Split;
  for (; fan.position < fan.streamCount; fan.position++, fan.target = 0) {
    const first = indexAt(fan.rowOffsets, fan.position);
    const end = indexAt(fan.rowOffsets, fan.position + 1);
    if (first === end) continue;
    const stream = indexAt(fan.streams, fan.position);
    fan.target = max(fan.target, firstTarget(variable, stream));
    for (const last = firstTarget(variable, stream + 1); fan.target < last; fan.target++) {
      if (!findRows(fan, first, end)) continue;
      if (fan.readsTargets) {
        if (fan.onlyHostReads) return Read.NeedsHost;
        const read = readTail(changetype<KeptFolds>(fan.kept), variable, fan.target, isSplit, fan.from, fan.to);
        if (read === Read.NeedsFold) {
          fan.from = missingFrom;
          fan.to = missingTo;
        }
        if (read !== Read.Done) return read;
        counted = isSplit ? COUNTED : WHOLE;
        whole = WHOLE;
        countDuringSpans(fan);
      }
      addTarget(fan);
    }
  }
  return Read.Done;
}

function takeWindows(fan: Fan, own: Windows, all: Windows, ranges: usize, rangeCount: i32): void {
  findRows(fan, indexAt(fan.rowOffsets, fan.position), indexAt(fan.rowOffsets, fan.position + 1));
  counted = own;
  whole = all;
  during = ranges;
  duringCount = rangeCount;
}

/** Adds the target that needed the host, from the windows that the host made. Its intervals count in the ranges. */
export function addWindows(fan: Fan, own: Windows, all: Windows, ranges: usize, rangeCount: i32): void {
  takeWindows(fan, own, all, ranges, rangeCount);
  addTarget(fan);
  fan.target++;
}

/** For an explanation: what that target gives the first row from its own window, and as a member. */
export function targetValues(fan: Fan, own: Windows, all: Windows, ranges: usize, rangeCount: i32, out: usize): void {
  takeWindows(fan, own, all, ranges, rangeCount);
  fillCells(out, 0, 2, NaN);
  ownValues(fan, 0, 1, out);
  memberValues(fan, 0, 1, cellsFrom(out, 1));
}
