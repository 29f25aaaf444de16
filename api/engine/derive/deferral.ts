// When a stream's work must wait: for its schedule, or because its runs keep failing or are slow.
import { gridOf } from "../../time/grid.ts";
import type { Job } from "../batch/jobs.ts";
import type { DerivationState } from "../model/nouns.ts";
import type { Progress } from "../model/progress.ts";

export const SLOW_RUN_MS = 30_000;
const STRIKES_TO_THROTTLE = 3;
const FIRST_PAUSE_MS = 5_000;
const LONGEST_PAUSE_MS = 3_600_000;

/** A new definition starts with a clean record. */
export function strikesOf({ before: { strikes }, page }: Job): number {
  return strikes?.fingerprint === page.column.derivation.fingerprint ? strikes.count : 0;
}

/** Counts a run that failed or was slow against the stream. */
export function struck(job: Job, now: number): Pick<Progress, "strikes" | "heldUntil"> {
  const strikes = { count: strikesOf(job) + 1, fingerprint: job.page.column.derivation.fingerprint };
  if (strikes.count < STRIKES_TO_THROTTLE) return { strikes };
  return {
    strikes,
    heldUntil: now + Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (strikes.count - STRIKES_TO_THROTTLE)),
  };
}

/** Null if the job may run now. */
export function heldUntil(job: Job, now: number): number | null {
  const { before, page, stale } = job;
  const { schedule } = page.column.derivation;
  const isThrottled = strikesOf(job) >= STRIKES_TO_THROTTLE;
  if (!isThrottled && (!schedule || stale.length === 0)) return null;
  const boundary = schedule && !isThrottled ? gridOf(schedule, page.zone).endOf(now) : Infinity;
  const until = Math.min(before.heldUntil ?? Infinity, boundary);
  return until > now && until < Infinity ? until : null;
}

/** The state of a stream that has nothing queued. */
export function restingState({ strikes, heldUntil, error, waiting, behindFailure }: Progress): DerivationState {
  if (strikes && strikes.count >= STRIKES_TO_THROTTLE) return "THROTTLED";
  if (heldUntil !== undefined) return "PENDING";
  if (error !== undefined) return "FAILED";
  return waiting || behindFailure ? "WAITING" : "UP_TO_DATE";
}
