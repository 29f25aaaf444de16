// What a register's readings mean: which of them are bad, and how far it moved from one good reading to the next.
// docs/values.md has the rules.
import { copyCells, fillCells, get, isGap, set } from "./cells";
import { isBelow } from "./formula-round";
import { plus } from "./sums";

/** No rule looks further than this many readings either way. */
export const READINGS_IN_SIGHT = 1000;

/** The host reads these numbers from the module's exports, by name. */
export enum Register {
  /** Not a counter: every reading is good, and a fall is a negative step. */
  plain,
  counter,
  restarting,
}

/** What the rules made of a reading. The host reads these by name too. */
export enum Finding {
  none,
  ignored,
  wrap,
  reset,
  correction,
  exchange,
}

// A scan's cells, all gaps at first: the last kept reading, and the last three rises, the latest first. A rise is its
// two values and the number of its later reading, which counts from the first reading that the scan has not seen.
const OLD_TIME = 0;
const OLD = 1;
const RISES = 2;
const RISE_CELLS = 3;
const RISE_NUMBER = 2;
export const SCAN_CELLS = 11;

const SPARE_SCAN = memory.data(SCAN_CELLS * 8, 8);

/** The latest rise for 0, the one before it for 1. It is 0 if there is none in sight of the reading. */
function riseBefore(scan: usize, reading: i32, back: i32): f64 {
  const rise = RISES + back * RISE_CELLS;
  return reading - get(scan, rise + RISE_NUMBER) <= READINGS_IN_SIGHT ? plus(get(scan, rise + 1), -get(scan, rise)) : 0;
}

function noteRise(scan: usize, reading: i32, from: f64, to: f64): void {
  for (let cell = SCAN_CELLS - 1; cell >= RISES + RISE_CELLS; cell--) set(scan, cell, get(scan, cell - RISE_CELLS));
  set(scan, RISES, from);
  set(scan, RISES + 1, to);
  set(scan, RISES + RISE_NUMBER, reading);
}

/** The position of the first value after `from` that is a fall or a gap, or `count`. */
function endOfClimb(values: usize, from: i32, count: i32): i32 {
  let end = from + 1;
  while (end < count && get(values, end) >= get(values, end - 1)) end++;
  return end;
}

/** The position in a climb after which it has so many rises, or its start. */
function beforeLastRises(values: usize, from: i32, end: i32, rises: i32): i32 {
  let at = end - 1;
  for (; at > from && rises > 0; at--) rises -= <i32>(get(values, at) > get(values, at - 1));
  return at;
}

function isUnderHalf(value: f64, old: f64): bool {
  return old > 0 && value < old / 2;
}

/** Whether a value between the old reading and a return is a spike or a dip. A gap stands for no value. */
function isBad(value: f64, old: f64, returned: f64, largestRise: f64): bool {
  const isEstablished = largestRise === 0 || isBelow(3 * largestRise, old);
  if (isUnderHalf(value, old)) return isEstablished && returned <= 2 * old;
  if (isGap(value) || value < old) return true;
  const jump = plus(value, -old);
  const isOutOfLine = isEstablished || isBelow(100 * largestRise, jump);
  return old > 0 && isOutOfLine && !isBelow(jump, 10 * plus(returned, -old));
}

/** The position of the return that makes the readings from `first` on bad, or `first` if there is none before `end`. */
function returnAfter(scan: usize, values: usize, first: i32, end: i32): i32 {
  const old = get(scan, OLD);
  const a = get(values, first);
  let b: f64 = NaN;
  let c: f64 = NaN;
  for (let at = first + 1; at < end && a !== old; at++) {
    const value = get(values, at);
    if (value === a || value === b || value === c) continue;
    // A spike's return is below it, so a counter that only climbs is spared the rest.
    if (value >= old && (a < old || value < a)) {
      const rise = max(riseBefore(scan, first, 0), max(riseBefore(scan, first, 1), riseBefore(scan, first, 2)));
      if (isBad(a, old, value, rise) && isBad(b, old, value, rise) && isBad(c, old, value, rise)) return at;
    }
    if (value === old || !isGap(c)) break;
    if (isGap(b)) b = value;
    else c = value;
  }
  return first;
}

