// Checks a batch of a column's queued streams for samples that are left out, and stores what it finds.
import { claimStale, deleteStale, insertStale, type StaleRange } from "../../../../db/queries/stale.ts";
import { groupBy } from "../../../groups.ts";
import { hull, isEmpty, NO_TIME } from "../../../time/ranges.ts";
import type { Context } from "../../model/context.ts";
import { Outbox } from "../../storage/outbox.ts";
import { checksOf, doubtfulAmong } from "./check.ts";
import type { Routed } from "./routes.ts";

const STREAMS_PER_RUN = 512;

export async function runChecks(context: Context, routed: Routed, end: "oldest" | "newest", isOver: () => boolean) {
  const { tx } = context;
  const claimed = groupBy(await claimStale(tx, routed.queue, end, STREAMS_PER_RUN), ({ component }) => component);
  const streams = (await doubtfulAmong(context, routed, [...claimed.keys()])).map((stream) => {
    const ranges = claimed.get(stream.component.key) ?? [];
    const ticket = ranges.reduce((oldest, each) => Math.min(oldest, each.ticket), Infinity);
    return { ...stream, ticket, range: ranges.reduce(hull, NO_TIME) };
  });
  const checks = await checksOf(context, routed, streams);
  const outbox = new Outbox(context);
  const left: StaleRange[] = [];
  for (const [i, { component, ticket }] of streams.entries()) {
    const check = checks[i];
    if (!check || (i > 0 && isOver())) {
      claimed.delete(component.key);
      continue;
    }
    const { rewrites, rest } = await check();
    for (const rewrite of rewrites) outbox.add(rewrite);
    if (!isEmpty(rest)) left.push({ component: component.key, column: routed.queue, ...rest, ticket });
    await outbox.drain();
  }
  await Promise.all([outbox.close(), deleteStale(tx, routed.queue, [...claimed.keys()])]);
  await insertStale(tx, left);
}
