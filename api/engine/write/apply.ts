import type { StreamKey } from "../../../db/queries/statements.ts";
import type { Column } from "../../language/definitions.ts";
import { extent } from "../../time/ranges.ts";
import type { ChangeSet } from "../invalidate/change-sets.ts";
import { movedBetween, recordChanges, sampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { updateOf } from "../model/update.ts";
import { Outbox } from "../storage/outbox.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import type { StreamReader } from "../storage/reader.ts";
import { type Edit, type Rewrite, rangesToRead, rewrite } from "../storage/rewrite.ts";
import { canStray, markStrays, mayMoveFarSamples } from "../storage/strays.ts";
import { updateLinkRows } from "./link-rows.ts";

export interface StreamEdit {
  column: Column;
  componentId: string;
  reader: StreamReader;
  edit: Edit;
  /** Runs once the chunks that the edit touches have been fetched, and before they change. */
  beforeRewrite?: () => Promise<void>;
}

/** Stores edits of distinct written streams, with their link rows and their changes. */
export async function applyEdits(context: Context, edits: readonly StreamEdit[]): Promise<ChangeSet[]> {
  const prefetcher = new Prefetcher(context);
  const batches = edits.map(({ reader, edit }) =>
    rangesToRead(reader.head, edit, context.sizes).map((range) => prefetcher.add(reader, range)),
  );
  const outbox = new Outbox(context);
  const done: (Pick<Rewrite, "old" | "head" | "changed" | "lostEdge"> & { column: Column })[] = [];
  const mayStray: StreamKey[] = [];
  for (const [i, { column, componentId, reader, edit, beforeRewrite }] of edits.entries()) {
    await prefetcher.ready(batches[i]?.[0] ?? -1);
    if (beforeRewrite) await beforeRewrite();
    const result = await rewrite(reader, edit, context.sizes);
    // Even an unchanged head is saved, so that a rival write of the same streams cannot win just some of them.
    outbox.add(result);
    if (result.changed.length === 0) continue;
    if (canStray(column) && mayMoveFarSamples(result, edit)) mayStray.push(result.head);
    context.updates.push(updateOf(column, componentId, result.changed));
    done.push({ column, old: reader.head, head: result.head, changed: result.changed, lostEdge: result.lostEdge });
    await outbox.drain();
  }
  const links = done
    .filter(({ column }) => column.references)
    .map(({ head, changed }) => ({ head, range: extent(changed) }));
  const closing = outbox.close();
  // Otherwise the changes travel with the heads, which saves a round trip.
  if (links.length > 0 || done.some(({ lostEdge }) => lostEdge)) await closing;
  const changes = done.flatMap(({ old, head, changed }) => sampleChanges(head, changed, movedBetween(old, head)));
  const linkChanges = links.length > 0 ? await updateLinkRows(context, links) : [];
  const [, recorded] = await Promise.all([closing, recordChanges(context, changes.concat(linkChanges))]);
  if (mayStray.length > 0) await markStrays(context, mayStray);
  return recorded;
}
