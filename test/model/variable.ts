// A variable's value in one row: roll up each target, fill it, and combine the targets.
import { holds, intervalAt, intervalsThrough, type Span } from "./cycles.ts";
import { isCount, type Reading } from "./defaults.ts";
import { isLinkedAt, type Linked } from "./links.ts";

export interface Sample {
  time: number;
  /** Its last millisecond, which places it in a window and under a link. */
  last: number;
  /** Null only on a link to nothing. */
  value: number | null;
}

export interface Reach {
  last: number;
  /** Whether it is reported as the end of an interval or a link, a millisecond after `last`. */
  isEnd: boolean;
}

export interface Target extends Linked {
  samples: Sample[];
  /** Before its links are considered. */
  reach: Reach | undefined;
}

/** A variable of one component. */
export interface Input extends Reading {
  targets: Target[];
}

export interface Row {
  time: number;
  /** When its members are linked: an interval's last millisecond, or a regular row's time. */
  last: number;
  isInterval: boolean;
}

export const membersOf = (input: Input, row: Row) => input.targets.filter((target) => isLinkedAt(target, row.last));

const isValue = (value: number | null) => value !== null;

const samplesIn = (target: Target, window: Span) => target.samples.filter((sample) => holds(window, sample.last));

function aggregate(name: string | undefined, values: number[]): number | null {
  if (values.length === 0) return null;
  const sum = values.reduce((total, value) => total + value);
  if (name === "SUM") return sum;
  if (name === "AVG") return sum / values.length;
  if (name === "MIN") return Math.min(...values);
  if (name === "MAX") return Math.max(...values);
  throw new Error(`The model has no aggregate ${name}.`);
}

/** What the targets have in a window: all of it, or only what was linked at its own time. */
function contents(input: Input, targets: Target[], window: Span, part: "whole" | "linked") {
  const counted = (target: Target, last: number) =>
    holds(window, last) && (part === "whole" || isLinkedAt(target, last));
  const grid = input.inputCycle ? intervalsThrough(input.inputCycle, window.from, window.to - 1) : [];
  return {
    intervals: targets.flatMap((target) => grid.filter(({ to }) => counted(target, to - 1))).length,
    samples: targets
      .flatMap((target) => target.samples.filter(({ last }) => counted(target, last)))
      .sort((a, b) => a.time - b.time),
  };
}

function rollUp(input: Input, targets: Target[], window: Span, part: "whole" | "linked"): number | null {
  const { intervals, samples } = contents(input, targets, window, part);
  if (input.function === "LAST") return samples.at(-1)?.value ?? null;
  const values = samples.map(({ value }) => value).filter(isValue);
  if (input.function === "FIRST") return values[0] ?? null;
  if (input.function === "NONGAPCOUNT") return values.length;
  if (input.function === "INTVLCOUNT") return intervals;
  if (input.function === "GAPCOUNT") return intervals - values.length;
  return aggregate(input.function, values);
}

/** A variable without windows reads each millisecond by itself. */
const windowAt = (input: Input, time: number): Span =>
  input.cycle ? intervalAt(input.cycle, time) : { from: time, to: time + 1 };

/** The member's latest window before `time` that has a sample, rolled up whole. */
function carried(input: Input, member: Target, time: number): number | null {
  const latest = member.samples.findLast((sample) => sample.last < time);
  return latest ? rollUp(input, [member], windowAt(input, latest.last), "whole") : null;
}

const isFilled = (input: Input, member: Target, window: Span) =>
  input.fill && !isCount(input.function) && samplesIn(member, window).length === 0;

function memberValue(input: Input, member: Target, window: Span): number | null {
  if (isFilled(input, member, window)) return carried(input, member, window.from);
  return rollUp(input, [member], window, input.splits ? "linked" : "whole");
}

/** In a regular row that falls inside a window, not on its end. */
function memberValueMidWindow(input: Input, member: Target, current: Span): number | null {
  if (!input.fill) return null;
  if (isCount(input.function)) return rollUp(input, [member], windowAt(input, current.from - 1), "whole");
  return carried(input, member, current.from);
}

/** `values` has the members and the former members that count, in the order of their creation. */
function combine(input: Input, members: Target[], values: Map<Target, number | null>): number | null {
  const present = members.map((member) => values.get(member) ?? null).filter(isValue);
  if (input.fan === "CARDINALITYCOUNT") return members.length;
  if (input.fan === "NONNULLCARDINALITYCOUNT") return present.length;
  if (input.requireAll && present.length < members.length) return null;
  if (input.fan === "NONE") return present[0] ?? null;
  return aggregate(input.fan, [...values.values()].filter(isValue));
}

function valueInWindow(input: Input, members: Target[], window: Span): number | null {
  const wasLinked = (target: Target) => target.spans.some(({ from, to }) => from < window.to && window.from < to);
  const countsFormer = input.splits && (input.fan !== "SUM" || input.amount);
  const counted = input.targets.filter((target) => members.includes(target) || (countsFormer && wasLinked(target)));

  if (input.splits && input.fan === "NONE" && counted.length > 0) {
    const isPooled = isCount(input.function) || contents(input, counted, window, "linked").samples.length > 0;
    if (isPooled) return rollUp(input, counted, window, "linked");
  }
  const valueFrom = (target: Target) =>
    members.includes(target) ? memberValue(input, target, window) : rollUp(input, [target], window, "linked");
  return combine(input, members, new Map(counted.map((target) => [target, valueFrom(target)])));
}

export function valueIn(input: Input, row: Row): number | null {
  const members = membersOf(input, row);
  const current = windowAt(input, row.last);
  if (row.isInterval || !input.cycle) return valueInWindow(input, members, current);
  if (current.from === row.time) return valueInWindow(input, members, windowAt(input, row.time - 1));
  const values = new Map(members.map((member) => [member, memberValueMidWindow(input, member, current)]));
  return combine(input, members, values);
}
