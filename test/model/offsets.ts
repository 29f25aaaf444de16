// A variable's value in each row, after its offset.
import type { Value } from "./definitions.ts";
import { type Input, type Readable, sampleOf } from "./inputs.ts";
import { type Feed, feedOf } from "./pieces.ts";
import { isValue } from "./rollups.ts";
import { rowTimes } from "./rows.ts";
import { intervalRow, isAmbiguous, type Row, regularRow, valueIn, windowAt } from "./variable.ts";

export interface Cell {
  value: Value;
  isAmbiguous: boolean;
}

const cellIn = (feed: Feed, row: Row): Cell => ({ value: valueIn(feed, row), isAmbiguous: isAmbiguous(feed, row) });

function windowsEarlier(feed: Feed, row: Row, lag: number): Cell {
  let window = windowAt(feed, row.last);
  if (!row.isInterval) {
    if (window.from !== row.time && !feed.fill) return { value: null, isAmbiguous: false };
    window = windowAt(feed, window.from - 1);
  }
  for (let i = 0; i < lag; i++) window = windowAt(feed, window.from - 1);
  return cellIn(feed, row.isInterval ? intervalRow(window) : regularRow(window.to));
}

function valuesEarlier(feed: Feed, rows: Row[], lag: number): Cell[] {
  const cells = rows.map((row) => cellIn(feed, row));
  const ownTimes = rowTimes(feed);
  const ownValues = cells.map(({ value }, i) => (ownTimes.includes(rows[i].time) ? value : null));
  return cells.map((cell, i) => {
    const before = cells.slice(0, i).map(({ value }) => value);
    if (!feed.fill) return { ...cell, value: before.filter(isValue).at(-lag) ?? null };
    const upToHere = ownValues.slice(0, i + 1).filter(isValue);
    return { ...cell, value: cell.value === null ? null : (upToHere.at(-1 - lag) ?? null) };
  });
}

export function cellsOf(feed: Feed, rows: Row[]): Cell[] {
  const { lag } = feed;
  if (!lag) return rows.map((row) => cellIn(feed, row));
  return feed.windows ? rows.map((row) => windowsEarlier(feed, row, lag)) : valuesEarlier(feed, rows, lag);
}

/** `stored` is what the stream holds before the row. */
export function ownPast(input: Input, row: Row, stored: Readable["samples"]): Cell {
  const lag = input.lag ?? 1;
  if (!row.isInterval) return { value: stored.at(-lag)?.[1] ?? null, isAmbiguous: false };
  const samples = stored.map(([time, value]) => sampleOf(input.windows, time, value));
  return windowsEarlier(feedOf({ ...input, targets: [{ ...input.targets[0], samples }] }, row.time), row, lag);
}
