// Which queued work a deriver takes next. This only steers the order and size of batches: any choice gives the same rows.
import type { Queued } from "../../../db/queries/stale.ts";
import { groupBy } from "../../groups.ts";
import type { Queue } from "./queues.ts";

/** A ticket with no more entries is small work, until a batch of it proves slow. */
const SMALL_ENTRIES = 64;

export const LARGEST_BATCH = 16_384;

/** Each takes a place in Postgres's table of locks. */
export const UNITS_PER_BATCH = 64;

/** Waiting for precedents only saves work, so one that is slow must not hold its dependents back for long. */
const LONGEST_WAIT_MS = 2000;

/** Which of a server's derivers this is. */
export interface Seat {
  index: number;
  count: number;
}

/** What a deriver remembers between transactions. */
export interface SchedulerState {
  seat: Seat;
  /** By queue: about how many streams a transaction gets through. */
  batchSizes: Map<number, number>;
  /** The tickets of small work that has outlasted a transaction: with a `slow` batch, or as a `long` chain of quick ones. */
  lasting: Map<number, "slow" | "long">;
  /** By ticket: since when its work has waited for precedents. */
  waitingSince: Map<number, number>;
  /** Large batches serve the oldest and the newest tickets by turns, so that neither a backfill nor live data starves. */
  largeBatches: number;
  smallBatches: number;
  /** The last transaction passed over large work, so the next begins with it. */
  owesLarge: boolean;
}

export const newSchedulerState = (seat: Seat): SchedulerState => ({
  seat,
  batchSizes: new Map(),
  lasting: new Map(),
  waitingSince: new Map(),
  largeBatches: 0,
  smallBatches: 0,
  owesLarge: false,
});

export interface Waiting extends Queued {
  queue: Queue;
}

export interface Choice {
  queue: Queue;
  /** The units to try, the best first, and how many of them to take. */
  units: number[];
  most: number;
  /** The tickets that it is for. */
  tickets: Set<number>;
  /** Streams with none of those tickets stay in the queue. */
  isSelective: boolean;
  isNewestFirst: boolean;
}

/** Caches and paused scripts belong to a thread, so each unit has a deriver that it prefers. */
const isOwn = ({ index, count }: Seat, { queue, unit }: Waiting) =>
  (queue.owner + (queue.isWhole ? 0 : unit)) % count === index;

/** Another deriver would not know of a script's calls that are running, and would make them again. */
export const mayTake = (seat: Seat, row: Waiting): boolean =>
  row.queue.routed !== null || !row.queue.column.derivation?.script || isOwn(seat, row);

/** The rows whose ticket has no work left in a precedent, which would make them stale again. */
export function withPrecedentsDone(state: SchedulerState, rows: readonly Waiting[], oldestChange: number): Waiting[] {
  const now = performance.now();
  const waitingSince = new Map<number, number>();
  const ready = [...groupBy(rows, ({ ticket }) => ticket)].flatMap(([ticket, ofTicket]) => {
    const busy = [...new Set(ofTicket.map(({ column }) => column))];
    const isReady = ({ queue: { precedents } }: Waiting) =>
      precedents.size === 0 || (ticket !== oldestChange && !busy.some((id) => precedents.has(id)));
    const free = ofTicket.filter(isReady);
    if (free.length === ofTicket.length) return free;
    const since = state.waitingSince.get(ticket) ?? now;
    waitingSince.set(ticket, since);
    return now - since < LONGEST_WAIT_MS ? free : ofTicket;
  });
  state.waitingSince = waitingSince;
  return ready;
}

/** The tickets of small work, such as one write and its dependents. It forgets the lasting ones that are done. */
export function smallTickets(state: SchedulerState, rows: readonly Queued[]): Set<number> {
  const sizes = new Map<number, number>();
  for (const { ticket, entries } of rows) sizes.set(ticket, (sizes.get(ticket) ?? 0) + entries);
  for (const ticket of state.lasting.keys()) if (!sizes.has(ticket)) state.lasting.delete(ticket);
  return new Set(
    [...sizes].flatMap(([ticket, size]) =>
      size > SMALL_ENTRIES || state.lasting.get(ticket) === "slow" ? [] : ticket,
    ),
  );
}

