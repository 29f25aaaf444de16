// What a run stores beside its streams' samples.

import type { Change } from "../../../db/queries/changes.ts";
import { type Checkpoint, replaceCheckpoints } from "../../../db/queries/checkpoints.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { StaleRange } from "../../../db/queries/stale.ts";
import { setTimers, type Timer } from "../../../db/queries/timers.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import { ALL_TIME, type Range } from "../../time/ranges.ts";
import { failureDiffers } from "../batch/failed-precedents.ts";
import { movedBetween, recordChanges, sampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import type { Progress } from "../model/progress.ts";
import { followsClock } from "../model/traits.ts";
import type { Done } from "./attempt.ts";

function changesOf({ job: { claim, before }, progress, outcome: { output } }: Done) {
  const extentOf = ({ first, last }: Head, { reach, clocked }: Progress) => ({
    first,
    last: Math.max(last, clocked?.to ?? reach ?? -Infinity),
  });
  // Every stream on a loop must look at it when it forms and when it breaks, and every dependent at a failure that
  // comes or goes. A lost edge is not known yet.
  const movedAnywhere =
    output.lostEdge ||
    failureDiffers(before, progress) ||
    before.cyclic !== progress.cyclic ||
    before.clocked?.from !== progress.clocked?.from;
  const moved = movedAnywhere ? ALL_TIME : movedBetween(extentOf(claim.head, before), extentOf(output.head, progress));
  return sampleChanges(output.head, output.changed, moved, claim.ticket);
}

function timersOf({ job: { claim, before, page }, progress, outcome: { timer } }: Done): Timer[] {
  const component = claim.component.key;
  if (progress.heldUntil !== undefined) return [{ component, due: progress.heldUntil, held: true }];
  return followsClock(page.column) || before.heldUntil !== undefined ? [{ component, due: timer, held: false }] : [];
}

interface RunEffects {
  /** The components whose stale ranges it has dealt with. */
  finished: number[];
  rest: StaleRange[];
  checkpoints: (Range & { component: number; checkpoints: Checkpoint[] })[];
  timers: Timer[];
  changes: Change[];
}

export const noRunEffects = (finished: number[]): RunEffects => ({
  finished,
  rest: [],
  checkpoints: [],
  timers: [],
  changes: [],
});

export function addRunEffects(left: RunEffects, done: Done, isRead: boolean): void {
  const { job, outcome } = done;
  const { ticket, head } = job.claim;
  const { component, column } = head;
  left.finished.push(component);
  for (const { from, to } of outcome.rest) left.rest.push({ component, column, from, to, ticket });
  if (job.checkpoints) left.checkpoints.push({ component, ...outcome.cleared, checkpoints: outcome.checkpoints });
  left.timers.push(...timersOf(done));
  if (isRead) left.changes.push(...changesOf(done));
}

export function storeRunEffects(context: Context, { id }: DerivedColumn, left: RunEffects): Promise<unknown> {
  const { tx } = context;
  return Promise.all([
    replaceCheckpoints(tx, id, left.checkpoints),
    setTimers(tx, id, left.timers),
    recordChanges(context, left.changes),
  ]);
}
