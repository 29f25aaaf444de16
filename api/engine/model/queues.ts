// What the queues hold, as columns with a cell for each entry. A stream may have several entries.
import { type StaleRanges, staleRangesOf } from "../../../db/queries/packed-stale.ts";
import type { Range } from "../../time/ranges.ts";

export { type StaleRanges, staleRangesOf };

/** Samples of one column that have changed. The range is empty if only the stream's start or reach has moved. */
export interface SampleChanges extends StaleRanges {
  /** The times at which a link to the stream makes its new start or reach matter. */
  movedFroms: Float64Array;
  movedTos: Float64Array;
}

export type StaleEntry = Range & { component: number; ticket: number };

export const entryAt = ({ components, froms, tos, tickets }: StaleRanges, index: number): StaleEntry => ({
  component: components[index] as number,
  from: froms[index] as number,
  to: tos[index] as number,
  ticket: tickets[index] as number,
});
