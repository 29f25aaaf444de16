import { peekChanges } from "../../db/changes.ts";
import { loadHeads } from "../../db/heads.ts";
import { areStale } from "../../db/stale.ts";
import type { DerivationStatus, Stream } from "./api.ts";
import type { Context } from "./context.ts";
import { expand } from "./derive/expand.ts";
import { restingState } from "./derive/holding.ts";
import { progressOf, reachAt } from "./derive/progress.ts";
import { CHANGES_PER_EXPANSION } from "./derive/turn.ts";

export async function derivationStatuses(context: Context, streams: readonly Stream[]): Promise<DerivationStatus[]> {
  const { tx } = context;
  const keys = streams.map(({ component, column }) => ({ component: component.key, column: column.id }));
  const [heads, queued, changes] = await Promise.all([
    loadHeads(tx, keys),
    areStale(tx, keys),
    peekChanges(tx, CHANGES_PER_EXPANSION),
  ]);
  // A write that was just acknowledged is not yet in the queue of stale ranges, but its dependents are already pending.
  const columns = new Set(keys.map(({ column }) => column));
  const upcoming = await expand(context, changes, ({ id }) => columns.has(id));
  const soonStale = new Set(upcoming.map(({ component, column }) => `${component} ${column}`));
  return heads.map((head, i) => {
    const progress = progressOf(head);
    const pending = queued[i] || head.progress === null || soonStale.has(`${head.component} ${head.column}`);
    return {
      state: pending ? "PENDING" : restingState(progress),
      calculatedUpTo: progress.reach === undefined ? null : Math.ceil(reachAt(progress, context.now)) + 0,
      error: progress.error ?? null,
    };
  });
}
