// A variable's value in one row, before its offset: roll up each target, fill it, and combine the targets.
import { intervalAt } from "./cycles.ts";
import { isCount } from "./defaults.ts";
import type { Value } from "./definitions.ts";
import { passes } from "./filters.ts";
import { isLinkedAt } from "./links.ts";
import type { Feed, Source } from "./pieces.ts";
import { aggregate, isValue, piecesIn, rollUp } from "./rollups.ts";
import { overlaps, type Span } from "./spans.ts";

export interface Row {
  time: number;
  /** When its members are linked: an interval's last millisecond, or a regular row's time. */
  last: number;
  isInterval: boolean;
}

export const intervalRow = ({ from, to }: Span): Row => ({ time: from, last: to - 1, isInterval: true });

export const regularRow = (time: number): Row => ({ time, last: time, isInterval: false });

const membersOf = (feed: Feed, row: Row) => feed.targets.filter((target) => isLinkedAt(target, row.last));

export const isAmbiguous = (feed: Feed, row: Row) => feed.fan === "NONE" && membersOf(feed, row).length > 1;

/** A variable without windows reads each millisecond by itself. */
export const windowAt = (feed: Feed, time: number): Span =>
  feed.windows ? intervalAt(feed.windows, time) : { from: time, to: time + 1 };

const fillsInto = (feed: Feed, row: Row) => feed.fill && passes(feed.filter, row.time);

/** The member's latest window before `time` that has anything, rolled up whole. */
function carried(feed: Feed, member: Source, row: Row, time: number): Value {
  const latest = member.pieces.findLast(({ from }) => from < time);
  if (!latest) return null;
  // A share of a step is as old as its own end.
  const since = latest.spreadMs ? Math.min(latest.to, time) - Number(member.grid !== undefined) : latest.sample.last;
  if (Math.min(row.last, feed.clock) - since > (feed.maxAgeMs ?? Infinity)) return null;
  return rollUp(feed, [member], windowAt(feed, Math.min(latest.to, time) - 1), "whole");
}

function memberValue(feed: Feed, member: Source, row: Row, window: Span): Value {
  const isFilled = fillsInto(feed, row) && !isCount(feed.function) && piecesIn([member], window, "whole").length === 0;
  if (isFilled) return carried(feed, member, row, window.from);
  return rollUp(feed, [member], window, feed.splits ? "linked" : "whole");
}

/** In a regular row that falls inside a window, not on its end. */
function memberValueMidWindow(feed: Feed, member: Source, row: Row, current: Span): Value {
  if (!fillsInto(feed, row)) return null;
  if (isCount(feed.function)) return rollUp(feed, [member], windowAt(feed, current.from - 1), "whole");
  return carried(feed, member, row, current.from);
}

/** The first value also covers all earlier time. */
const pointValue = ({ samples }: Source, row: Row) =>
  (samples.findLast(({ time }) => time <= row.last) ?? samples[0])?.value ?? null;

/** `counted` has the members and the former members that count, in the order of their creation. */
function combine(feed: Feed, members: Source[], counted: Source[], valueFrom: (target: Source) => Value): Value {
  const present = members.map(valueFrom).filter(isValue);
  if (feed.fan === "CARDINALITYCOUNT") return members.length;
  if (feed.fan === "NONNULLCARDINALITYCOUNT") return present.length;
  if (feed.requireAll && present.length < members.length) return null;
  if (feed.fan === "NONE") return present[0] ?? null;
  return aggregate(feed.fan, counted.map(valueFrom).filter(isValue).map(Number));
}

function valueInWindow(feed: Feed, members: Source[], row: Row, window: Span): Value {
  const wasLinked = (target: Source) => target.spans.some((span) => overlaps(span, window));
  const countsFormer = feed.splits && (feed.fan !== "SUM" || feed.amount);
  const counted = feed.targets.filter((target) => members.includes(target) || (countsFormer && wasLinked(target)));

  if (feed.splits && feed.fan === "NONE" && counted.length > 0) {
    const isPooled = isCount(feed.function) || piecesIn(counted, window, "linked").length > 0;
    if (isPooled) return rollUp(feed, counted, window, "linked");
  }
  return combine(feed, members, counted, (target) =>
    members.includes(target) ? memberValue(feed, target, row, window) : rollUp(feed, [target], window, "linked"),
  );
}

export function valueIn(feed: Feed, row: Row): Value {
  if (isAmbiguous(feed, row)) return null;
  const members = membersOf(feed, row);
  if (feed.input.kind === "POINT") return combine(feed, members, members, (member) => pointValue(member, row));
  const current = windowAt(feed, row.last);
  if (row.isInterval || !feed.windows) return valueInWindow(feed, members, row, current);
  if (current.from === row.time) return valueInWindow(feed, members, row, windowAt(feed, row.time - 1));
  return combine(feed, members, members, (member) => memberValueMidWindow(feed, member, row, current));
}
