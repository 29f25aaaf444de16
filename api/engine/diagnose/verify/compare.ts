// Takes streams through the deriver's own steps from their very start, and stores nothing. What it would change differs.
import { exclusively } from "../../../../core-wasm/host.ts";
import { type ComponentRow, componentsByKey } from "../../../../db/queries/components.ts";
import type { Head } from "../../../../db/queries/heads.ts";
import type { DerivedColumn } from "../../../language/definitions.ts";
import { normalize } from "../../../time/ranges.ts";
import { type Claim, loadClaims } from "../../batch/claims.ts";
import type { Outcome } from "../../batch/job.ts";
import { draftJob, type Job, planPage, surroundingsOf } from "../../batch/jobs.ts";
import { deriveInRoom } from "../../batch/text-room.ts";
import type { Surroundings } from "../../evaluate/page.ts";
import type { Context } from "../../model/context.ts";
import { breathe } from "../../model/pacing.ts";
import { progressOf } from "../../model/progress.ts";
import { carriesState } from "../../model/traits.ts";
import { loadHeads } from "../../storage/heads.ts";
import type { Inspecting } from "../inspect/replay.ts";
import { tagOf } from "../status/batches.ts";
import { behindQueuedWork, loadQueue } from "../status/queue.ts";
import { type Finding, nothingVerified, type Step, streamName } from "./findings.ts";

const STEP_MS = 50;
const MAX_RESTARTS = 2;

export interface Comparison {
  component: ComponentRow;
  /** The time of the next row to compare. */
  from: number;
  /** What the rows before it left behind, with the definition and the head's version under which that began. */
  carried: { state: string; fingerprint: string; version: number } | null;
  restarts: number;
  /** Differences before this time were reported before a restart. */
  reportedUpTo: number;
}

export interface ComparisonStep extends Step<Comparison> {
  /** Those that cannot be compared while they have work ahead. */
  pending: Comparison[];
}

export const newComparison = (component: ComponentRow): Comparison => ({
  component,
  from: -Infinity,
  carried: null,
  restarts: 0,
  reportedUpTo: -Infinity,
});

/** Null for a stream whose rows should follow from its inputs as they are. */
async function excusesOf(context: Context, column: DerivedColumn, components: readonly ComponentRow[]) {
  const keys = components.map(({ key }) => ({ component: key, column: column.id }));
  const [heads, queue] = await Promise.all([loadHeads(context.tx, keys), loadQueue(context, [column])]);
  const [queued, behind] = [await queue.count(keys), await behindQueuedWork(context, queue, keys)];
  return heads.map((head: Head, i) => {
    const { retry, error } = progressOf(head);
    if (queued[i] || behind.has(tagOf(head))) return "pending";
    if (retry) return error === undefined ? "Its work waits for its schedule." : `Its last run failed: ${error}`;
    return null;
  });
}

function jobOf(context: Context, surroundings: Surroundings, claim: Claim, { from, carried }: Comparison): Job {
  // A stream that follows the clock has the rows that were due at its last run.
  const now = progressOf(claim.head).lastRun?.at ?? context.now;
  const job = draftJob({ ...context, now }, surroundings, claim);
  job.replaced = { from, to: Infinity };
  if (carriesState(surroundings.column)) {
    job.checkpoints = { before: carried && { time: from, state: carried.state }, after: null };
  }
  planPage(job);
  return job;
}

/** Adds what a page showed to the step. */
function judge(step: ComparisonStep, task: Comparison, { claim, page }: Job, outcome: Outcome): void {
  const stream = streamName(page.column, task.component);
  const differing = (message: string, ranges: Finding["range"][]) =>
    ranges.map((range): Finding => ({ kind: "DIFFERENT", stream, range, message }));
  const faulty = normalize([...outcome.faults.values()].flatMap(({ changed }) => changed));
  const findings = [
    ...differing("The stored rows are not those that its inputs give.", outcome.output.changed),
    ...differing("The rows noted as faulty are not those that its inputs give.", faulty),
  ].filter(({ range }) => (range?.to ?? Infinity) > task.reportedUpTo);

  // It was derived again since the first page, so what is carried may come from inputs that are gone.
  const version = task.carried?.version ?? claim.head.version;
  if (findings.length > 0 && version !== claim.head.version) {
    const again = { ...newComparison(task.component), restarts: task.restarts + 1, reportedUpTo: task.from };
    (again.restarts > MAX_RESTARTS ? step.pending : step.rest).push(again);
    return;
  }
  step.verified.findings.push(...findings);
  if (outcome.cleared.to === Infinity) {
    step.verified.streams++;
    return;
  }
  const state = outcome.checkpoints.at(-1)?.state;
  const carried = state === undefined ? null : { state, fingerprint: page.column.derivation.fingerprint, version };
  step.rest.push({ ...task, from: outcome.cleared.to, carried });
}

/** Compares a page of each stream, for as many as its time allows. */
export async function comparisonStep(
  context: Inspecting,
  column: DerivedColumn,
  given: readonly Comparison[],
): Promise<ComparisonStep> {
  const step: ComparisonStep = { verified: nothingVerified(), rest: [], pending: [] };
  const existing = await componentsByKey(
    context.tx,
    given.map(({ component }) => component.key),
  );
  const excuses = await excusesOf(context, column, existing);
  const byKey = new Map(given.map((task) => [task.component.key, task]));
  const settled = new Map<number, Comparison>();
  for (const [i, component] of existing.entries()) {
    const [task, message] = [byKey.get(component.key) as Comparison, excuses[i]];
    const isRedefined = task.carried && task.carried.fingerprint !== column.derivation.fingerprint;
    if (message === "pending") step.pending.push(task);
    else if (message)
      step.verified.findings.push({ kind: "SKIPPED", stream: streamName(column, component), range: null, message });
    else settled.set(component.key, isRedefined ? newComparison(component) : { ...task, component });
  }

  const components = [...settled.values()].map(({ component }) => component);
  const claims = await loadClaims(context, column, components, new Map());
  const surroundings = await surroundingsOf(context, column, context.runScript);
  const taskOf = ({ component }: Claim) => settled.get(component.key) as Comparison;
  const jobs = claims.map((claim) => jobOf(context, surroundings, claim, taskOf(claim)));
  const began = performance.now();
  for (const job of jobs) {
    judge(step, taskOf(job.claim), job, await exclusively(() => deriveInRoom(context, job)));
    settled.delete(job.claim.component.key);
    if (performance.now() - began > STEP_MS) break;
    await breathe();
  }
  step.rest.push(...settled.values());
  return step;
}
