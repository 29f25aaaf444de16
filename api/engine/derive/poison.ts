// Most errors fail one stream within a batch. These deal with one that fails the whole transaction, again and again.

import { Outage } from "../../../db/connection/outage.ts";
import { componentsByKey } from "../../../db/queries/components.ts";
import { Refusal } from "../../errors.ts";
import type { Column } from "../../language/definitions.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { recordChanges, sampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { isDerived } from "../model/dependents.ts";
import { progressOf, storable } from "../model/progress.ts";
import type { StaleRanges } from "../model/queues.ts";
import { updateOf } from "../model/update.ts";
import { loadHeads, saveHeads } from "../storage/heads.ts";
import { type Batch, type BatchTerms, claimStreams, deriveEntries } from "./batch.ts";
import { queuesIn } from "./queues.ts";

export interface Suspect extends Batch {
  /** Set if the batch failed its transaction in a way that would only happen again. */
  error?: string;
}

export interface Suspects {
  /** The batch that is under way, or that failed its transaction. */
  current: Suspect | null;
  /** Groups of its streams that are still to be tried by themselves. */
  probation: Suspect[];
  /** So many more transactions take one step each. A failure may have undone the steps that queued its own batch. */
  singleSteps: number;
}

const SINGLE_STEPS = 32;

/** Postgres's classes for bad data, a broken constraint, a passed limit and corruption. */
const LASTING_CODES = /^(22|23|54|XX)...$/;

/** Unlike a lost connection or a full disk, which are no stream's fault. */
export function wouldHappenAgain(error: unknown): error is Error {
  if (!(error instanceof Error) || error instanceof Outage) return false;
  if (error instanceof Refusal) return true;
  return "code" in error ? LASTING_CODES.test(String(error.code)) || error.code === "ERR_ASSERTION" : true;
}

/** Fails the stream, so that it holds up no other. It is derived in full when a precedent next changes. */
async function giveUp(context: Context, definition: Column, entries: StaleRanges, error: string): Promise<void> {
  const { tx, now, updates } = context;
  const { column, components, tickets } = entries;
  const existing = await componentsByKey(tx, [...new Set(components)]);
  for (const { id } of existing) updates.push(updateOf(definition, id, []));
  const heads = await loadHeads(
    tx,
    existing.map(({ key }) => ({ component: key, column })),
  );
  const failure = {
    error,
    retry: [storable(ALL_TIME)],
    lastRun: { at: now, durationMs: 0, rows: 0 },
    heldUntil: undefined,
  };
  await saveHeads(
    tx,
    heads.map((head) => ({ ...head, state: "FAILED", progress: JSON.stringify({ ...progressOf(head), ...failure }) })),
  );
  // Its dependents must learn of the failure, under the ticket of the work that somebody may be waiting for.
  const ticket = tickets.reduce((oldest, each) => Math.min(oldest, each));
  await recordChanges(
    context,
    heads.flatMap((head) => sampleChanges(head, [], ALL_TIME, ticket)),
  );
}

/**
 * The streams of a batch that failed its whole transaction are tried in ever smaller groups, until one alone is to blame.
 * Gives whether it did anything: each step is committed by itself, so that the next failure cannot undo it. Streams that
 * another deriver has taken meanwhile are left to that one.
 */
export async function narrowDown(context: Context, suspects: Suspects, terms: BatchTerms): Promise<boolean> {
  const { current, probation } = suspects;
  terms.suspect(null);
  if (current?.error) {
    const { column } = current;
    suspects.singleSteps = SINGLE_STEPS;
    const components = Float64Array.from(new Set(current.components));
    const half = components.length >> 1;
    if (half === 0) probation.push(current);
    else
      probation.push({ column, components: components.slice(0, half) }, { column, components: components.slice(half) });
  }
  const group = probation.pop();
  const queue = group && queuesIn(context.catalog).get(group.column);
  if (!group || !queue || !isDerived(queue.column)) return false;
  const entries = await claimStreams(context, queue, queue.id, group.components);
  if (entries.components.length === 0) return false;
  if (group.error) return giveUp(context, queue.column, entries, group.error).then(() => true);
  terms.suspect(group);
  const { finished, skipped } = await deriveEntries(context, queue.column, entries, terms);
  terms.suspect(null);
  // Streams whose script is still running have not been tried yet.
  if (skipped > 0)
    probation.unshift({ ...group, components: group.components.filter((key) => !finished.includes(key)) });
  return skipped === 0 || finished.length > 0;
}
