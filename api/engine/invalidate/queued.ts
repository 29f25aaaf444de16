// The scheduler's way in: from the queue of changes to the stale ranges that they cause.
import { takeChanges } from "../../../db/queries/changes.ts";
import { groupBy } from "../../groups.ts";
import type { Context } from "../model/context.ts";
import { type StaleRanges, staleRangesOf } from "../model/queues.ts";
import { expand } from "./expand.ts";
import { rangesToCheck } from "./left-out/queue.ts";

/** How many changes are expanded, or looked through, at a time. */
export const CHANGES_PER_EXPANSION = 10_000;

export interface Expansion {
  /** The rows to derive again, and the samples to check for whether a fan leaves them out. One item for each queue. */
  stale: StaleRanges[];
  /** Whether it has left no change that it could have taken. */
  isDrained: boolean;
}

/**
 * Takes about `limit` of the oldest changes that no other transaction is taking. The caller stores the stale ranges in the
 * same transaction.
 */
export async function expandQueued(context: Context, limit = CHANGES_PER_EXPANSION): Promise<Expansion> {
  const changes = await takeChanges(context.tx, limit);
  const leaking = new Set<number>();
  const ranges = await expand(context, changes, undefined, leaking);
  const all = ranges.concat(await rangesToCheck(context, changes, leaking));
  return {
    stale: Array.from(
      groupBy(all, ({ column }) => column),
      ([column, entries]) => staleRangesOf(column, entries),
    ),
    isDrained: changes.length < limit,
  };
}
