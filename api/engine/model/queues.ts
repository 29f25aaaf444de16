// What the queues hold, as columns with a cell for each entry. A stream may have several entries.
import type { Range } from "../../time/ranges.ts";

/** Rows of one column to derive again. An empty range asks only that the stream's start and reach be looked at. */
export interface StaleRanges {
  column: number;
  components: Float64Array;
  froms: Float64Array;
  tos: Float64Array;
  tickets: Float64Array;
}

/** Samples of one column that have changed. The range is empty if only the stream's start or reach has moved. */
export interface SampleChanges extends StaleRanges {
  /** The times at which a link to the stream makes its new start or reach matter. */
  movedFroms: Float64Array;
  movedTos: Float64Array;
}

export type StaleEntry = Range & { component: number; ticket: number };

export const staleRangesOf = (column: number, entries: readonly StaleEntry[]): StaleRanges => ({
  column,
  components: Float64Array.from(entries, ({ component }) => component),
  froms: Float64Array.from(entries, ({ from }) => from),
  tos: Float64Array.from(entries, ({ to }) => to),
  tickets: Float64Array.from(entries, ({ ticket }) => ticket),
});

export const entryAt = ({ components, froms, tos, tickets }: StaleRanges, index: number): StaleEntry => ({
  component: components[index] as number,
  from: froms[index] as number,
  to: tos[index] as number,
  ticket: tickets[index] as number,
});
