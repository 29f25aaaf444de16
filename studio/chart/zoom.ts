// Ranges of time, as a chart moves and shows them.
import { MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { overlap, type Range } from "../../api/time/ranges.ts";

const SHORTEST_MS = 10;

/** In whole milliseconds that the API takes, and long enough to draw. */
export function drawable({ from, to }: Range): Range {
  const start = Math.max(MIN_TIME, Math.min(MAX_TIME - SHORTEST_MS, Math.round(from)));
  return { from: start, to: Math.min(MAX_TIME, Math.max(start + SHORTEST_MS, Math.round(to))) };
}

/** The time at `pivot`, a share of the width, stays where it is. */
export function zoomed({ from, to }: Range, factor: number, pivot = 0.5): Range {
  const length = Math.max(SHORTEST_MS, (to - from) * factor);
  const start = from + (to - from - length) * pivot;
  return drawable({ from: start, to: start + length });
}

export const panned = ({ from, to }: Range, share: number): Range =>
  drawable({ from: from + (to - from) * share, to: to + (to - from) * share });

/** Where a part lies across a chart of `shown`, as CSS. */
export function placeOf(part: Range, shown: Range): { left: string; width: string } {
  const { from, to } = overlap(part, shown);
  const percent = (length: number) => `${(100 * length) / (shown.to - shown.from)}%`;
  return { left: percent(from - shown.from), width: percent(to - from) };
}

export const MOVES = [
  { name: "Earlier", sign: "←", keys: ["ArrowLeft"], move: (range: Range) => panned(range, -0.25) },
  { name: "Later", sign: "→", keys: ["ArrowRight"], move: (range: Range) => panned(range, 0.25) },
  { name: "Zoom out", sign: "−", keys: ["-"], move: (range: Range) => zoomed(range, 2) },
  { name: "Zoom in", sign: "+", keys: ["+", "="], move: (range: Range) => zoomed(range, 0.5) },
];
