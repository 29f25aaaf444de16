// What derivers do is noted once for each batch and transaction. The backlog is read from the database when it is asked for.
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Database } from "../../../db/connection/database.ts";
import { READING } from "../../../db/connection/openings.ts";
import { countByState, queueSizes } from "../../../db/queries/backlog.ts";
import { currentTickets } from "../../../db/queries/timers.ts";
import { trackLag } from "./lag.ts";

export const SECONDS_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

const STATES = ["PENDING", "WAITING", "FAILED", "THROTTLED"];

/** Each `began` is from `performance.now`. */
export interface Metrics {
  noteBatch(template: string, column: string, streams: number, seconds: number): void;
  noteTransaction(tickets: { oldestTicket: number; newestTicket: number }, began: number): void;
  noteFailedTransaction(): void;
  failuresInARow(): number;
  /** Brings the gauges up to date. */
  collect(): Promise<Registry>;
}

export const secondsSince = (began: number): number => (performance.now() - began) / 1000;

export function createMetrics(database: Database): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `headrace_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const timed = (...naming: Parameters<typeof named>) =>
    new Histogram({ ...named(...naming), buckets: SECONDS_BUCKETS });
  const changes = new Gauge(named("backlog_changes", "Changes that are not yet expanded into stale ranges"));
  const stale = new Gauge(named("backlog_stale_ranges", "Ranges of rows that are queued to be derived"));
  const lag = new Gauge(named("lag_seconds", "How long this server has known of the oldest queued work"));
  const states = new Gauge(named("streams", "Derived streams that their last run left in a state", "state"));
  const batches = timed("run_seconds", "Batches, each of which derives many streams of a column", "template", "column");
  const derived = new Counter(named("run_streams_total", "Streams that batches dealt with", "template", "column"));
  const transactions = timed("turn_seconds", "The derivers' transactions");
  const failures = new Counter(named("turn_failures_total", "Those that failed, to be tried again"));
  const lagMs = trackLag();
  let failedInARow = 0;

  return {
    noteBatch(template, column, streams, seconds) {
      batches.observe({ template, column }, seconds);
      derived.inc({ template, column }, streams);
    },
    noteTransaction({ oldestTicket, newestTicket }, began) {
      failedInARow = 0;
      transactions.observe(secondsSince(began));
      lagMs(oldestTicket, newestTicket, began);
    },
    noteFailedTransaction() {
      failedInARow++;
      failures.inc();
    },
    failuresInARow: () => failedInARow,
    async collect() {
      const [sizes, counts, { newest }] = await database.transaction(READING, (tx) =>
        Promise.all([queueSizes(tx), countByState(tx), currentTickets(tx)]),
      );
      changes.set(sizes.changes);
      stale.set(sizes.stale);
      lag.set(lagMs(sizes.oldestTicket ?? Infinity, newest, performance.now()) / 1000);
      for (const state of STATES) states.set({ state }, counts.find((each) => each.state === state)?.count ?? 0);
      return registry;
    },
  };
}
