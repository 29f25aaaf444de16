// A run derives a page of each of many stale streams of one column.
import { componentsByKey } from "../../../db/components.ts";
import type { StaleRange } from "../../../db/stale.ts";
import type { Context } from "../context.ts";
import { groupBy } from "../groups.ts";
import { handledLater } from "../pacing.ts";
import { TooWide } from "../paths/edges.ts";
import { variablesOnItself } from "../paths/loops.ts";
import { type DerivedColumn, readersOf } from "../readers.ts";
import type { Background } from "../scripts/background.ts";
import type { RunScript } from "../scripts/calls.ts";
import { Outbox } from "../storage/outbox.ts";
import { updateOf } from "../updates/update.ts";
import { attempt, type Done, startEarly } from "./attempt.ts";
import { loadClaims } from "./claims.ts";
import { severalMembersError } from "./errors.ts";
import { restingState } from "./holding.ts";
import { type Job, planJobs, surroundingsOf } from "./jobs.ts";
import { addLeavings, noLeavings, storeLeavings } from "./leavings.ts";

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
  noteRun(column: DerivedColumn, streams: number, began: number): void;
}

export interface RunReport {
  /** The components whose streams it has dealt with. */
  finished: number[];
  /** How many it has left stale because their script is running. */
  skipped: number;
}

/** The database resolves the next group and stores the last while the core derives this one. */
const STREAMS_PER_GROUP = 192;

function groupsOf(column: DerivedColumn, keys: number[]): number[][] {
  // Streams that may read each other must be weighed together.
  const size = variablesOnItself(column).length > 0 ? keys.length : STREAMS_PER_GROUP;
  return Array.from({ length: Math.ceil(keys.length / size) }, (_, i) => keys.slice(i * size, (i + 1) * size));
}

export async function runColumn(
  context: Context,
  column: DerivedColumn,
  claimed: readonly StaleRange[],
  { isOver, hurried, scripts, runScript, noteRun }: RunTerms,
): Promise<RunReport> {
  const began = performance.now();
  const staleRanges = groupBy(claimed, ({ component }) => component);
  const groups = groupsOf(column, [...staleRanges.keys()]);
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
  const { script } = column.derivation;
  const isBusy = ({ claim: { component } }: Job) => script !== null && scripts.isBusy({ script, component });
  const isRead = readersOf(context.catalog, column.id).length > 0;
  const outbox = new Outbox(context);
  const storing: Promise<unknown>[] = [];
  const report: RunReport = { finished: [], skipped: 0 };
  let goesOn = true;
  for (let i = 1, group = groups[0] && (await load(groups[0])); group && goesOn; i++) {
    const next = loadAhead(groups[i]);
    const left = noLeavings(group.gone);
    const jobs = await planJobs(context, surroundings, group.claims);
    for (const [at, job] of jobs.entries()) {
      const upcoming = script?.series && jobs.length > 1 ? jobs.slice(at === 0 ? 0 : at + 1, at + 2) : [];
      for (const early of upcoming) if (!isBusy(early)) await startEarly(context, early, hurried, scripts.startEarly);
      const done = isBusy(job) ? null : await attempt(context, job, hurried);
      if (done) {
        await recordState(context, done);
        outbox.add(done.outcome.output);
        for (const fault of done.outcome.faults.values()) if (fault.changed.length > 0) outbox.add(fault);
        addLeavings(left, done, isRead);
      } else report.skipped++;
      await outbox.drain();
      goesOn = !isOver();
      if (!goesOn) break;
    }
    storing.push(handledLater(storeLeavings(context, column, left)));
    report.finished.push(...left.finished);
    group = await next;
  }
  await Promise.all([outbox.close(), ...storing]);
  noteRun(column, report.finished.length, began);
  return report;
}
