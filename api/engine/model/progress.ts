import type { Head } from "../../../db/queries/heads.ts";
import { MAX_TIME } from "../../limits.ts";
import type { Range } from "../../time/ranges.ts";
import type { Cause } from "./faults.ts";

/**
 * How far a stream has reached: a sample's time, or half a millisecond before the end of an interval or a link.
 * So it rounds down to the last millisecond reached, and up to `calculatedUpTo`.
 */
export type Reach = number;

export const NO_REACH = -Infinity;

/** What a derived stream's last run found. Stored in its head as JSON, so what is absent is left out. */
export interface Progress {
  /** The times of the rows that exist. */
  rows?: Range;
  reach?: Reach;
  /** Between these its reach is the clock, so its dependents know its reach without a run at every tick. */
  clocked?: Range;
  waiting?: true;
  /** Set while a precedent has failed, at any depth. On a cycle of links, it has the components in between. */
  behindFailure?: number[];
  /** For a series script, the bounds of each variable. */
  views?: Pick<Progress, "rows" | "reach">[];
  /** Its links lead back to it, if only at different times: a digest of them. */
  cyclic?: string;
  error?: string;
  /** Stale ranges that a failed run left, or that are held back. The next run takes them up. */
  retry?: Range[];
  /** How many changes those ranges stand for. */
  changes?: number;
  /** Until when its schedule or throttling holds its work back. It stays while that work is being paged. */
  heldUntil?: number;
  /** Where a script's last run ended, if it left later rows stale. */
  sweptTo?: number;
  /** Its script failed on inputs that had changed again by then. It shows as failed while the newer ones are tried. */
  keepsFailing?: true;
  /** How many runs in a row have failed or been slow, and under which definition. */
  strikes?: { count: number; fingerprint: string };
  lastRun?: { at: number; durationMs: number; rows: number };
  /** The causes whose hidden streams have a head. */
  faults?: Cause[];
}

/** Stands for an infinity, which JSON lacks. */
export const FAR = 2 * MAX_TIME;

export const storable = ({ from, to }: Range): Range => ({ from: Math.max(from, -FAR), to: Math.min(to, FAR) });

export const progressOf = (head: Head): Progress => (head.progress === null ? {} : JSON.parse(head.progress));

export function reachAt({ reach, clocked }: Progress, now: number): Reach {
  return clocked ? Math.min(Math.max(now, clocked.from), clocked.to) : (reach ?? NO_REACH);
}
