// A register's steps, worked out from its first reading on, as the rules are worded.
import type { Column } from "./definitions.ts";
import { minus, plus, taken } from "./paper.ts";
import { HOUR } from "./spans.ts";

const SIGHT = 1000;

export interface Reading {
  /** When it counts as read. */
  time: number;
  value: number;
  /** Its place among all readings. */
  number: number;
}

export interface Step {
  from: Reading;
  to: Reading;
  amount: number;
  /** The fall of a counter that restarts is never spread. */
  isRestart: boolean;
}

const atMost = (a: number, b: number) => taken(a) <= taken(b);

/** The last three before the reading at `end` of those kept, as far as a reading with this number can see. */
function risesBefore(kept: Reading[], end: number, number: number): number[] {
  const rises = [];
  for (let i = end - 1; i > 0 && rises.length < 3 && number - kept[i].number <= SIGHT; i--) {
    if (kept[i].value > kept[i - 1].value) rises.push(minus(kept[i].value, kept[i - 1].value));
  }
  return rises;
}

function areBad(values: number[], old: number, rises: number[], returned: number): boolean {
  const isEstablished = rises.every((rise) => !atMost(old, 3 * rise));
  const isSpike = (jump: number) =>
    jump > 0 &&
    old > 0 &&
    (isEstablished || rises.every((rise) => !atMost(jump / 100, rise))) &&
    atMost(minus(returned, old), jump / 10);
  const isDip = (value: number) =>
    value < old && (old <= 0 || value >= old / 2 || (isEstablished && returned <= 2 * old));
  return returned >= old && values.every((value) => isDip(value) || isSpike(minus(value, old)));
}

function withoutBad(readings: Reading[]): Reading[] {
  const kept = readings.slice(0, 1);
  for (let first = 1; first < readings.length; ) {
    const old = kept[kept.length - 1];
    const distinct = new Set([readings[first].value]);
    let returned: number | undefined;
    // A repeat of the old reading is neither a spike nor a dip.
    for (let at = first + 1; at < readings.length && at - old.number <= SIGHT && !distinct.has(old.value); at++) {
      const { value } = readings[at];
      if (!distinct.has(value) && areBad([...distinct], old.value, risesBefore(kept, kept.length, first), value))
        returned = at;
      if (returned || distinct.add(value).size > 3) break;
    }
    if (returned) first = returned;
    else kept.push(readings[first++]);
  }
  return kept;
}

function withoutTinyFalls(readings: Reading[]): Reading[] {
  const kept = readings.slice(0, 1);
  for (const reading of readings.slice(1)) {
    const old = kept[kept.length - 1];
    const isTiny = reading.value < old.value && !atMost(old.value / 100, minus(old.value, reading.value));
    if (!isTiny) kept.push(reading);
    else if (reading.number - old.number === SIGHT) kept.push({ ...reading, value: old.value });
  }
  return kept;
}

function stepOfFall({ wraps }: Column, kept: Reading[], i: number): number {
  const [old, { value, number }] = [kept[i - 1].value, kept[i]];
  const before = risesBefore(kept, i, number);
  const next = kept.findIndex((each, at) => at > i && each.value > kept[at - 1].value);
  const after = next > 0 && kept[next].number - number <= SIGHT ? [minus(kept[next].value, kept[next - 1].value)] : [];
  const around = [...before.slice(0, 1), ...after];
  const scale = around.length > 0 ? 5 * Math.max(...around) : Infinity;
  if (value >= 0 && value < old / 2) {
    const through = wraps === undefined ? -1 : plus(minus(wraps, old), value);
    if (wraps && through >= 0 && (atMost(through, wraps / 10) || (scale < Infinity && atMost(through, scale))))
      return through;
    if (atMost(value, scale)) return value;
  }
  const fall = minus(old, value);
  const isCorrection = atMost(fall, before.reduce(plus, 0)) || (atMost(fall, scale) && atMost(fall, old / 10));
  return isCorrection ? -fall : 0;
}

export function stepsOf(column: Column, readings: Reading[]): Step[] {
  const { counter, restarts, maxRate = Infinity } = column;
  const kept = !counter ? readings : restarts ? withoutTinyFalls(readings) : withoutBad(readings);
  return kept.slice(1).map((to, i) => {
    const from = kept[i];
    const isFall = counter === true && to.value < from.value;
    const amount = !isFall ? minus(to.value, from.value) : restarts ? to.value : stepOfFall(column, kept, i + 1);
    const isPlausible = atMost(Math.abs(amount), (maxRate * (to.time - from.time)) / HOUR);
    return { from, to, amount: isPlausible ? amount : 0, isRestart: isFall && restarts === true };
  });
}
