import type postgres from "postgres";
import { outageOf } from "./outage.ts";

const CHECK_INTERVAL_MS = 5_000;

/** Bytes of log since the last checkpoint that are worth a pause. An idle database is left alone. */
const UPKEEP_LOG_BYTES = 4 * 1024 * 1024;

/**
 * PGlite has neither autovacuum nor a checkpointer, so dead rows and the log would grow for ever. Gives the function
 * that stops it.
 */
export function startUpkeep(client: postgres.Sql): () => Promise<void> {
  let running: Promise<void> | null = null;
  async function tidy(): Promise<void> {
    const [log] = await client`SELECT (pg_current_wal_lsn() - redo_lsn)::int8 AS bytes FROM pg_control_checkpoint()`;
    if (log?.bytes < UPKEEP_LOG_BYTES) return;
    await client`VACUUM`;
    await client`CHECKPOINT`;
  }
  const timer = setInterval(() => {
    running ??= tidy()
      .catch((error) => {
        // Whoever needs the database reports an outage.
        if (!outageOf(error)) process.emitWarning(`Upkeep of the embedded database failed: ${error}`);
      })
      .finally(() => {
        running = null;
      });
  }, CHECK_INTERVAL_MS).unref();
  return async () => {
    clearInterval(timer);
    await running;
  };
}
