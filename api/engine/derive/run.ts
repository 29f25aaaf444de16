// A run derives a page of each of many stale streams of one column.

import { componentsByKey } from "../../../db/queries/components.ts";
import type { StaleRange } from "../../../db/queries/stale.ts";
import { groupBy } from "../../groups.ts";
import type { DerivedColumn, Script } from "../../language/definitions.ts";
import { loadClaims } from "../batch/claims.ts";
import { severalMembersError } from "../batch/errors.ts";
import { type Job, planJobs, surroundingsOf } from "../batch/jobs.ts";
import { canDeriveTogether } from "../batch/together.ts";
import type { RunScript } from "../evaluate/scripts/calls.ts";
import { StillRunning } from "../evaluate/scripts/interruption.ts";
import { TooWide } from "../graph/edges.ts";
import { readingNoOthers, variablesOnItself } from "../graph/loops.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf } from "../model/dependents.ts";
import { handledLater } from "../model/pacing.ts";
import type { StaleEntry } from "../model/queues.ts";
import { entryAt, type StaleRanges, staleRangesOf } from "../model/queues.ts";
import { updateOf } from "../model/update.ts";
import { Outbox } from "../storage/outbox.ts";
import { attempt, type Done, startEarly } from "./attempt.ts";
import { restingState } from "./deferral.ts";
import type { PausedJobs } from "./paused.ts";
import { addRunEffects, noRunEffects, storeRunEffects } from "./run-effects.ts";
import { runTogether } from "./run-together.ts";
import type { Background } from "./script-calls.ts";

/** Puts the stream's progress and state into its new head, and tells subscribers if it has changed. */
async function recordState(context: Context, { job, progress, outcome: { output, faults } }: Done): Promise<void> {
  for (const rows of progress.retry ? [] : (job.views ?? [job])) {
    progress.error ??= (await severalMembersError(context, rows, faults.get("severalMembers")?.head)) ?? undefined;
  }
  const state = restingState(progress);
  output.head.progress = JSON.stringify(progress);
  output.head.state = state === "UP_TO_DATE" ? null : state;
  if (output.changed.length > 0 || output.head.state !== output.old.state) {
    context.updates.push(updateOf(job.page.column, job.claim.component.id, output.changed));
  }
}

export interface RunTerms {
  /** Asked between streams. */
  isOver(): boolean;
  /** Work up to this ticket is never held back. */
  hurried: number;
  scripts: Background;
  runScript: RunScript;
  /** Whether a stream would have to wait for a worker, so that its inputs need not be read. */
  isBusy: Background["isBusy"];
  paused: PausedJobs;
  noteRun(column: DerivedColumn, streams: number, began: number): void;
}

export interface RunReport {
  /** What is still stale, with the entries of the streams that it has not dealt with, unchanged. */
  rest: StaleRanges;
  /** The components whose streams it has dealt with. */
  finished: number[];
  /** How many it has left stale because their script is running. */
  skipped: number;
  /** Of those, the components whose script it has started. */
  started: number[];
}

/** The database resolves the next group and stores the last while the core derives this one. */
const STREAMS_PER_GROUP = 192;

/** In a tree, a stream waits for those below it. That also keeps a run from reading what it is rewriting. */
async function groupsOf({ tx }: Context, column: DerivedColumn, stale: number[]): Promise<number[][]> {
  const readsItself = variablesOnItself(column).length > 0;
  const keys = readsItself ? [...(await readingNoOthers(tx, column, Float64Array.from(stale).sort()))] : stale;
  const size = STREAMS_PER_GROUP;
  return Array.from({ length: Math.ceil(keys.length / size) }, (_, i) => keys.slice(i * size, (i + 1) * size));
}

/** Gives the interruption while the script is running, and null if it has to wait for a worker or a reply. */
async function attemptScript(context: Context, job: Job, upcoming: Job[], terms: RunTerms) {
  const { hurried, scripts, paused } = terms;
  const script = job.page.column.derivation.script as Script;
  const isBusy = (each: Job) =>
    !paused.callOf(each)?.isAnswered && terms.isBusy({ script, component: each.claim.component });
  for (const early of upcoming)
    if (!isBusy(early)) await startEarly(context, early, hurried, paused, scripts.startEarly);
  if (isBusy(job)) return null;
  paused.resume(context, job);
  const done = await attempt(context, job, hurried);
  if (done instanceof StillRunning) await paused.pause(context, job, done);
  else paused.forget(job);
  return done;
}

