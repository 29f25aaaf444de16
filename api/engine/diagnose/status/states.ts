import type { Head } from "../../../../db/queries/heads.ts";
import { restingState } from "../../derive/deferral.ts";
import type { Context } from "../../model/context.ts";
import { keyOf } from "../../model/names.ts";
import type { DerivationStatus, Stream } from "../../model/nouns.ts";
import { progressOf, reachAt } from "../../model/progress.ts";
import { loadHeads } from "../../storage/heads.ts";
import { tagOf } from "./batches.ts";
import { behindQueuedWork, loadQueue } from "./queue.ts";

/** A stream's status, leaving its precedents aside. `queued` counts its stale ranges. */
export function ownStatus(head: Head, queued: number, now: number): DerivationStatus {
  const progress = progressOf(head);
  return {
    state: (queued > 0 && !progress.keepsFailing) || head.progress === null ? "PENDING" : restingState(progress),
    calculatedUpTo: progress.reach === undefined ? null : Math.ceil(reachAt(progress, now)) + 0,
    error: progress.error ?? null,
    changesWaiting: (progress.changes ?? 0) + queued,
    heldUntil: progress.heldUntil !== undefined && progress.heldUntil > now ? progress.heldUntil : null,
    lastRun: progress.lastRun ?? null,
  };
}

export async function derivationStatuses(context: Context, streams: readonly Stream[]): Promise<DerivationStatus[]> {
  const keys = streams.map(keyOf);
  const [heads, queue] = await Promise.all([
    loadHeads(context.tx, keys),
    loadQueue(
      context,
      streams.map(({ column }) => column),
    ),
  ]);
  const queued = await queue.count(keys);
  const statuses = heads.map((head, i) => ownStatus(head, queued[i] ?? 0, context.now));
  const behind = await behindQueuedWork(
    context,
    queue,
    keys.filter((_, i) => statuses[i]?.state === "UP_TO_DATE"),
  );
  return statuses.map((status, i) =>
    status.state === "UP_TO_DATE" && behind.has(tagOf(heads[i] as Head)) ? { ...status, state: "PENDING" } : status,
  );
}
