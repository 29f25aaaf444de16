// A script gets through little in one run. If each run began at its first stale row, early rows that keep changing would
// starve the later ones. So a run goes on where the last one ended, and earlier rows wait until the end is reached.
import { clip, isEmpty } from "../../time/ranges.ts";
import type { Job } from "./jobs.ts";

export function continueSweep(job: Job): void {
  const { sweptTo } = job.before;
  if (sweptTo === undefined) return;
  const ahead = clip(job.stale, { from: sweptTo, to: Infinity });
  const behind = clip(job.stale, { from: -Infinity, to: sweptTo });
  if (!ahead[0] || !behind[0]) return;
  // An empty range stands for moved bounds, which may lie on either side.
  const causes = job.claim.stale.filter((range) => isEmpty(range) || range.from < sweptTo);
  const ticket =
    causes.length > 0 ? causes.reduce((oldest, each) => Math.min(oldest, each.ticket), Infinity) : job.claim.ticket;
  const { component, column } = job.claim.head;
  job.requeued = behind.map(({ from, to }) => ({ component, column, from, to, ticket }));
  job.stale = ahead;
  job.replaced = ahead[0];
}
