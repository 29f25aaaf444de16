// Checks a batch of a column's queued streams for samples that are left out, and stores what it finds.
import { hull, isEmpty, NO_TIME } from "../../../time/ranges.ts";
import type { Context } from "../../model/context.ts";
import { entryAt, type StaleEntry, type StaleRanges, staleRangesOf } from "../../model/queues.ts";
import { Outbox } from "../../storage/outbox.ts";
import { checksOf, doubtfulAmong } from "./check.ts";
import type { Routed } from "./routes.ts";

/** Gives the entries that are left. */
export async function runChecks(context: Context, routed: Routed, entries: StaleRanges, isOver: () => boolean) {
  const doubtful = await doubtfulAmong(context, routed, [...entries.components]);
  const claimed = new Map(doubtful.map(({ component }): [number, StaleEntry[]] => [component.key, []]));
  for (let i = 0; i < entries.components.length; i++)
    claimed.get(entries.components[i] as number)?.push(entryAt(entries, i));
  const streams = doubtful.map((stream) => {
    const ranges = claimed.get(stream.component.key) ?? [];
    const ticket = ranges.reduce((oldest, each) => Math.min(oldest, each.ticket), Infinity);
    return { ...stream, ticket, range: ranges.reduce(hull, NO_TIME) };
  });
  const checks = await checksOf(context, routed, streams);
  const outbox = new Outbox(context);
  const left: StaleEntry[] = [];
  for (const [i, { component, ticket }] of streams.entries()) {
    const check = checks[i];
    if (!check || (i > 0 && isOver())) {
      for (const entry of claimed.get(component.key) ?? []) left.push(entry);
      continue;
    }
    const { rewrites, rest } = await check();
    for (const rewrite of rewrites) outbox.add(rewrite);
    if (!isEmpty(rest)) left.push({ component: component.key, ...rest, ticket });
    await outbox.drain();
  }
  await outbox.close();
  return staleRangesOf(routed.queue, left);
}
