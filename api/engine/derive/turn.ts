// A turn is one transaction of the deriver: it expands changes and runs stale streams until they or its time run out.

import { oldestChangeTicket } from "../../../db/queries/changes.ts";
import {
  type Backlog,
  backlogs,
  claimStale,
  deleteStale,
  insertStale,
  type StaleRange,
  staleOf,
} from "../../../db/queries/stale.ts";
import { currentTickets, fireTimers, hurryUpTo } from "../../../db/queries/timers.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import { TooWide } from "../graph/edges.ts";
import { routedIn } from "../invalidate/left-out/routes.ts";
import { runChecks } from "../invalidate/left-out/run.ts";
import { expandQueued } from "../invalidate/queued.ts";
import type { Context } from "../model/context.ts";
import { derivedAmong, isDerived } from "../model/dependents.ts";
import { entryAt, staleRangesOf } from "../model/queues.ts";
import type { PausedJobs } from "./paused.ts";
import { giveUp, type Suspect } from "./poison.ts";
import { type RunTerms, runColumn } from "./run.ts";
import type { Background } from "./script-calls.ts";

/** A commit stalls the work, so a turn is short only when somebody is waiting for its end. */
const TURN_MS = { contended: 25, alone: 500 };
const LARGEST_CLAIM = 2048;

/** What the deriver remembers between turns. It only steers the order and size of runs. */
export interface SchedulerState {
  runs: number;
  /** By column: about how many streams a turn gets through. */
  claimSizes: Map<number, number>;
  /** The run that is under way, or that failed its turn. */
  suspect: Suspect | null;
  /** Groups of its streams that are still to be tried by themselves. */
  probation: Suspect[];
}

export interface TurnReport {
  /** Whatever was committed before the turn began has this ticket or an older one. */
  newestTicket: number;
  /** Of the work that is left; Infinity if there is none. */
  oldestTicket: number;
  /** Whether any of that can be done now, without waiting for a script. */
  hasWork: boolean;
}

/** Precedents go first. But one run in four serves the oldest ticket and one the newest, so nothing starves. */
function choose(context: Context, waiting: readonly Backlog[], runs: number) {
  const age = (backlog: Backlog) => [0, 0, -backlog.newest, backlog.oldest][runs % 4] as number;
  const rank = ({ column }: Backlog) => context.catalog.columns.get(column)?.derivation?.rank ?? 0;
  const [chosen] = waiting.toSorted((a, b) => age(a) - age(b) || rank(a) - rank(b) || a.oldest - b.oldest);
  return { queue: (chosen as Backlog).column, end: runs % 4 === 2 ? ("newest" as const) : ("oldest" as const) };
}

async function runQueued(context: Context, column: DerivedColumn, claimed: StaleRange[], terms: RunTerms) {
  const report = await runColumn(context, column, staleRangesOf(column.id, claimed), terms);
  const rest = Array.from(report.rest.components, (_, i) => ({ ...entryAt(report.rest, i), column: column.id }));
  await deleteStale(
    context.tx,
    column.id,
    claimed.map(({ component }) => component),
  );
  await insertStale(context.tx, rest);
  return report;
}

/** A script's other outputs follow at once: they take the replies that are at hand, and join the calls that are running. */
async function runOutputs(context: Context, column: DerivedColumn, claimed: StaleRange[], terms: RunTerms) {
  const report = await runQueued(context, column, claimed, terms);
  for (const output of column.derivation.script?.outputs.filter(isDerived) ?? []) {
    const stale = output === column ? [] : await staleOf(context.tx, output.id, report.finished.concat(report.started));
    if (stale.length > 0)
      await runQueued(context, output, stale, { ...terms, isOver: () => false, isBusy: () => false });
  }
  return report;
}

/** Gives the column's id if all its streams wait for their script. */
async function runOnce(context: Context, waiting: readonly Backlog[], state: SchedulerState, terms: RunTerms) {
  const { queue, end } = choose(context, waiting, state.runs++);
  const routed = routedIn(context.catalog).find((each) => each.queue === queue);
  if (routed) return runChecks(context, routed, end, terms.isOver).then(() => null);
  const column = context.catalog.columns.get(queue) as DerivedColumn;
  const size = state.claimSizes.get(column.id) ?? LARGEST_CLAIM;
  const claimed = await claimStale(context.tx, column.id, end, size);
  state.suspect = { column: column.id, components: [...new Set(claimed.map(({ component }) => component))] };
  let isStalled = false;
  try {
    const { finished, skipped } = await runOutputs(context, column, claimed, terms);
    const dealt = finished.length + skipped;
    const tookAll = dealt >= state.suspect.components.length;
    state.claimSizes.set(column.id, Math.max(1, Math.min(LARGEST_CLAIM, 2 * (tookAll ? size : dealt))));
    isStalled = finished.length === 0 && tookAll && (claimed.length < size || size === LARGEST_CLAIM);
  } catch (error) {
    if (!(error instanceof TooWide) || size === 1) throw error;
    state.claimSizes.set(column.id, Math.ceil(Math.min(size, claimed.length) / 4));
  }
  state.suspect = null;
  return isStalled ? column.id : null;
}

