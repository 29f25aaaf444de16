// Replaces the stored rows of many streams by those that were derived.
import type { Edits, Plans } from "../../../core-wasm/batch/plans.ts";
import { sliceSamples } from "../../../core-wasm/samples.ts";
import type { ValueType } from "../../language/value-types.ts";
import { extent, NO_TIME } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { Damage } from "../storage/damage.ts";
import type { HeadTable } from "../storage/head-table.ts";
import type { Outbox } from "../storage/outbox.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import { type Edit, type Rewrite, rangesToRead, rewrite } from "../storage/rewrite.ts";
import { editTails } from "../storage/tails.ts";

/** Null if the edit replaces more than a step, meets damage or leaves the stream's ends unknown. */
async function plainRewrite({ sizes }: Context, reader: StreamReader, edit: Edit): Promise<Rewrite | null> {
  try {
    if (reader.head.count > 0 && (await reader.run(edit.cleared)).to < edit.cleared.to) return null;
    const rewritten = await rewrite(reader, edit, sizes);
    return rewritten.lostEdge ? null : rewritten;
  } catch (error) {
    if (error instanceof Damage) return null;
    throw error;
  }
}

export interface Destination {
  type: ValueType;
  heads: HeadTable;
  plans: Plans;
  outbox: Outbox;
}

/** Most edits stay within their tails, and the core makes those at once. */
export async function storeEdits(context: Context, { type, heads, plans, outbox }: Destination, edits: Edits) {
  const { streams, offsets, cleared } = edits;
  const changed = editTails(context, heads, { ...edits, type });
  const prefetcher = new Prefetcher(context);
  const larger: { at: number; reader: StreamReader; edit: Edit; batch: number }[] = [];
  for (let at = 0; at < streams.length; at++) {
    if (!Number.isNaN(changed[2 * at])) continue;
    const { times, values } = sliceSamples(edits, offsets[at] as number, offsets[at + 1] as number);
    const range = { from: cleared[2 * at] as number, to: cleared[2 * at + 1] as number };
    const edit = { times, values, type, pool: null, cleared: range, removes: false };
    const reader = new StreamReader(context, heads.headAt(streams[at] as number));
    const batches = rangesToRead(reader.head, edit, context.sizes).map((read) => prefetcher.add(reader, read));
    larger.push({ at, reader, edit, batch: Math.max(-1, ...batches) });
  }
  for (const { at, reader, edit, batch } of larger) {
    await prefetcher.ready(batch);
    const rewritten = await plainRewrite(context, reader, edit);
    if (!rewritten) {
      plans.setApart(streams[at] as number);
      continue;
    }
    outbox.add(rewritten);
    const { from, to } = rewritten.changed.length > 0 ? extent(rewritten.changed) : NO_TIME;
    changed[2 * at] = from;
    changed[2 * at + 1] = to;
  }
  plans.noteEdits(streams, changed);
  await outbox.drain();
}
