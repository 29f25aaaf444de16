// Jobs whose script was left running. Such a job is later finished from its snapshot, as if it had been stored when it
// began, and what has become stale since stays in the queue. So inputs that keep changing never waste a script's run.
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { exclusively } from "../../../core-wasm/host.ts";
import type { StaleRange } from "../../../db/queries/stale.ts";
import { setTimers } from "../../../db/queries/timers.ts";
import { MAX_SCRIPT_OUTPUT_BYTES } from "../../limits.ts";
import type { Range } from "../../time/ranges.ts";
import type { Job } from "../batch/jobs.ts";
import { type Call, pageOf, type Snapshot, type StillRunning } from "../evaluate/scripts/interruption.ts";
import { nextTimer } from "../evaluate/timers.ts";
import type { Context } from "../model/context.ts";
import { StreamReader } from "../storage/reader.ts";
import { KEPT_MS } from "./script-calls.ts";

interface Paused {
  call: Call;
  snapshot: Snapshot;
  /** Differs once the stream has been derived by another server, or its definition, zone or loop of links has changed. */
  mark: string;
  queued: StaleRange[];
  range: Range;
  plan: Pick<Job, "now" | "bounds" | "stale" | "replaced" | "checkpoints" | "requeued">;
}

export interface PausedJobs {
  pause(context: Context, job: Job, left: StillRunning): Promise<void>;
  /** The call that the job's stream was left with, if any. */
  callOf(job: Job): Call | undefined;
  /** Turns a job into the one that its stream was left with, if any. */
  resume(context: Context, job: Job): void;
  forget(job: Job): void;
  /** Ends a transaction. One that rolls back may have shown the jobs that it paused rows that were never stored. */
  endTransaction(isCommitted: boolean): void;
  clear(): void;
}

const streamOf = ({ claim: { head } }: Job) => `${head.column} ${head.component}`;

const markOf = ({ claim: { head, cyclic }, page }: Job) =>
  [head.version, head.progress, page.column.derivation.fingerprint, page.zone, cyclic].join(" ");

/** The stale ranges that have joined the queue. Null if any has left it. */
function queuedSince(before: readonly StaleRange[], now: readonly StaleRange[]): StaleRange[] | null {
  const tagOf = ({ from, to, ticket }: StaleRange) => `${from} ${to} ${ticket}`;
  const unmatched = new Map<string, number>();
  for (const tag of before.map(tagOf)) unmatched.set(tag, (unmatched.get(tag) ?? 0) + 1);
  const joined = now.filter((range) => {
    const count = unmatched.get(tagOf(range)) ?? 0;
    unmatched.set(tagOf(range), count - 1);
    return count <= 0;
  });
  return now.length - joined.length === before.length ? joined : null;
}

export function createPausedJobs(): PausedJobs {
  const jobs = new LRUCache<string, Paused>({
    maxSize: 16 * MAX_SCRIPT_OUTPUT_BYTES,
    sizeCalculation: ({ snapshot, queued }) => 8 * snapshot.cells + snapshot.pool.heapBytes + 100 * (1 + queued.length),
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  const uncommitted = new Set<string>();

  function pausedOf(job: Job): Paused | undefined {
    const paused = jobs.get(streamOf(job));
    return paused?.mark === markOf(job) ? paused : undefined;
  }

  return {
    async pause({ tx }, job, { call, snapshot }) {
      if (!call || !snapshot || job.snapshot) return;
      const { now, bounds, stale, replaced, checkpoints, requeued, claim, page } = job;
      const plan = { now, bounds, stale, replaced, checkpoints, requeued };
      jobs.set(streamOf(job), { call, snapshot, mark: markOf(job), queued: claim.stale, range: page.range, plan });
      uncommitted.add(streamOf(job));
      if (!bounds.clocked) return;
      // The rows that the clock adds meanwhile must join the queue too.
      const due = await exclusively(() => nextTimer(page, bounds, now));
      await setTimers(tx, page.column.id, [{ component: claim.component.key, due, held: false }]);
    },
    callOf: (job) => pausedOf(job)?.call,
    resume(context, job) {
      const paused = pausedOf(job);
      const joined = paused && queuedSince(paused.queued, job.claim.stale);
      if (!paused || !joined) return;
      const { plan, snapshot, queued, range } = paused;
      // The stored rows that were read ahead are those of the job's own range.
      if (!isDeepStrictEqual(job.replaced, plan.replaced))
        Object.assign(job, { output: new StreamReader(context, job.claim.head), outputBatch: -1 });
      Object.assign(job, plan, {
        snapshot,
        page: { ...pageOf(snapshot, job.page), range },
        requeued: plan.requeued.concat(joined),
      });
      job.claim = { ...job.claim, stale: queued };
    },
    forget: (job) => void jobs.delete(streamOf(job)),
    endTransaction(isCommitted) {
      if (!isCommitted) for (const stream of uncommitted) jobs.delete(stream);
      uncommitted.clear();
    },
    clear: () => jobs.clear(),
  };
}
