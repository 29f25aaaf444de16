// A run derives a page of each of many stale streams of one column.
import { type Alarm, setAlarms } from "../../../db/alarms.ts";
import { replaceCheckpoints } from "../../../db/checkpoints.ts";
import { componentsByKey } from "../../../db/components.ts";
import { deleteStale, insertStale, type StaleRange } from "../../../db/stale.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { movedBetween, recordChanges, sampleChanges } from "../changes.ts";
import type { Context } from "../context.ts";
import { groupBy } from "../groups.ts";
import type { DerivedColumn } from "../readers.ts";
import { Outbox } from "../storage/outbox.ts";
import { updateOf } from "../updates/update.ts";
import { attempt, type Done } from "./attempt.ts";
import { loadClaims } from "./claims.ts";
import { severalMembersError } from "./errors.ts";
import { restingState } from "./holding.ts";
import { planJobs, surroundingsOf } from "./jobs.ts";
import type { Progress } from "./progress.ts";
import { followsClock } from "./traits.ts";

function changesOf({ job: { claim, before }, progress, output }: Done) {
  const extentOf = (first: number, { reach, clocked }: Progress) => ({
    first,
    last: clocked?.to ?? reach ?? -Infinity,
  });
  // Every stream on a loop must look at it when it forms and when it breaks.
  const movedAnywhere = before.cyclic !== progress.cyclic || before.clocked?.from !== progress.clocked?.from;
  const moved = movedAnywhere
    ? ALL_TIME
    : movedBetween(extentOf(claim.head.first, before), extentOf(output.head.first, progress));
  return sampleChanges(output.head, output.changed, moved, claim.ticket);
}

function alarmsOf({ job: { claim, before, page }, progress, alarm }: Done): Alarm[] {
  const component = claim.component.key;
  if (progress.heldUntil !== undefined) return [{ component, due: progress.heldUntil, held: true }];
  return followsClock(page.column) || before.heldUntil !== undefined ? [{ component, due: alarm, held: false }] : [];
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
  const done: Done[] = [];
  for (const job of jobs) {
    const result = await attempt(context, job, hurried);
    done.push(result);
    outbox.add(result.output);
    for (const fault of result.faults.values()) if (fault.changed.length > 0) outbox.add(fault);
    await outbox.drain();
    if (isOver()) break;
  }
  await outbox.storeChunks();
  for (const { job, progress, output, faults } of done) {
    if (!progress.retry && !progress.error) {
      progress.error = (await severalMembersError(context, job, faults.get("severalMembers")?.head)) ?? undefined;
    }
    const state = restingState(progress);
    output.head.progress = JSON.stringify(progress);
    output.head.state = state === "UP_TO_DATE" ? null : state;
    if (output.changed.length > 0 || output.head.state !== output.old.state) {
      context.updates.push(updateOf(column, job.claim.component.id, output.changed));
    }
  }

  const existing = new Set(components.map(({ key }) => key));
  const finished = [
    ...done.map(({ job }) => job.claim.component.key),
    ...[...staleRanges.keys()].filter((key) => !existing.has(key)),
  ];
  const rest = done.flatMap(({ job: { claim }, rest }) =>
    rest.map((range) => ({ ...range, component: claim.component.key, column: column.id, ticket: claim.ticket })),
  );
  const checkpointed = done
    .filter(({ job }) => job.checkpoints)
    .map(({ job, cleared, checkpoints }) => ({ component: job.claim.component.key, ...cleared, checkpoints }));
  await Promise.all([
    replaceCheckpoints(tx, column.id, checkpointed),
    setAlarms(tx, column.id, done.flatMap(alarmsOf)),
    outbox.storeHeads(),
    deleteStale(tx, column.id, finished),
    insertStale(tx, rest),
    recordChanges(context, done.flatMap(changesOf)),
  ]);
  return finished.length;
}
