// A function over what some targets have in one window.
import { intervalsThrough } from "./cycles.ts";
import { givesTime, isHeld } from "./defaults.ts";
import type { Value } from "./definitions.ts";
import { passes } from "./filters.ts";
import { sum } from "./paper.ts";
import { type Feed, type Piece, type Source, shareOf } from "./pieces.ts";
import { cut, HOUR, holds, type Span } from "./spans.ts";

/** All of a window, or only the time in which a target was linked. */
type Part = "whole" | "linked";

export const isValue = (value: Value) => value !== null;

export function aggregate(name: string | undefined, values: number[]): number | null {
  if (values.length === 0) return null;
  if (name === "SUM" || name === "DELTA") return sum(values);
  if (name === "AVG") return sum(values) / values.length;
  if (name === "MIN" || name === "MIN_TIME") return Math.min(...values);
  if (name === "MAX" || name === "MAX_TIME") return Math.max(...values);
  throw new Error(`The model has no aggregate ${name}.`);
}

const countedSpans = (target: Source, window: Span, part: Part) =>
  part === "whole" ? [window] : cut(window, target.spans);

export function piecesIn(targets: Source[], window: Span, part: Part): Piece[] {
  const pieces = targets.flatMap((target) => {
    const spans = countedSpans(target, window, part);
    return target.pieces.flatMap((piece) => cut(piece, spans));
  });
  return pieces.sort((a, b) => a.sample.time - b.sample.time);
}

function countIntervals(feed: Feed, targets: Source[], window: Span, part: Part): number {
  return targets.flatMap((target) => {
    const spans = countedSpans(target, window, part);
    const intervals = target.grid ? intervalsThrough(target.grid, window.from, window.to - 1) : [];
    return intervals.filter(({ from, to }) => passes(feed.filter, from) && spans.some((span) => holds(span, to - 1)));
  }).length;
}

function rollUpHolds(feed: Feed, pieces: Piece[]): Value {
  if (pieces.length === 0) return null;
  const lasting = pieces.filter(({ lasts }) => lasts);
  const area = lasting.reduce((total, { from, to, value }) => total + Number(value) * (to - from), 0);
  const heldMs = lasting.reduce((total, { from, to }) => total + (to - from), 0);
  if (feed.function === "INTEGRAL") return area / HOUR;
  return heldMs > 0 ? area / heldMs : pieces[pieces.length - 1].value;
}

export function rollUp(feed: Feed, targets: Source[], window: Span, part: Part): Value {
  const pieces = piecesIn(targets, window, part);
  if (feed.function === "LAST") return pieces.at(-1)?.value ?? null;
  if (isHeld(feed.function)) return rollUpHolds(feed, pieces);
  const values = pieces.map(shareOf).filter(isValue);
  if (feed.function === "FIRST") return values[0] ?? null;
  if (feed.function === "NONGAPCOUNT") return values.length;
  if (feed.function === "INTVLCOUNT") return countIntervals(feed, targets, window, part);
  if (feed.function === "GAPCOUNT") return countIntervals(feed, targets, window, part) - values.length;
  const result = aggregate(feed.function, values.map(Number));
  return givesTime(feed.function) ? (pieces.find(({ value }) => value === result)?.sample.time ?? null) : result;
}
