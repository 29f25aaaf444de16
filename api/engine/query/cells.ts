// From what is stored or computed to what a client is given.

import type { Samples } from "../../../core-wasm/samples.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { ValueType } from "../../language/value-types.ts";
import { isText } from "../../language/value-types.ts";
import { overlap, type Range } from "../../time/ranges.ts";
import { type Taken, take, takeText } from "../model/allowance.ts";
import type { Context } from "../model/context.ts";
import type { SamplePage, Stream } from "../model/nouns.ts";
import { loadHeads } from "../storage/heads.ts";
import { type Cell, valueOfCell } from "../storage/typed-chunks.ts";

export interface Appending {
  type: ValueType;
  /** Set when the values are numbers of cells. */
  dictionary: readonly Cell[] | null;
  /** Whether a gap is given as null, or left out. */
  gaps: boolean;
  /** The page's greatest length. The time of the first sample that does not fit becomes its `next`. */
  limit: number;
  taken?: Taken;
}

/** A time is given as text, and a list that holds a null keeps each of its numbers in a box. */
export const bytesOfValue = (type: ValueType, mayBeNull: boolean): number =>
  type === "DATETIME" ? 48 : mayBeNull || type === "LONG" ? 16 : 0;

/** Pushing keeps the arrays packed, which JSON.stringify takes far faster than preallocated ones. */
export function appendSamples(page: SamplePage, samples: Samples, appending: Appending): void {
  const { type, dictionary, gaps, limit, taken } = appending;
  const { times, values } = page;
  const before = times.length;
  const asTheyAre = !dictionary && !isText(type) && type !== "BOOLEAN" && type !== "DATETIME";
  for (let i = 0; i < samples.times.length; i++) {
    const value = samples.values[i] as number;
    const isGap = !Number.isFinite(value);
    if (isGap && !gaps) continue;
    if (times.length === limit) {
      page.next ??= samples.times[i] as number;
      break;
    }
    times.push(samples.times[i] as number);
    if (isGap) values.push(null);
    else if (asTheyAre) values.push(value);
    else {
      const cell = dictionary ? (dictionary[value] as Cell) : value;
      if (typeof cell === "string") takeText(taken, cell, type);
      values.push(valueOfCell(cell, type));
    }
  }
  take(taken, times.length - before, bytesOfValue(type, gaps));
}

export const emptyPage = (): SamplePage => ({ times: [], values: [], next: null });

export const headsOf = ({ tx }: Context, streams: readonly Stream[]): Promise<Head[]> =>
  loadHeads(
    tx,
    streams.map(({ component, column }) => ({ component: component.key, column: column.id })),
  );

/** A derived point stores all its rows, but holds only the value of the last. */
export function visiblePart({ column }: Stream, range: Range, { last }: Head): Range {
  if (column.kind !== "POINT" || !column.derivation || last === -Infinity) return range;
  return overlap(range, { from: last, to: last + 1 });
}
