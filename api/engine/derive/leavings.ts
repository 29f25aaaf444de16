// What a run stores beside its streams' samples.
import { type Alarm, setAlarms } from "../../../db/alarms.ts";
import type { Change } from "../../../db/changes.ts";
import { type Checkpoint, replaceCheckpoints } from "../../../db/checkpoints.ts";
import type { Head } from "../../../db/heads.ts";
import { deleteStale, insertStale, type StaleRange } from "../../../db/stale.ts";
import { ALL_TIME, type Range } from "../../time/ranges.ts";
import { movedBetween, recordChanges, sampleChanges } from "../changes.ts";
import type { Context } from "../context.ts";
import type { DerivedColumn } from "../readers.ts";
import type { Done } from "./attempt.ts";
import { failureDiffers } from "./failed-precedents.ts";
import type { Progress } from "./progress.ts";
import { followsClock } from "./traits.ts";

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

function alarmsOf({ job: { claim, before, page }, progress, outcome: { alarm } }: Done): Alarm[] {
  const component = claim.component.key;
  if (progress.heldUntil !== undefined) return [{ component, due: progress.heldUntil, held: true }];
  return followsClock(page.column) || before.heldUntil !== undefined ? [{ component, due: alarm, held: false }] : [];
}

interface Leavings {
  /** The components whose stale ranges it has dealt with. */
  finished: number[];
  rest: StaleRange[];
  checkpoints: (Range & { component: number; checkpoints: Checkpoint[] })[];
  alarms: Alarm[];
  changes: Change[];
}

export const noLeavings = (finished: number[]): Leavings => ({
  finished,
  rest: [],
  checkpoints: [],
  alarms: [],
  changes: [],
});

export function addLeavings(left: Leavings, done: Done, isRead: boolean): void {
  const { job, outcome } = done;
  const { ticket, head } = job.claim;
  const { component, column } = head;
  left.finished.push(component);
  for (const { from, to } of outcome.rest) left.rest.push({ component, column, from, to, ticket });
  if (job.checkpoints) left.checkpoints.push({ component, ...outcome.cleared, checkpoints: outcome.checkpoints });
  left.alarms.push(...alarmsOf(done));
  if (isRead) left.changes.push(...changesOf(done));
}

export function storeLeavings(context: Context, { id }: DerivedColumn, left: Leavings): Promise<unknown> {
  const { tx } = context;
  return Promise.all([
    replaceCheckpoints(tx, id, left.checkpoints),
    setAlarms(tx, id, left.alarms),
    deleteStale(tx, id, left.finished),
    insertStale(tx, left.rest),
    recordChanges(context, left.changes),
  ]);
}
