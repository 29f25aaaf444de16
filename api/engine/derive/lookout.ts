// Nothing tells a server of the work that others queue, so while there are others it keeps looking.
import type { Database } from "../../../db/connection/database.ts";
import { READING } from "../../../db/connection/openings.ts";
import { glanceAtQueue } from "../../../db/queries/queue.ts";

const LOOK_MS = 40;

/**
 * Calls `onNews` when stale ranges are queued and a ticket has been taken since its last call. Small work is done in the
 * transaction that finds it, and never shows here. Gives the function that stops it.
 */
export function startLookout(database: Database, onNews: () => void): () => Promise<void> {
  const { peers } = database;
  let known = 0;
  let looking: Promise<void> | null = null;
  async function look(): Promise<void> {
    // The derivers report an outage.
    const seen = await database.transaction(READING, glanceAtQueue).catch(() => null);
    looking = null;
    if (!seen?.hasStale || seen.newestTicket === known) return;
    known = seen.newestTicket;
    onNews();
  }
  const lookIfShared = () => {
    if (peers?.count()) looking ??= look();
  };
  const timer = peers ? setInterval(lookIfShared, LOOK_MS).unref() : undefined;
  return async () => {
    clearInterval(timer);
    await looking;
  };
}