/** `rows` are of one queue, the most urgent first. It takes at most `share` units. */
function choiceOf(state: SchedulerState, rows: readonly Waiting[], share = Infinity) {
  const { queue } = rows[0] as Waiting;
  const units = [...groupBy(rows, ({ unit }) => unit)];
  let room = state.batchSizes.get(queue.id) ?? LARGEST_BATCH;
  let most = 0;
  for (const [, ofUnit] of units.slice(0, Math.min(UNITS_PER_BATCH, share))) {
    if (room > 0) most++;
    for (const { entries } of ofUnit) room -= entries;
  }
  return { queue, units: units.map(([unit]) => unit), most, tickets: new Set(rows.map(({ ticket }) => ticket)) };
}

function firstBy(rows: readonly Waiting[], order: (a: Waiting, b: Waiting) => number): Waiting {
  return rows.reduce((best, row) => (order(row, best) < 0 ? row : best));
}

const byRank = (a: Waiting, b: Waiting) => a.queue.rank - b.queue.rank;
const byTicket = (a: Waiting, b: Waiting) => a.ticket - b.ticket;

/**
 * Precedents go first, and a long chain waits for what is new. But one batch in four serves the oldest ticket, since new
 * writes may take up every transaction.
 */
export function chooseSmall(state: SchedulerState, rows: readonly Waiting[]): Choice {
  const isLong = ({ ticket }: Waiting) => Number(state.lasting.has(ticket));
  const isOldestFirst = ++state.smallBatches % 4 === 0;
  const byUrgency = (a: Waiting, b: Waiting) => (isOldestFirst ? byTicket(a, b) : isLong(a) - isLong(b));
  const { queue } = firstBy(rows, (a, b) => byUrgency(a, b) || byRank(a, b) || byTicket(a, b));
  const ofQueue = rows.filter((row) => row.queue === queue).sort(byTicket);
  return { ...choiceOf(state, ofQueue), isSelective: true, isNewestFirst: false };
}

/** How many of these rows' units to take, so that the other derivers are left theirs. */
function shareOf({ seat }: SchedulerState, rows: readonly Waiting[], servers: number): number {
  const unitsAmong = (some: readonly Waiting[]) => new Set(some.map(({ unit }) => unit)).size;
  if (rows[0]?.queue.isWhole) return Infinity;
  const own = unitsAmong(rows.filter((row) => isOwn(seat, row)));
  return Math.ceil((own || unitsAmong(rows) / seat.count) / servers);
}

export function chooseLarge(state: SchedulerState, rows: readonly Waiting[], servers: number): Choice {
  const isNewestFirst = state.largeBatches++ % 2 === 1;
  const byAge = (a: Waiting, b: Waiting) => (isNewestFirst ? byTicket(b, a) : byTicket(a, b));
  const byOwner = (a: Waiting, b: Waiting) => Number(isOwn(state.seat, b)) - Number(isOwn(state.seat, a));
  const { queue } = firstBy(rows, (a, b) => byAge(a, b) || byOwner(a, b) || byRank(a, b) || a.column - b.column);
  const ofQueue = rows
    .filter((row) => row.queue === queue)
    .sort((a, b) => byAge(a, b) || byOwner(a, b) || a.unit - b.unit);
  // A backfill in the same units would otherwise fill the batch that is meant for what came after it.
  const later = isNewestFirst ? ofQueue.filter(({ ticket }) => ticket !== ofQueue.at(-1)?.ticket) : [];
  const isSelective = later.length > 0;
  const wanted = isSelective ? later : ofQueue;
  return { ...choiceOf(state, wanted, shareOf(state, wanted, servers)), isSelective, isNewestFirst };
}
