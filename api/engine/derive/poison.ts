// Most errors fail one stream within a run. These deal with one that fails the whole transaction, again and again.

import { Outage } from "../../../db/connection/outage.ts";
import { componentsByKey } from "../../../db/queries/components.ts";
import { deleteStale, staleOf } from "../../../db/queries/stale.ts";
import { Refusal } from "../../errors.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { recordChanges, sampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { progressOf, storable } from "../model/progress.ts";
import { updateOf } from "../model/update.ts";
import { loadHeads, saveHeads } from "../storage/heads.ts";

export interface Suspect {
  column: number;
  components: number[];
  /** Set if the run failed its turn in a way that would only happen again. */
  error?: string;
}

/** Postgres's classes for bad data, a broken constraint, a passed limit and corruption. */
const LASTING_CODES = /^(22|23|54|XX)...$/;

/** Unlike a lost connection or a full disk, which are no stream's fault. */
export function wouldHappenAgain(error: unknown): error is Error {
  if (!(error instanceof Error) || error instanceof Outage) return false;
  if (error instanceof Refusal) return true;
  return "code" in error ? LASTING_CODES.test(String(error.code)) || error.code === "ERR_ASSERTION" : true;
}

/** Fails the stream, so that it holds up no other. It is derived in full when a precedent next changes. */
export async function giveUp(context: Context, { column, components, error }: Suspect): Promise<void> {
  const { tx, catalog, now, updates } = context;
  const definition = catalog.columns.get(column);
  const existing = definition?.derivation ? await componentsByKey(tx, components) : [];
  if (definition) for (const { id } of existing) updates.push(updateOf(definition, id, []));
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
  const ticket = Math.min(...(await staleOf(tx, column, components)).map((range) => range.ticket));
  if (ticket < Infinity)
    await recordChanges(
      context,
      heads.flatMap((head) => sampleChanges(head, [], ALL_TIME, ticket)),
    );
  await deleteStale(tx, column, components);
}
