// A run derives a page of each of many stale streams of one column.
import { type Alarm, setAlarms } from "../../../db/alarms.ts";
import type { Change } from "../../../db/changes.ts";
import { type Checkpoint, replaceCheckpoints } from "../../../db/checkpoints.ts";
import { componentsByKey } from "../../../db/components.ts";
import { deleteStale, insertStale, type StaleRange } from "../../../db/stale.ts";
import { ALL_TIME, type Range } from "../../time/ranges.ts";
import { movedBetween, recordChanges, sampleChanges } from "../changes.ts";
import type { Context } from "../context.ts";
import { groupBy } from "../groups.ts";
import { type DerivedColumn, readersOf } from "../readers.ts";
import { Outbox } from "../storage/outbox.ts";
import { updateOf } from "../updates/update.ts";
import { attempt, type Done } from "./attempt.ts";
import { loadClaims } from "./claims.ts";
import { severalMembersError } from "./errors.ts";
import { restingState } from "./holding.ts";
import { planJobs, surroundingsOf } from "./jobs.ts";
import type { Progress } from "./progress.ts";
import { followsClock } from "./traits.ts";

function changesOf({ job: { claim, before }, progress, outcome: { output } }: Done) {
  const extentOf = (first: number, { reach, clocked }: Progress) => ({
    first,
    last: clocked?.to ?? reach ?? -Infinity,
  });
  // Every stream on a loop must look at it when it forms and when it breaks. A lost edge is not known yet.
  const movedAnywhere =
    output.lostEdge || before.cyclic !== progress.cyclic || before.clocked?.from !== progress.clocked?.from;
  const moved = movedAnywhere
    ? ALL_TIME
    : movedBetween(extentOf(claim.head.first, before), extentOf(output.head.first, progress));
  return sampleChanges(output.head, output.changed, moved, claim.ticket);
}

function alarmsOf({ job: { claim, before, page }, progress, outcome: { alarm } }: Done): Alarm[] {
  const component = claim.component.key;
  if (progress.heldUntil !== undefined) return [{ component, due: progress.heldUntil, held: true }];
  return followsClock(page.column) || before.heldUntil !== undefined ? [{ component, due: alarm, held: false }] : [];
}

/** Puts the stream's progress and state into its new head, and tells subscribers if it has changed. */
async function recordState(context: Context, { job, progress, outcome: { output, faults } }: Done): Promise<void> {
  if (!progress.retry && !progress.error) {
    progress.error = (await severalMembersError(context, job, faults.get("severalMembers")?.head)) ?? undefined;
  }
  const state = restingState(progress);
  output.head.progress = JSON.stringify(progress);
  output.head.state = state === "UP_TO_DATE" ? null : state;
  if (output.changed.length > 0 || output.head.state !== output.old.state) {
    context.updates.push(updateOf(job.page.column, job.claim.component.id, output.changed));
  }
}

/** What a run stores beside its streams' samples. */
interface Leavings {
  /** The components whose stale ranges it has dealt with. */
  finished: number[];
  rest: StaleRange[];
  checkpoints: (Range & { component: number; checkpoints: Checkpoint[] })[];
  alarms: Alarm[];
  changes: Change[];
}

function addLeavings(left: Leavings, done: Done): void {
  const { job, outcome } = done;
  const { ticket, head } = job.claim;
  const { component, column } = head;
  left.finished.push(component);
  for (const { from, to } of outcome.rest) left.rest.push({ component, column, from, to, ticket });
  if (job.checkpoints) left.checkpoints.push({ component, ...outcome.cleared, checkpoints: outcome.checkpoints });
  left.alarms.push(...alarmsOf(done));
}

export interface RunTerms {
  /** Asked between streams. */
  isOver(): boolean;
  /** Work up to this ticket is never held back. */
  hurried: number;
}

/** Gives how many streams it has dealt with. */
export async function runColumn(
  context: Context,
  column: DerivedColumn,
  claimed: readonly StaleRange[],
  { isOver, hurried }: RunTerms,
) {
  const { tx } = context;
  const staleRanges = groupBy(claimed, ({ component }) => component);
  const components = await componentsByKey(tx, [...staleRanges.keys()]);
  const surroundings = await surroundingsOf(context, column);
  const jobs = await planJobs(context, surroundings, await loadClaims(context, column, components, staleRanges));

  const outbox = new Outbox(context);
  const isRead = readersOf(context.catalog, column.id).length > 0;
  const existing = new Set(components.map(({ key }) => key));
  const left: Leavings = {
    finished: [...staleRanges.keys()].filter((key) => !existing.has(key)),
    rest: [],
    checkpoints: [],
    alarms: [],
    changes: [],
  };
  for (const job of jobs) {
    const done = await attempt(context, job, hurried);
    await recordState(context, done);
    outbox.add(done.outcome.output);
    for (const fault of done.outcome.faults.values()) if (fault.changed.length > 0) outbox.add(fault);
    addLeavings(left, done);
    if (isRead) left.changes.push(...changesOf(done));
    await outbox.drain();
    if (isOver()) break;
  }
  await Promise.all([
    outbox.close(),
    replaceCheckpoints(tx, column.id, left.checkpoints),
    setAlarms(tx, column.id, left.alarms),
    deleteStale(tx, column.id, left.finished),
    insertStale(tx, left.rest),
    recordChanges(context, left.changes),
  ]);
  return left.finished.length;
}
