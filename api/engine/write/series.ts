// Checks what a caller wrote to one stream, and brings it into time order.
import type { Column } from "../../language/definitions.ts";
import { firstWhere, NO_TIME } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import { shown } from "../model/names.ts";
import type { SeriesInput, StreamRef } from "../model/nouns.ts";
import type { Edit } from "../storage/rewrite.ts";
import { inTimeOrder } from "../storage/time-order.ts";
import { badSeries, type Destination, type Placement, placeSeries } from "./times.ts";
import { checkValues } from "./values.ts";

export interface CheckedSeries extends Omit<Placement, "times"> {
  column: Column;
  /** Its component's, or 0 until a new one has been created. */
  key: number;
  ref: StreamRef;
  /** The index of its write among those that share the commit. */
  write: number;
  /** Its samples are still in the caller's order. */
  edit: Edit;
}

export function checkSeries(
  series: SeriesInput,
  destination: Destination,
): Omit<CheckedSeries, "column" | "key" | "ref" | "write"> {
  const { type } = destination.column;
  const { times, moved, arrivedAt } = placeSeries(series, destination);
  const { values, pool, removes } = checkValues(destination.column, series.values, (index, wanted) => {
    const time = times[index] as number;
    const value = `${shown(series.values[index])} at ${writeStamp(Number.isNaN(time) ? (arrivedAt as number) : time)}`;
    return badSeries(series, `${value} does not fit ${type}; give ${wanted}`);
  });
  if (!series.skipNulls || !removes) {
    return { edit: { times, values, pool, removes, type, cleared: NO_TIME }, moved, arrivedAt };
  }
  let kept = 0;
  for (let i = 0; i < times.length; i++) {
    if (series.values[i] === null) continue;
    if (moved) moved[kept] = moved[i] as number;
    times[kept] = times[i] as number;
    values[kept++] = values[i] as number;
  }
  const edit = {
    times: times.subarray(0, kept),
    values: values.subarray(0, kept),
    pool,
    removes: false,
    type,
    cleared: NO_TIME,
  };
  return { edit, moved, arrivedAt };
}

function joined(edits: readonly [Edit, ...Edit[]]): Edit {
  const length = edits.reduce((sum, edit) => sum + edit.times.length, 0);
  const [times, values] = [new Float64Array(length), new Float64Array(length)];
  const hasText = edits.some((edit) => edit.pool);
  const starts: number[] = [];
  let at = 0;
  for (const edit of edits) {
    starts.push(at);
    times.set(edit.times, at);
    // The number of a text is its sample's position among all.
    values.set(hasText ? edit.values.map((value, i) => (Number.isFinite(value) ? at + i : value)) : edit.values, at);
    at += edit.times.length;
  }
  function textOf(position: number): string {
    const index = firstWhere(starts, (start) => start > position) - 1;
    const edit = edits[index] as Edit;
    const value = edit.values[position - (starts[index] as number)] as number;
    return edit.pool?.textOf(value) ?? String(value);
  }
  const pool = hasText ? { textOf } : null;
  return { ...edits[0], times, values, pool, removes: edits.some((edit) => edit.removes) };
}

/** One stream's edits as one, in time order. */
export const asOneEdit = (edits: readonly [Edit, ...Edit[]]): Edit =>
  inTimeOrder(edits.length === 1 ? edits[0] : joined(edits));