/**
 * The streams of a run that failed its whole turn are tried in ever smaller groups, until one alone is to blame.
 * Gives whether it did anything: each step is committed by itself, so that the next failure cannot undo it.
 */
async function narrowDown(context: Context, state: SchedulerState, terms: RunTerms): Promise<boolean> {
  const { suspect, probation } = state;
  state.suspect = null;
  if (suspect?.error) {
    const { column, components } = suspect;
    if (components.length === 1) return giveUp(context, suspect).then(() => true);
    const half = components.length >> 1;
    probation.push({ column, components: components.slice(0, half) }, { column, components: components.slice(half) });
  }
  const group = probation.pop();
  const column = group && context.catalog.columns.get(group.column);
  if (!group || !column || !isDerived(column)) return false;
  state.suspect = group;
  const { finished, skipped } = await runQueued(
    context,
    column,
    await staleOf(context.tx, column.id, group.components),
    terms,
  );
  state.suspect = null;
  // Streams whose script is still running have not been tried yet.
  if (skipped > 0)
    probation.unshift({ ...group, components: group.components.filter((key) => !finished.includes(key)) });
  return skipped === 0 || finished.length > 0;
}

export interface TurnTerms {
  /** No schedule or throttle holds back what is stale now. */
  hurry: boolean;
  /** Whether new changes, or other users of the database, are waiting. */
  isContended(): boolean;
  scripts: Background;
  paused: PausedJobs;
  noteRun: RunTerms["noteRun"];
}

export async function takeTurn(
  context: Context,
  state: SchedulerState,
  { hurry, isContended, scripts, paused, noteRun }: TurnTerms,
): Promise<TurnReport> {
  const { tx, catalog } = context;
  const lastedSince = (began: number) =>
    performance.now() - began > (isContended() ? TURN_MS.contended : TURN_MS.alone);
  const turnBegan = performance.now();
  const queues = [...derivedAmong(catalog.columns).map(({ id }) => id), ...routedIn(catalog).map(({ queue }) => queue)];
  let [, tickets, expansion] = await Promise.all([
    fireTimers(tx, context.now, hurry),
    currentTickets(tx),
    expandQueued(context),
  ]);
  const hurried = hurry ? tickets.newest : tickets.hurried;
  const termsOf = (isOver: () => boolean): RunTerms => ({
    hurried,
    isOver,
    scripts,
    isBusy: scripts.isBusy,
    paused,
    noteRun,
    runScript: scripts.runUntil(isOver),
  });
  const isVerdict = await narrowDown(context, state, {
    ...termsOf(() => lastedSince(turnBegan)),
    isOver: () => false,
  });
  const stalled = new Set<number | null>();
  for (let ran = false; ; ran = true) {
    const found = expansion.stale.flatMap((ranges) =>
      Array.from(ranges.components, (_, i) => ({ ...entryAt(ranges, i), column: ranges.column })),
    );
    const [, waiting] = await Promise.all([insertStale(tx, found), backlogs(tx, queues)]);
    const ready = waiting.filter(({ column }) => !stalled.has(column));
    if (ready.length === 0 || isVerdict || (ran && lastedSince(turnBegan))) {
      const unexpanded = expansion.isDrained ? Infinity : await oldestChangeTicket(tx);
      const oldestTicket = Math.min(unexpanded, ...waiting.map(({ oldest }) => oldest));
      if (hurry && oldestTicket <= hurried) await hurryUpTo(tx, hurried);
      return { newestTicket: tickets.newest, oldestTicket, hasWork: ready.length > 0 || unexpanded < Infinity };
    }
    // A run's time counts from its first stream, so that a slow claim still gets some way.
    let runBegan: number | undefined;
    const isOver = () => {
      runBegan ??= performance.now();
      return lastedSince(runBegan);
    };
    stalled.add(await runOnce(context, ready, state, termsOf(isOver)));
    expansion = await expandQueued(context);
  }
}
