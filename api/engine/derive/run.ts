// A run derives a page of each of many stale streams of one column.
import { exclusively } from "../../../core-wasm/host.ts";
import { setAlarms } from "../../../db/alarms.ts";
import { replaceCheckpoints } from "../../../db/checkpoints.ts";
import { componentsByKey } from "../../../db/components.ts";
import { deleteStale, insertStale, type StaleRange } from "../../../db/stale.ts";
import { ALL_TIME, extent, NO_TIME } from "../../time/ranges.ts";
import { movedBetween, recordChanges, sampleChanges } from "../changes.ts";
import type { Context } from "../context.ts";
import { groupBy } from "../groups.ts";
import type { DerivedColumn } from "../readers.ts";
import { referencesOf } from "../references/lookup.ts";
import { Outbox } from "../storage/outbox.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { loadClaims } from "./claims.ts";
import { loopError, severalMembersError } from "./errors.ts";
import { deriveJob, type Outcome } from "./job.ts";
import { type Job, planJobs } from "./jobs.ts";
import { type Progress, storable } from "./progress.ts";
import { followsClock } from "./traits.ts";

interface Done extends Outcome {
  job: Job;
  progress: Progress;
}

/** The stream keeps its rows and its bounds, and the job's ranges wait for the next change of a precedent. */
function failed(job: Job, error: unknown): Done {
  const retry = job.stale.length > 0 ? { retry: storable(extent(job.stale)) } : {};
  const progress = { ...job.before, ...retry, error: error instanceof Error ? error.message : String(error) };
  const output = {
    old: job.claim.head,
    head: { ...job.claim.head },
    removed: [],
    added: [],
    changed: [],
    lostEdge: false,
  };
  return { job, progress, output, faults: new Map(), cleared: NO_TIME, checkpoints: [], rest: [], alarm: Infinity };
}

async function attempt(context: Context, job: Job): Promise<Done> {
  try {
    const outcome = await exclusively(() => deriveJob(context, job));
    const progress: Progress = { ...job.bounds };
    if (job.claim.cyclic) progress.cyclic = job.claim.cyclic;
    if (job.claim.loop) progress.error = loopError(job.page, job.claim.loop);
    if (outcome.faults.size > 0) progress.faults = [...outcome.faults.keys()];
    return { job, progress, ...outcome };
  } catch (error) {
    const { column } = job.page;
    context.log.error(
      { err: error, template: column.template.name, component: job.claim.component.id, stream: column.name },
      "run failed",
    );
    return failed(job, error);
  }
}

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

/** Stops between streams once `deadline` has passed on the performance clock. Gives how many it derived. */
export async function runColumn(
  context: Context,
  column: DerivedColumn,
  claimed: readonly StaleRange[],
  deadline: number,
) {
  const { tx } = context;
  const staleRanges = groupBy(claimed, ({ component }) => component);
  const components = await componentsByKey(tx, [...staleRanges.keys()]);
  const references = referencesOf(context);
  const { maps } = column.derivation.formula;
  const loadTimes = maps.length > 0 && !column.cycle ? await references.loadTimes(maps) : [];
  const surroundings = { column, sizes: context.sizes, prefetcher: new Prefetcher(context), references, loadTimes };
  const jobs = await planJobs(context, surroundings, await loadClaims(context, column, components, staleRanges));

  const outbox = new Outbox(context);
  const done: Done[] = [];
  for (const job of jobs) {
    const result = await attempt(context, job);
    done.push(result);
    outbox.add(result.output);
    for (const fault of result.faults.values()) if (fault.changed.length > 0) outbox.add(fault);
    await outbox.drain();
    if (performance.now() > deadline) break;
  }
  await outbox.storeChunks();
  for (const { job, progress, output, faults } of done) {
    const error = progress.error ?? (await severalMembersError(context, job, faults.get("severalMembers")?.head));
    if (error !== null) progress.error = error;
    output.head.progress = JSON.stringify(progress);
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
  const alarms = followsClock(column)
    ? done.map(({ job, alarm }) => ({ component: job.claim.component.key, due: alarm }))
    : [];
  await Promise.all([
    replaceCheckpoints(tx, column.id, checkpointed),
    setAlarms(tx, column.id, alarms),
    outbox.storeHeads(),
    deleteStale(tx, column.id, finished),
    insertStale(tx, rest),
    recordChanges(context, done.flatMap(changesOf)),
  ]);
  return finished.length;
}
