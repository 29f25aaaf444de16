import type { Logger } from "pino";
import { Outage } from "../db/connection/outage.ts";

const OUTAGE_LOG_MS = 10_000;

const outages = new WeakMap<Logger, { loggedAt: number; failures: number }>();

/** An outage fails everything at once, so it gets one line now and then, with the number of failures since the last. */
export function logFailure(log: Logger, error: unknown, message: string, fields: object = {}): void {
  if (!(error instanceof Outage)) {
    log.error({ err: error, ...fields }, message);
    return;
  }
  const { loggedAt = -Infinity, failures = 0 } = outages.get(log) ?? {};
  const now = performance.now();
  const isDue = now - loggedAt >= OUTAGE_LOG_MS;
  outages.set(log, isDue ? { loggedAt: now, failures: 0 } : { loggedAt, failures: failures + 1 });
  if (isDue) log.error({ cause: String(error.cause), failures: failures + 1 }, error.message);
}
