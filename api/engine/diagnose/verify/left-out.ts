// Checks a column's streams for samples that are left out, from their very start. What the check would change differs.
import { oldestChangeTicket } from "../../../../db/queries/changes.ts";
import { areStale } from "../../../../db/queries/stale.ts";
import { isEmpty, normalize } from "../../../time/ranges.ts";
import { checksOf, doubtfulAmong } from "../../invalidate/left-out/check.ts";
import { routedIn } from "../../invalidate/left-out/routes.ts";
import type { Context } from "../../model/context.ts";
import { type Finding, nothingVerified, type Step, streamName } from "./findings.ts";

export interface Recheck {
  component: number;
  /** The time of the next sample to check. */
  from: number;
}

const DIFFERENT = "The samples noted as left out are not those that its links leave out.";
const SKIPPED = "Which of its samples are left out is still being worked out.";

export async function recheckStep(context: Context, column: number, tasks: readonly Recheck[]): Promise<Step<Recheck>> {
  const { tx } = context;
  const step: Step<Recheck> = { verified: nothingVerified(), rest: [] };
  const routed = routedIn(context.catalog).find((each) => each.column.id === column);
  if (!routed) return step;
  const starts = new Map(tasks.map(({ component, from }) => [component, from]));
  const streams = (await doubtfulAmong(context, routed, [...starts.keys()])).map((stream) => ({
    ...stream,
    range: { from: starts.get(stream.component.key) as number, to: Infinity },
  }));
  for (const [i, check] of (await checksOf(context, routed, streams)).entries()) {
    const { component } = streams[i] as (typeof streams)[number];
    const { rewrites, rest } = await check();
    if (!isEmpty(rest)) step.rest.push({ component: component.key, from: rest.from });
    if (rewrites.length === 0) continue;
    const [isQueued] = await areStale(tx, [{ component: component.key, column: routed.queue }]);
    const stream = streamName(routed.column, component);
    const differing = normalize(rewrites.flatMap(({ changed }) => changed));
    const findings: Finding[] =
      isQueued || (await oldestChangeTicket(tx)) < Infinity
        ? [{ kind: "SKIPPED", stream, range: null, message: SKIPPED }]
        : differing.map((range) => ({ kind: "DIFFERENT", stream, range, message: DIFFERENT }));
    step.verified.findings.push(...findings);
  }
  return step;
}