/** Copies a counter's good readings to `kept`, with gaps for the others. */
function keepOfCounter(given: usize, values: usize, count: i32, kept: usize): void {
  const scan = SPARE_SCAN;
  memory.copy(scan, given, SCAN_CELLS * 8);
  for (let at = 0, oldAt = -1, climbEnd = 0; at < count; ) {
    if (oldAt >= climbEnd) {
      // Only the last three values of a climb can be bad, and only the three rises before those are remembered.
      climbEnd = endOfClimb(values, oldAt, count);
      oldAt = beforeLastRises(values, oldAt, climbEnd, 6);
      copyCells(kept, at, values, at, oldAt + 1 - at);
      set(scan, OLD, get(values, oldAt));
      at = oldAt + 1;
      continue;
    }
    const old = get(scan, OLD);
    const end = min(count, oldAt + READINGS_IN_SIGHT + 1);
    const returned = isGap(old) ? at : inline.always(returnAfter(scan, values, at, end));
    if (returned > at) {
      while (at < returned) set(kept, at++, NaN);
      continue;
    }
    const value = get(values, at);
    if (value > old) noteRise(scan, at, old, value);
    set(scan, OLD, value);
    set(kept, at, value);
    oldAt = at++;
  }
}

/** The same with `RESTARTS`. A tiny fall that lasts for all the readings in sight counts as the old reading again. */
function keepOfRestarting(scan: usize, values: usize, count: i32, kept: usize): void {
  let old = get(scan, OLD);
  for (let at = 0, oldAt = -1; at < count; at++) {
    const value = get(values, at);
    const isTinyFall = value < old && isBelow(100 * plus(old, -value), old);
    if (!isTinyFall) old = value;
    if (!isTinyFall || at - oldAt === READINGS_IN_SIGHT) oldAt = at;
    set(kept, at, oldAt === at ? old : NaN);
  }
}

// The next rise that `riseAfter` has found, or how far it has looked in vain. It is reset for each run of readings.
let searchedTo = 0;
let searchedValue: f64 = 0;
let nextRise: f64 = 0;

/** The first rise after the kept reading at `fall`, or 0 if there is none in sight. */
function riseAfter(kept: usize, count: i32, fall: i32): f64 {
  if (searchedTo <= fall) {
    searchedTo = fall;
    searchedValue = get(kept, fall);
    nextRise = 0;
  }
  while (nextRise === 0 && searchedTo < min(count - 1, fall + READINGS_IN_SIGHT)) {
    const value = get(kept, ++searchedTo);
    if (value > searchedValue) nextRise = plus(value, -searchedValue);
    if (!isGap(value)) searchedValue = value;
  }
  return nextRise;
}

/** What the rules made of the reading at hand. */
let finding = Finding.none;

export let foundAny = false;

function stepOfFall(scan: usize, kept: usize, count: i32, at: i32, wraps: f64): f64 {
  const old = get(scan, OLD);
  const value = get(kept, at);
  const usual = max(riseBefore(scan, at, 0), riseAfter(kept, count, at));
  const scale = usual > 0 ? 5 * usual : Infinity;
  if (isUnderHalf(value, old) && value >= 0) {
    const through = plus(plus(wraps, -old), value);
    finding = Finding.wrap;
    if (through >= 0 && (!isBelow(wraps, 10 * through) || (usual > 0 && !isBelow(scale, through)))) return through;
    finding = Finding.reset;
    if (!isBelow(scale, value)) return value;
  }
  const fall = plus(old, -value);
  const rises = riseBefore(scan, at, 0) + riseBefore(scan, at, 1) + riseBefore(scan, at, 2);
  const isCorrection = !isBelow(rises, fall) || (!isBelow(scale, fall) && !isBelow(old, 10 * fall));
  finding = isCorrection ? Finding.correction : Finding.exchange;
  return isCorrection ? -fall : 0;
}

