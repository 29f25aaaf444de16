// One transaction of a deriver. It either expands changes and follows small work to its end, or runs one large batch.
//
// Every claim can lose a race, which undoes the transaction, so a large batch is claimed only before any other work.
// And no other deriver can expand while this one has the changes, so it keeps them only for small work.

import { oldestChangeTicket } from "../../../db/queries/changes.ts";
import { listStale, queueStale } from "../../../db/queries/stale.ts";
import { commitWithoutWaiting } from "../../../db/queries/statements.ts";
import { currentTickets, fireTimers, hurry } from "../../../db/queries/timers.ts";
import { claimChanges } from "../../../db/queries/units.ts";
import { keepUpWithGraph } from "../graph/cache.ts";
import { expandQueued } from "../invalidate/queued.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf } from "../model/dependents.ts";
import { type BatchOutcome, type BatchTerms, runChoice } from "./batch.ts";
import {
  type Choice,
  chooseLarge,
  chooseSmall,
  mayTake,
  type SchedulerState,
  smallTickets,
  type Waiting,
  withPrecedentsDone,
} from "./choice.ts";
import { narrowDown, type Suspects } from "./poison.ts";
import { type Queue, queuesIn } from "./queues.ts";

/** A commit stalls the work, so a large batch is short only when somebody is waiting for its end. */
const SHORT_MS = 25;
const LONG_MS = 250;

/** Each unit that a transaction has claimed takes a place in Postgres's table of locks. */
const MOST_UNITS = 128;

/** What the transaction's snapshot shows, with its own work done. */
export interface Report {
  /** Whatever was committed before it began has this ticket or an older one. */
  newestTicket: number;
  /** Of the work that is left in any queue; Infinity if there is none. */
  oldestTicket: number;
  /** Whether a settle waits for timers that have yet to fire. */
  awaitsTimers: boolean;
  hasAdvanced: boolean;
  /** Whether this deriver could go on with some of that work now. */
  hasWork: boolean;
  /** Whether large work is ready, which others could share. */
  hasLargeWork: boolean;
  /** Whether some of it is with another deriver, or waits for work that is. */
  awaitsOthers: boolean;
  /** Whether small work is left, which large batches should make way for. */
  isUrgent: boolean;
}

/** What the scheduler says as it asks for a transaction. */
export interface Order {
  /** A settle begins: no schedule or throttle holds back what is stale now. */
  isSettling: boolean;
  /** How many share the database, with this one. */
  servers: number;
}

export interface Terms extends Order, Pick<BatchTerms, "scripts" | "paused" | "noteRun" | "suspect"> {
  /** Whether new changes, or other users of the database, are waiting. */
  isContended(): boolean;
  onLargeBatch(isMoreLeft: boolean): void;
}

/** The work that a transaction has found it cannot do. */
class PassedOver {
  readonly #taken = new Set<string>();
  readonly #stalled = new Set<string>();

  note({ queue, units, tickets }: Choice, outcome: BatchOutcome): void {
    if (outcome === "taken") for (const unit of units) this.#taken.add(`${queue.owner} ${unit}`);
    if (outcome === "stalled") for (const ticket of tickets) this.#stalled.add(`${queue.id} ${ticket}`);
  }

  isTaken = ({ queue, unit }: Waiting) => this.#taken.size > 0 && this.#taken.has(`${queue.owner} ${unit}`);
  isStalled = ({ queue, ticket }: Waiting) => this.#stalled.size > 0 && this.#stalled.has(`${queue.id} ${ticket}`);
}

/** Expands some changes if asked to, and then sorts the queued work by what this deriver can do with it. */
async function lookAtQueues(context: Context, state: SchedulerState, passed: PassedOver, expands: boolean) {
  const { tx, catalog } = context;
  const queues = queuesIn(catalog);
  const { stale } = expands ? await expandQueued(context) : { stale: [] };
  const [, listed, oldestChange] = await Promise.all([
    queueStale(tx, stale),
    listStale(tx, [...queues.keys()]),
    oldestChangeTicket(tx),
  ]);
  const rows = listed.map((row) => ({ ...row, queue: queues.get(row.column) as Queue }));
  const unstalled = rows.filter((row) => !passed.isStalled(row));
  const ready = withPrecedentsDone(state, unstalled, oldestChange).filter((row) => mayTake(state.seat, row));
  const free = ready.filter((row) => !passed.isTaken(row));
  const tickets = smallTickets(state, rows);
  const isSmall = ({ ticket }: Waiting) => tickets.has(ticket);
  return {
    small: free.filter(isSmall),
    large: free.filter((row) => !isSmall(row)),
    hasChanges: oldestChange < Infinity,
    oldestTicket: rows.reduce((oldest, { ticket }) => Math.min(oldest, ticket), oldestChange),
    awaitsOthers: free.length < unstalled.length,
    isUrgent: ready.some(isSmall),
  };
}

