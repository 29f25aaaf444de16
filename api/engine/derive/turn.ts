// A turn is one transaction of the deriver: it expands changes and runs stale streams until they or its time run out.

import { ringAlarms } from "../../../db/alarms.ts";
import { newestTicket, oldestChangeTicket, takeChanges } from "../../../db/changes.ts";
import { type Backlog, backlogs, claimStale, insertStale } from "../../../db/stale.ts";
import type { Context } from "../context.ts";
import { TooWide } from "../paths/edges.ts";
import { type DerivedColumn, derivedAmong } from "../readers.ts";
import { expand } from "./expand.ts";
import { runColumn } from "./run.ts";
import { followsClock } from "./traits.ts";

export const CHANGES_PER_EXPANSION = 10_000;
const TURN_MS = 100;
const FIRST_CLAIM = 1024;
const LARGEST_CLAIM = 4096;

/** What the deriver remembers between turns. It only steers the order and size of runs. */
export interface Habits {
  runs: number;
  /** By column: about how many streams a turn gets through. */
  claimSizes: Map<number, number>;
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

async function runOnce(context: Context, waiting: readonly Backlog[], habits: Habits): Promise<void> {
  const { column, end } = choose(context, waiting, habits.runs++);
  const size = habits.claimSizes.get(column.id) ?? FIRST_CLAIM;
  const claimed = await claimStale(context.tx, column.id, end, size);
  try {
    const deadline = performance.now() + TURN_MS;
    const derived = await runColumn(context, column, claimed, deadline);
    const next = performance.now() > deadline ? Math.ceil(derived * 1.25) : size * 2;
    habits.claimSizes.set(column.id, Math.max(1, Math.min(LARGEST_CLAIM, next)));
  } catch (error) {
    if (!(error instanceof TooWide) || size === 1) throw error;
    habits.claimSizes.set(column.id, Math.ceil(Math.min(size, claimed.length) / 4));
  }
}

export async function takeTurn(context: Context, habits: Habits): Promise<TurnReport> {
  const { tx, catalog } = context;
  const deadline = performance.now() + TURN_MS;
  const columns = derivedAmong(catalog.columns).map(({ id }) => id);
  const ringing = [...catalog.columns.values()].some(followsClock) ? ringAlarms(tx, context.now) : null;
  const newest = Promise.all([ringing, newestTicket(tx)]).then(([, ticket]) => ticket);
  // It is awaited below, unless an earlier statement has failed the transaction.
  newest.catch(() => {});
  for (let ran = false; ; ran = true) {
    const changes = await takeChanges(tx, CHANGES_PER_EXPANSION);
    const [, waiting] = await Promise.all([insertStale(tx, await expand(context, changes)), backlogs(tx, columns)]);
    if (waiting.length === 0 || (ran && performance.now() > deadline)) {
      const unexpanded = changes.length === CHANGES_PER_EXPANSION ? await oldestChangeTicket(tx) : Infinity;
      return { newestTicket: await newest, oldestTicket: Math.min(unexpanded, ...waiting.map(({ oldest }) => oldest)) };
    }
    await runOnce(context, waiting, habits);
  }
}
