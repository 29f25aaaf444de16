// A turn is one transaction of the deriver: it expands changes and runs stale streams until they or its time run out.
import { currentTickets, hurryUpTo, ringAlarms } from "../../../db/alarms.ts";
import { oldestChangeTicket, takeChanges } from "../../../db/changes.ts";
import { type Backlog, backlogs, claimStale, insertStale, staleOf } from "../../../db/stale.ts";
import type { Context } from "../context.ts";
import { TooWide } from "../paths/edges.ts";
import { type DerivedColumn, derivedAmong, isDerived } from "../readers.ts";
import { expand } from "./expand.ts";
import { giveUp, type Suspect } from "./poison.ts";
import { type RunTerms, runColumn } from "./run.ts";

export const CHANGES_PER_EXPANSION = 10_000;
/** A commit stalls the work, so a turn is short only when somebody is waiting for its end. */
const TURN_MS = { contended: 25, alone: 500 };
const LARGEST_CLAIM = 2048;

/** What the deriver remembers between turns. It only steers the order and size of runs. */
export interface Habits {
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
}

/** Precedents go first. But one run in four serves the oldest ticket and one the newest, so nothing starves. */
function choose(context: Context, waiting: readonly Backlog[], runs: number) {
  const columnOf = ({ column }: Backlog) => context.catalog.columns.get(column) as DerivedColumn;
  const age = (backlog: Backlog) => [0, 0, -backlog.newest, backlog.oldest][runs % 4] as number;
  const rank = (backlog: Backlog) => columnOf(backlog).derivation.rank;
  const [chosen] = waiting.toSorted((a, b) => age(a) - age(b) || rank(a) - rank(b) || a.oldest - b.oldest);
  return { column: columnOf(chosen as Backlog), end: runs % 4 === 2 ? ("newest" as const) : ("oldest" as const) };
}

async function runOnce(context: Context, waiting: readonly Backlog[], habits: Habits, terms: RunTerms): Promise<void> {
  const { column, end } = choose(context, waiting, habits.runs++);
  const size = habits.claimSizes.get(column.id) ?? LARGEST_CLAIM;
  const claimed = await claimStale(context.tx, column.id, end, size);
  habits.suspect = { column: column.id, components: [...new Set(claimed.map(({ component }) => component))] };
  try {
    const derived = await runColumn(context, column, claimed, terms);
    const next = derived < habits.suspect.components.length ? derived * 2 : size * 2;
    habits.claimSizes.set(column.id, Math.max(1, Math.min(LARGEST_CLAIM, next)));
  } catch (error) {
    if (!(error instanceof TooWide) || size === 1) throw error;
    habits.claimSizes.set(column.id, Math.ceil(Math.min(size, claimed.length) / 4));
  }
  habits.suspect = null;
}

/**
 * The streams of a run that failed its whole turn are tried in ever smaller groups, until one alone is to blame.
 * Gives whether it did anything: each step is committed by itself, so that the next failure cannot undo it.
 */
async function narrowDown(context: Context, habits: Habits, hurried: number): Promise<boolean> {
  const { suspect, probation } = habits;
  habits.suspect = null;
  if (suspect?.error) {
    const { column, components } = suspect;
    if (components.length === 1) return giveUp(context, suspect).then(() => true);
    const half = components.length >> 1;
    probation.push({ column, components: components.slice(0, half) }, { column, components: components.slice(half) });
  }
  const group = probation.pop();
  const column = group && context.catalog.columns.get(group.column);
  if (!group || !column || !isDerived(column)) return false;
  habits.suspect = group;
  await runColumn(context, column, await staleOf(context.tx, column.id, group.components), {
    hurried,
    isOver: () => false,
  });
  habits.suspect = null;
  return true;
}

export interface TurnTerms {
  /** No schedule or throttle holds back what is stale now. */
  hurry: boolean;
  /** Whether new changes, or other users of the database, are waiting. */
  isContended(): boolean;
}

export async function takeTurn(
  context: Context,
  habits: Habits,
  { hurry, isContended }: TurnTerms,
): Promise<TurnReport> {
  const { tx, catalog } = context;
  const lastedSince = (began: number) =>
    performance.now() - began > (isContended() ? TURN_MS.contended : TURN_MS.alone);
  const turnBegan = performance.now();
  const columns = derivedAmong(catalog.columns).map(({ id }) => id);
  let [, tickets, changes] = await Promise.all([
    ringAlarms(tx, context.now, hurry),
    currentTickets(tx),
    takeChanges(tx, CHANGES_PER_EXPANSION),
  ]);
  const hurried = hurry ? tickets.newest : tickets.hurried;
  const isVerdict = await narrowDown(context, habits, hurried);
  for (let ran = false; ; ran = true) {
    const [, waiting] = await Promise.all([insertStale(tx, await expand(context, changes)), backlogs(tx, columns)]);
    if (waiting.length === 0 || isVerdict || (ran && lastedSince(turnBegan))) {
      const unexpanded = changes.length === CHANGES_PER_EXPANSION ? await oldestChangeTicket(tx) : Infinity;
      const oldestTicket = Math.min(unexpanded, ...waiting.map(({ oldest }) => oldest));
      if (hurry && oldestTicket <= hurried) await hurryUpTo(tx, hurried);
      return { newestTicket: tickets.newest, oldestTicket };
    }
    // A run's time counts from its first stream, so that a slow claim still gets some way.
    let runBegan: number | undefined;
    const isOver = () => {
      runBegan ??= performance.now();
      return lastedSince(runBegan);
    };
    await runOnce(context, waiting, habits, { hurried, isOver });
    changes = await takeChanges(tx, CHANGES_PER_EXPANSION);
  }
}
