// All that is stale in one stream: what was queued, what a failed run left, and what its new bounds move.
import type { Head } from "../../../db/queries/heads.ts";
import type { Grid } from "../../time/grid.ts";
import { ALL_TIME, extent, normalize, overlap, type Range, subtract } from "../../time/ranges.ts";
import type { Progress } from "../model/progress.ts";
import { holdsToReach } from "../model/traits.ts";
import type { Binding } from "./bindings.ts";
import type { Bounds } from "./bounds.ts";
import { rowsReading } from "./influence.ts";

/** Deriving this many rows between two stale ranges costs less than a second run. */
const ROWS_PER_RUN = 256;
const MAX_RUNS_PER_STREAM = 16;

function rowsWithMovedHolds(bindings: readonly Binding[], grid: Grid, before: Bounds, { reach }: Bounds): Range[] {
  if (reach === undefined || before.reach === undefined || reach === before.reach) return [];
  const moved = { from: Math.floor(Math.min(reach, before.reach)), to: Infinity };
  return bindings
    .filter(({ variable }) => holdsToReach(variable))
    .map(({ variable, windows }) => rowsReading(grid, variable, windows, moved));
}

/** The rows in which values have aged since the last run, because the clock stood in for their last millisecond. */
function agedRows(bindings: readonly Binding[], grid: Grid, before: Bounds, { reach }: Bounds): Range[] {
  if (reach === undefined || before.reach === undefined || reach === before.reach) return [];
  if (!bindings.some(({ variable }) => variable.agesByClock)) return [];
  return [{ from: grid.startOf(Math.min(reach, before.reach)), to: Infinity }];
}

/** The rows that new bounds add, drop or change. */
export function movedRows(bindings: readonly Binding[], grid: Grid, before: Bounds, bounds: Bounds): Range[] {
  const [old, now] = [before.rows ? [before.rows] : [], bounds.rows ? [bounds.rows] : []];
  return [
    ...subtract(old, now),
    ...subtract(now, old),
    ...rowsWithMovedHolds(bindings, grid, before, bounds),
    ...agedRows(bindings, grid, before, bounds),
  ];
}

export function staleRanges(
  claim: { head: Head; stale: readonly Range[] },
  before: Progress,
  bounds: Bounds,
  moved: readonly Range[],
): Range[] {
  const all = normalize([...claim.stale, ...(before.retry ?? []), ...moved]);
  if (all.length < 2) return all;
  const { head } = claim;
  const spacingMs = head.count > 1 ? (head.last - head.first) / head.count : 0;
  const { from, to } = overlap(extent(all), bounds.rows ?? ALL_TIME);
  return normalize(
    all,
    all.length > MAX_RUNS_PER_STREAM ? Math.max(0, to - from) / MAX_RUNS_PER_STREAM : spacingMs * ROWS_PER_RUN,
  );
}
