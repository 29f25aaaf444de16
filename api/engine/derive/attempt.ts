// What becomes of one job: it is derived, it is held back, or it fails. Each gives the stream's new progress.

import { exclusively } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { NO_SAMPLES } from "../../../core-wasm/samples.ts";
import { outageOf } from "../../../db/connection/outage.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { isEmpty, NO_TIME } from "../../time/ranges.ts";
import { loopError } from "../batch/errors.ts";
import { behindFailure } from "../batch/failed-precedents.ts";
import type { Outcome } from "../batch/job.ts";
import type { Job } from "../batch/jobs.ts";
import { oversizeError } from "../batch/oversize.ts";
import { deriveInRoom } from "../batch/text-room.ts";
import { type RunScript, ScriptError } from "../evaluate/scripts/calls.ts";
import { StillRunning } from "../evaluate/scripts/interruption.ts";
import { evaluateSeries } from "../evaluate/scripts/series-mode.ts";
import type { Context } from "../model/context.ts";
import { type Progress, storable } from "../model/progress.ts";
import { Damage, explainDamage } from "../storage/damage.ts";
import { lostRace } from "../storage/races.ts";
import { StreamReader } from "../storage/reader.ts";
import { rewrite } from "../storage/rewrite.ts";
import { heldUntil, SLOW_RUN_MS, strikesOf, struck } from "./deferral.ts";
import type { PausedJobs } from "./paused.ts";

export interface Done {
  job: Job;
  outcome: Outcome;
  progress: Progress;
}

/** The stream keeps its rows and its bounds, and its stale ranges wait in its head. */
function postponed(job: Job, changes: Progress): Done {
  const { claim, before } = job;
  const waiting = (before.changes ?? 0) + claim.stale.filter(({ from, to }) => from < to).length;
  const progress = { ...before, sweptTo: undefined, retry: job.stale.map(storable), changes: waiting, ...changes };
  const output = { old: claim.head, head: { ...claim.head }, removed: [], added: [], changed: [], lostEdge: false };
  const outcome = { output, rows: 0, faults: new Map(), cleared: NO_TIME, checkpoints: [], rest: [], timer: Infinity };
  return { job, outcome, progress };
}

/** It is tried again when a precedent changes or, once it is throttled, after a pause. */
function failed(context: Context, job: Job, error: string, durationMs: number): Done {
  const lastRun = { at: context.now, durationMs, rows: 0 };
  const keepsFailing = job.requeued.length > 0 || undefined;
  return postponed(job, { error, lastRun, keepsFailing, heldUntil: undefined, ...struck(job, context.now) });
}

/** Null unless the chunk holds the stream's own rows or faults. It then goes, and its range is stale. */
async function withoutOwnDamage(context: Context, job: Job, { stream, range }: Damage): Promise<Done | null> {
  const isDamaged = (head: Head) => head.component === stream?.component && head.column === stream.column;
  const [cause, head] = [...job.claim.faultHeads].find(([, head]) => isDamaged(head)) ?? [null, job.claim.head];
  if (!isDamaged(head)) return null;
  const edit = { ...NO_SAMPLES, type: job.page.column.type, pool: null, cleared: range, removes: false };
  const dropped = await exclusively(() => rewrite(new StreamReader(context, head), edit, context.sizes));
  const done = postponed(job, { retry: undefined, heldUntil: job.before.heldUntil && context.now });
  done.outcome.rest = [...job.stale, range];
  if (cause) done.outcome.faults.set(cause, dropped);
  else done.outcome.output = dropped;
  return done;
}

function succeeded(job: Job, outcome: Outcome, durationMs: number): Done {
  const { claim, now, before, page } = job;
  const { rows, reach, clocked, waiting, views } = job.bounds;
  const progress: Progress = {
    rows,
    reach,
    clocked,
    waiting,
    views,
    lastRun: { at: now, durationMs, rows: outcome.rows },
  };
  if (claim.cyclic) progress.cyclic = claim.cyclic;
  const through = behindFailure(claim);
  if (through) progress.behindFailure = through;
  if (claim.loop) progress.error = loopError(page, claim.loop);
  if (outcome.faults.size > 0) progress.faults = [...outcome.faults.keys()];
  if (page.column.derivation.script && outcome.rest.length > 0) progress.sweptTo = outcome.cleared.to;
  // The later pages of scheduled work do not wait for another boundary.
  if (outcome.rest.length > 0 && before.heldUntil !== undefined) progress.heldUntil = Math.min(before.heldUntil, now);
  if (durationMs > SLOW_RUN_MS) Object.assign(progress, struck(job, now));
  return { job, outcome, progress };
}

/** Work up to the ticket `hurried` is never held back. */
const holdOn = ({ now }: Context, job: Job, hurried: number) =>
  job.claim.ticket > hurried && !job.snapshot ? heldUntil(job, now) : null;

/** Hands a series script its next stream, so that a second worker runs it while this one is derived. */
export async function startEarly(
  context: Context,
  job: Job,
  hurried: number,
  paused: PausedJobs,
  runScript: RunScript,
): Promise<void> {
  const { page, views } = job;
  if (!views || isEmpty(page.range) || paused.callOf(job) || holdOn(context, job, hurried) !== null) return;
  const trial = { ...page, pool: new TextPool(), faults: [], runScript };
  // Whatever else goes wrong here does so again in the job's own attempt.
  await exclusively(() => evaluateSeries(context, trial, views)).catch((error) =>
    error instanceof StillRunning ? paused.pause(context, job, error) : undefined,
  );
}

/** Gives the interruption while its script is running. */
export async function attempt(context: Context, job: Job, hurried: number): Promise<Done | StillRunning> {
  const until = holdOn(context, job, hurried);
  if (until !== null) return postponed(job, { heldUntil: until, ...(strikesOf(job) === 0 && { strikes: undefined }) });
  const oversize = oversizeError(context, job);
  if (oversize) return failed(context, job, await oversize, 0);

  let began = performance.now();
  const elapsedMs = () => Math.round((performance.now() - began) * 1000) / 1000;
  try {
    const outcome = await exclusively(() => {
      began = performance.now();
      return deriveInRoom(job.snapshot ? { ...context, now: job.now } : context, job);
    });
    return succeeded(job, outcome, elapsedMs());
  } catch (error) {
    if (error instanceof StillRunning) return error;
    if (outageOf(error) || lostRace(error)) throw error;
    await explainDamage(context, error);
    const healing = error instanceof Damage && (await withoutOwnDamage(context, job, error));
    const { column } = job.page;
    const stream = `${column.template.name}/${job.claim.component.id}/${column.name}`;
    if (healing) {
      context.log.warn(error.details, "a damaged chunk was dropped, and its rows will be derived again");
      return healing;
    }
    context.log[error instanceof ScriptError ? "info" : "error"]({ err: error, stream }, "run failed");
    return failed(context, job, error instanceof Error ? error.message : String(error), elapsedMs());
  }
}