/** Whether a batch has had its time. That counts from the first question, so that a slow load still gets some way. */
function timeLimit(isShort: () => boolean): () => boolean {
  let began: number | undefined;
  return () => {
    began ??= performance.now();
    return performance.now() - began > (isShort() ? SHORT_MS : LONG_MS);
  };
}

export async function deriveOnce(
  context: Context,
  state: SchedulerState,
  suspects: Suspects,
  { isSettling, servers, isContended, onLargeBatch, ...shared }: Terms,
): Promise<Report> {
  const { tx, now, catalog } = context;
  const began = performance.now();
  const isOnTrial = suspects.current?.error !== undefined || suspects.probation.length > 0;
  const { owesLarge } = state;
  const [, hasFired, tickets, ownsChanges] = await Promise.all([
    isSettling && hurry(tx, now),
    !owesLarge && fireTimers(tx, now),
    currentTickets(tx),
    !owesLarge && claimChanges(tx),
    keepUpWithGraph(tx),
  ]);
  const termsOf = (isOver: () => boolean): BatchTerms => ({
    ...shared,
    hurried: tickets.hurried,
    isOver,
    isBusy: shared.scripts.isBusy,
    runScript: shared.scripts.runUntil(isOver),
  });
  let isEnding =
    isOnTrial && (await narrowDown(context, suspects, { ...termsOf(timeLimit(isContended)), isOver: () => false }));
  let hasDerived = isEnding;
  const isSingleStep = suspects.singleSteps > 0;
  if (isSingleStep) suspects.singleSteps--;
  isEnding ||= isSingleStep && ownsChanges;
  let hasTriedLarge = false;
  let claimed = 0;
  const passed = new PassedOver();
  let seen = await lookAtQueues(context, state, passed, ownsChanges);
  while (!isEnding) {
    const { small, large } = seen;
    const mayBeLarge = large.length > 0 && !ownsChanges && !hasFired && !hasDerived;
    const isLarge = mayBeLarge && (owesLarge || small.length === 0);
    if (!isLarge && small.length === 0) break;
    const choice = isLarge ? chooseLarge(state, large, servers) : chooseSmall(state, small);
    if (isLarge) onLargeBatch(choice.most < choice.units.length || large.some(({ queue }) => queue !== choice.queue));
    const isOver = timeLimit(() => !isLarge || isContended());
    const outcome = await runChoice(context, state, choice, termsOf(isOver));
    passed.note(choice, outcome);
    if (outcome !== "taken") claimed += choice.most;
    hasTriedLarge ||= isLarge;
    hasDerived ||= outcome === "advanced";
    isEnding =
      claimed >= MOST_UNITS || (hasDerived && (isLarge || isSingleStep || performance.now() - began > SHORT_MS));
    if (isEnding && !isLarge)
      for (const ticket of choice.tickets) state.lasting.set(ticket, isOver() ? "slow" : "long");
    const isRead = choice.queue.column.derivation?.script || dependentsOf(catalog, choice.queue.id).length > 0;
    seen = await lookAtQueues(context, state, passed, ownsChanges && outcome === "advanced" && Boolean(isRead));
  }
  state.owesLarge = seen.large.length > 0 && !hasTriedLarge;
  // Nothing depends on an expansion being on the disk before the rows that it leads to, whose commit flushes it too.
  if (ownsChanges && !hasDerived) await commitWithoutWaiting(tx);
  const canExpand = seen.hasChanges && (ownsChanges || owesLarge || hasDerived);
  return {
    newestTicket: tickets.newest,
    oldestTicket: Math.min(seen.oldestTicket, tickets.oldestTimer ?? Infinity),
    awaitsTimers: tickets.oldestTimer !== null,
    hasAdvanced: hasFired || ownsChanges || hasDerived,
    hasWork: canExpand || seen.small.length + seen.large.length > 0,
    hasLargeWork: seen.large.length > 0,
    awaitsOthers: seen.awaitsOthers || seen.hasChanges || tickets.oldestTimer !== null,
    isUrgent: seen.isUrgent,
  };
}