async function runApart(context: Context, column: DerivedColumn, entries: readonly StaleEntry[], terms: RunTerms) {
  const claimed = entries.map((entry): StaleRange => ({ ...entry, column: column.id }));
  const rest: StaleEntry[][] = [];
  const { isOver, hurried, runScript } = terms;
  const { script } = column.derivation;
  // A script has few workers, which go to the streams that have waited longest.
  const queue = script ? claimed.toSorted((a, b) => a.ticket - b.ticket) : claimed;
  const staleRanges = groupBy(queue, ({ component }) => component);
  const groups = await groupsOf(context, column, [...staleRanges.keys()]);
  async function load(keys: number[]) {
    const components = await componentsByKey(context.tx, keys);
    const existing = new Set(components.map(({ key }) => key));
    const gone = keys.filter((key) => !existing.has(key));
    return { gone, claims: await loadClaims(context, column, components, staleRanges) };
  }
  // What is too wide stays queued, and fails the run that begins with it.
  const loadAhead = (keys: number[] | undefined) =>
    keys && handledLater(load(keys).catch((error) => (error instanceof TooWide ? undefined : Promise.reject(error))));

  const surroundings = await surroundingsOf(context, column, runScript);
  const isRead = dependentsOf(context.catalog, column.id).length > 0;
  const outbox = new Outbox(context);
  const storing: Promise<unknown>[] = [];
  const report: Omit<RunReport, "rest"> = { finished: [], skipped: 0, started: [] };
  let goesOn = true;
  for (let i = 1, group = groups[0] && (await load(groups[0])); group && goesOn; i++) {
    const next = loadAhead(groups[i]);
    const left = noRunEffects(group.gone);
    const jobs = await planJobs(context, surroundings, group.claims);
    for (const [at, job] of jobs.entries()) {
      const upcoming = script?.series && jobs.length > 1 ? jobs.slice(at === 0 ? 0 : at + 1, at + 2) : [];
      const done = await (script ? attemptScript(context, job, upcoming, terms) : attempt(context, job, hurried));
      if (done && !(done instanceof StillRunning)) {
        await recordState(context, done);
        outbox.add(done.outcome.output);
        for (const fault of done.outcome.faults.values()) if (fault.changed.length > 0) outbox.add(fault);
        addRunEffects(left, done, isRead);
        for (const range of job.requeued) left.rest.push(range);
      } else {
        report.skipped++;
        if (done?.call) report.started.push(job.claim.component.key);
      }
      await outbox.drain();
      goesOn = !isOver();
      if (!goesOn) break;
    }
    storing.push(handledLater(storeRunEffects(context, column, left)));
    report.finished.push(...left.finished);
    rest.push(left.rest);
    group = await next;
  }
  await Promise.all([outbox.close(), ...storing]);
  const finished = new Set(report.finished);
  rest.push(claimed.filter(({ component }) => !finished.has(component)));
  return { ...report, rest: rest.flat() };
}

/** It does not touch the queue: the caller takes `stale` from it, and puts back the `rest` of the report. */
export async function runColumn(
  context: Context,
  column: DerivedColumn,
  stale: StaleRanges,
  terms: RunTerms,
): Promise<RunReport> {
  const began = performance.now();
  const { finished, apart, unreached } = canDeriveTogether(column)
    ? await runTogether(context, await surroundingsOf(context, column, terms.runScript), stale, terms.isOver)
    : { finished: [], apart: Array.from(stale.components, (_, i) => entryAt(stale, i)), unreached: [] };
  const others =
    apart.length > 0
      ? await runApart(context, column, apart, terms)
      : { finished: [], skipped: 0, started: [], rest: [] };
  const report = { ...others, finished: finished.concat(others.finished) };
  terms.noteRun(column, report.finished.length, began);
  return { ...report, rest: staleRangesOf(column.id, unreached.concat(others.rest)) };
}