/** The steps of the readings `[from, to)`, which do not fall and are followed by three rises, so that no rule applies. */
function takeClimb(
  scan: usize,
  longestSpreadMs: f64,
  times: usize,
  kept: usize,
  from: i32,
  to: i32,
  steps: usize,
  froms: usize,
): void {
  let old = get(scan, OLD);
  let oldTime = get(scan, OLD_TIME);
  for (let at = from; at < to; at++) {
    const value = get(kept, at);
    const time = get(times, at);
    const step = inline.always(plus(value, -old));
    set(steps, at, isGap(step) ? Infinity : step);
    set(froms, at, time - oldTime > longestSpreadMs ? time - 1 : oldTime);
    old = value;
    oldTime = time;
  }
  set(scan, OLD, old);
  set(scan, OLD_TIME, oldTime);
}

/**
 * Takes the scan through the readings, up to the first kept one that is not among the first `wanted`. The later ones
 * serve to judge those. `times` are when they count as read. `wraps` and `maxRate` (for each millisecond) may be gaps.
 *
 * For each reading, gives its step in `steps` (a gap if it has none), the time from which that may be spread in
 * `froms`, and a `Finding`. Gives the number of readings that it took; `foundAny` then tells whether any has a finding.
 */
export function findSteps(
  scan: usize,
  register: Register,
  wraps: f64,
  maxRate: f64,
  longestSpreadMs: f64,
  times: usize,
  values: usize,
  count: i32,
  wanted: i32,
  steps: usize,
  froms: usize,
  findings: usize,
): i32 {
  // Each reading's step later takes the place of its kept value.
  const kept = register === Register.plain ? values : steps;
  if (register === Register.counter) keepOfCounter(scan, values, count, kept);
  if (register === Register.restarting) keepOfRestarting(scan, values, count, kept);
  searchedTo = 0;
  foundAny = false;
  let at = 0;
  for (let isDone = false, climbEnd = 0; at < count && !isDone; at++) {
    if (at >= climbEnd && at < wanted && get(kept, at) >= get(scan, OLD) && Number.isNaN(maxRate)) {
      climbEnd = endOfClimb(kept, at, wanted);
      const end = beforeLastRises(kept, at, climbEnd, 3);
      takeClimb(scan, longestSpreadMs, times, kept, at, end, steps, froms);
      fillCells(findings, at, end, <f64>Finding.none);
      at = end;
    }
    const value = get(kept, at);
    const old = get(scan, OLD);
    const time = get(times, at);
    let from = get(scan, OLD_TIME);
    let step: f64 = NaN;
    finding = isGap(value) ? Finding.ignored : Finding.none;
    if (!isGap(value) && !isGap(old)) {
      const isFall = value < old && register !== Register.plain;
      step = inline.always(plus(value, -old));
      if (isFall) finding = Finding.reset;
      if (!Number.isFinite(step)) step = Infinity;
      else if (isFall) step = register === Register.counter ? stepOfFall(scan, kept, count, at, wraps) : value;
      if (value > old && register === Register.counter) noteRise(scan, at, old, value);
      if (step < Infinity && inline.always(isBelow(maxRate * (time - from), abs(step)))) {
        step = 0;
        finding = Finding.exchange;
      }
      if (time - from > longestSpreadMs || (isFall && register === Register.restarting)) from = time - 1;
    }
    if (!isGap(value)) {
      set(scan, OLD, value);
      set(scan, OLD_TIME, time);
      isDone = at >= wanted;
    }
    set(steps, at, step);
    set(froms, at, from);
    set(findings, at, <f64>finding);
    if (finding !== Finding.none) foundAny = true;
  }
  for (let cell = RISES + RISE_NUMBER; cell < SCAN_CELLS; cell += RISE_CELLS) set(scan, cell, get(scan, cell) - at);
  return at;
}
