// A batch takes the entries of some units out of a queue, deals with as many as it has time for, and puts back the rest.
import { type StaleRow, splitStale, unitOf, unpackStale } from "../../../db/queries/packed-stale.ts";
import { queueStale } from "../../../db/queries/stale.ts";
import { claimStale } from "../../../db/queries/units.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import { TooWide } from "../graph/edges.ts";
import { runChecks } from "../invalidate/left-out/run.ts";
import type { Context } from "../model/context.ts";
import { isDerived } from "../model/dependents.ts";
import type { StaleRanges } from "../model/queues.ts";
import { type Choice, LARGEST_BATCH, type SchedulerState } from "./choice.ts";
import type { Queue } from "./queues.ts";
import { type RunReport, type RunTerms, runColumn } from "./run.ts";

const STREAMS_PER_CHECK = 512;

/** Some of a column's streams. */
export interface Batch {
  column: number;
  components: Float64Array;
}

export interface BatchTerms extends RunTerms {
  /** Told of each batch before it is derived, and null after. An error in between may be its fault. */
  suspect(batch: Batch | null): void;
}

/** Takes the entries of these streams from the queue `id`, apart from those in units that other transactions have. */
export async function claimStreams({ tx }: Context, queue: Queue, id: number, components: Iterable<number>) {
  const wanted = new Set(components);
  const rows = await claimStale(tx, id, queue, [...new Set(Array.from(wanted, unitOf))]);
  const [entries, others] = splitStale(unpackStale(id, rows), (component) => wanted.has(component));
  await queueStale(tx, [others]);
  return entries;
}

/** A batch that is too wide leaves nothing half stored, so the transaction may go on with a smaller one. */
export async function deriveEntries(context: Context, column: DerivedColumn, entries: StaleRanges, terms: RunTerms) {
  const report = await runColumn(context, column, entries, terms).catch(async (error) => {
    if (error instanceof TooWide) await queueStale(context.tx, [entries]);
    throw error;
  });
  await queueStale(context.tx, [report.rest]);
  return report;
}

/** A script's other outputs follow at once: they take the replies that are at hand, and join the calls that are running. */
async function deriveOtherOutputs(context: Context, queue: Queue, report: RunReport, terms: RunTerms): Promise<void> {
  for (const output of queue.column.derivation?.script?.outputs.filter(isDerived) ?? []) {
    if (output.id === queue.id) continue;
    const entries = await claimStreams(context, queue, output.id, [...report.finished, ...report.started]);
    if (entries.components.length > 0)
      await deriveEntries(context, output, entries, { ...terms, isOver: () => false, isBusy: () => false });
  }
}

/** The entries of the first `size` streams that the choice is for, and the others. A stream's entries stay together. */
function narrowed(all: StaleRanges, { isSelective, tickets }: Choice, size: number): [StaleRanges, StaleRanges[]] {
  const isChosen = (ticket: number) => !isSelective || tickets.has(ticket);
  if (all.tickets.length <= size && (!isSelective || all.tickets.every(isChosen))) return [all, []];
  const chosen = new Set<number>();
  for (let i = 0; i < all.tickets.length && chosen.size < size; i++) {
    if (isChosen(all.tickets[i] as number)) chosen.add(all.components[i] as number);
  }
  const [entries, others] = splitStale(all, (component) => chosen.has(component));
  return [entries, [others]];
}

/** `taken`: other transactions have all the units. `stalled`: all its streams wait for their script. */
export type BatchOutcome = "taken" | "stalled" | "advanced";

async function derive(context: Context, state: SchedulerState, queue: Queue, entries: StaleRanges, terms: BatchTerms) {
  const { id, column } = queue;
  const size = state.batchSizes.get(id) ?? LARGEST_BATCH;
  let wasCutShort = false;
  const isOver = () => (wasCutShort ||= terms.isOver());
  let outcome: BatchOutcome = "advanced";
  let isDone = false;
  terms.suspect({ column: id, components: entries.components });
  try {
    const report = await deriveEntries(context, column as DerivedColumn, entries, { ...terms, isOver });
    const dealt = report.finished.length + report.skipped;
    const tookAll = !wasCutShort || dealt >= new Set(entries.components).size;
    state.batchSizes.set(id, Math.max(1, Math.min(LARGEST_BATCH, 2 * (tookAll ? size : dealt))));
    const couldTakeNoMore = entries.components.length < size || size === LARGEST_BATCH;
    if (report.finished.length === 0 && tookAll && couldTakeNoMore) outcome = "stalled";
    isDone = report.rest.components.length === 0 || report.finished.length === 0;
    await deriveOtherOutputs(context, queue, report, terms);
  } catch (error) {
    if (!(error instanceof TooWide) || size === 1) throw error;
    state.batchSizes.set(id, Math.ceil(Math.min(size, entries.components.length) / 4));
  }
  terms.suspect(null);
  return { outcome, isDone };
}

async function runBatch(context: Context, state: SchedulerState, choice: Choice, rows: StaleRow[], terms: BatchTerms) {
  const { queue, isNewestFirst } = choice;
  rows.sort((a, b) => (isNewestFirst ? b.ticket - a.ticket : a.ticket - b.ticket) || a.unit - b.unit);
  const size = queue.routed ? STREAMS_PER_CHECK : (state.batchSizes.get(queue.id) ?? LARGEST_BATCH);
  const [entries, others] = narrowed(unpackStale(queue.id, rows), choice, size);
  await queueStale(context.tx, others);
  if (entries.components.length === 0) return { outcome: "advanced", isDone: true } as const;
  if (!queue.routed) return derive(context, state, queue, entries, terms);
  state.batchSizes.set(queue.id, size);
  const rest = await runChecks(context, queue.routed, entries, terms.isOver);
  await queueStale(context.tx, [rest]);
  return { outcome: "advanced", isDone: rest.components.length === 0 } as const;
}

/** Claims units, and runs batches on them until their chosen work is done, or the time is up. */
export async function runChoice(
  context: Context,
  state: SchedulerState,
  choice: Choice,
  terms: BatchTerms,
): Promise<BatchOutcome> {
  const { queue } = choice;
  let rows = await claimStale(context.tx, queue.id, queue, choice.units, choice.most);
  if (rows.length === 0) return "taken";
  const units = [...new Set(rows.map(({ unit }) => unit))];
  for (let isFirst = true; ; isFirst = false) {
    const { outcome, isDone } = await runBatch(context, state, choice, rows, terms);
    if (outcome === "stalled") return isFirst ? outcome : "advanced";
    // In a column that reads itself, what is left must first hear of what has changed.
    if (isDone || queue.isWhole || terms.isOver()) return outcome;
    rows = await claimStale(context.tx, queue.id, queue, units);
  }
}
