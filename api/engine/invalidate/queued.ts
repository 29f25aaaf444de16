// The scheduler's way in: from the queue of changes to the stale ranges that they cause.
import { changeRowsOf, peekChangeRows, type Quota, takeChangeRows } from "../../../db/queries/changes.ts";
import { areStale } from "../../../db/queries/stale.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { distinctKeys } from "../graph/key-index.ts";
import type { Context } from "../model/context.ts";
import type { StaleRanges } from "../model/queues.ts";
import { type ChangeSet, newChangeColumns, unpacked } from "./change-sets.ts";
import { expand } from "./expand.ts";
import { Leaks, rangesToCheck } from "./left-out/queue.ts";

/** How many changes are expanded, or looked through, at a time. */
const CHANGES_PER_EXPANSION = 32_768;
const ROWS_LOOKED_THROUGH = 64;

/** From a long queue, the newest changes are taken too, so that a small write does not wait behind a large one. */
const NEWEST_SHARE = 1 / 32;

/** A change to a link or a component costs more than one to samples, since it has dropped the edges that it needs from the cache. */
function quotaOf({ catalog }: Context, entries: number): Quota {
  const links = [...catalog.columns.values()].filter(({ references }) => references);
  return { entries, costly: [...catalog.templates.values(), ...links].map(({ id }) => id) };
}

export interface Expansion {
  /** The rows to derive again, and the samples to check for whether a fan leaves them out. One item for each queue. */
  stale: StaleRanges[];
  /** Whether it has left no change that it could have taken. */
  isDrained: boolean;
}

/** Takes about `limit` changes that no other transaction is taking. The caller stores the stale ranges in the same transaction. */
export async function expandQueued(context: Context, limit = CHANGES_PER_EXPANSION): Promise<Expansion> {
  const oldest = await takeChangeRows(context.tx, "oldest", quotaOf(context, limit));
  const newest = oldest.isAll
    ? null
    : await takeChangeRows(context.tx, "newest", quotaOf(context, Math.ceil(limit * NEWEST_SHARE)));
  const changes = unpacked(oldest.rows.concat(newest?.rows ?? []));
  const leaks = new Leaks();
  const stale = await expand(context, changes, { onLeakOf: (column) => (component) => leaks.add(column, component) });
  return { stale: stale.concat(await rangesToCheck(context, changes, leaks)), isDrained: newest?.isAll ?? true };
}

/** The oldest changes that wait to be expanded, and whether there are no others. */
export async function peekQueued(context: Context): Promise<{ changes: ChangeSet[]; isAll: boolean }> {
  const { rows, isAll } = await peekChangeRows(context.tx, quotaOf(context, CHANGES_PER_EXPANSION));
  return { changes: unpacked(rows), isAll };
}

function changedThroughout(column: number, components: readonly number[]): ChangeSet {
  const changes = { ...newChangeColumns(components.length), column, targets: null };
  changes.components.set(components);
  for (const starts of [changes.froms, changes.movedFroms]) starts.fill(ALL_TIME.from);
  for (const ends of [changes.tos, changes.movedTos]) ends.fill(ALL_TIME.to);
  return changes;
}

/** Whether a change to any of these streams waits to be expanded, or so many to their columns that it is not worth looking. */
async function mayBeChanging({ tx }: Context, sets: readonly ChangeSet[], ticket: number): Promise<boolean> {
  const subjects = sets.map(({ column }) => column);
  const rows = await changeRowsOf(tx, subjects, ticket, ROWS_LOOKED_THROUGH);
  if (rows.length === ROWS_LOOKED_THROUGH) return true;
  return unpacked(rows).some((queued) => {
    const keys = new Set(queued.components);
    return sets.some(({ column, components }) => column === queued.column && components.some((key) => keys.has(key)));
  });
}

/**
 * Whether the streams that these changes reach, at any depth, have nothing queued up to a ticket. What a change causes
 * has its ticket or an older one, so later writes to the same streams do not count.
 */
export async function haveBeenDerived(
  context: Context,
  changes: readonly ChangeSet[],
  ticket: number,
): Promise<boolean> {
  const seen = new Map<number, Set<number>>();
  for (let level = changes; level.length > 0; ) {
    if (await mayBeChanging(context, level, ticket)) return false;
    level = (await expand(context, level)).flatMap(({ column, components }) => {
      const known = seen.get(column) ?? new Set();
      seen.set(column, known);
      const unseen = [...distinctKeys(components)].filter((key) => !known.has(key) && known.add(key));
      return unseen.length > 0 ? [changedThroughout(column, unseen)] : [];
    });
    const streams = level.flatMap(({ column, components }) =>
      Array.from(components, (component): StreamKey => ({ component, column })),
    );
    if (streams.length > 0 && (await areStale(context.tx, streams, ticket)).includes(true)) return false;
  }
  return true;
}
