import { scratch } from "../../../core-wasm/host.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { ComponentRow } from "../../../db/queries/components.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { Refusal } from "../../errors.ts";
import type { Column } from "../../language/definitions.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { recordChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { shown } from "../model/names.ts";
import { ruleOf } from "../model/value-rules.ts";
import { loadHeads } from "../storage/heads.ts";
import { Outbox } from "../storage/outbox.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import type { Rewrite } from "../storage/rewrite.ts";
import { type Cell, encodeCells, forEachCell } from "../storage/typed-chunks.ts";
import { updateLinkRows } from "./link-rows.ts";

type NewTargets = ReadonlyMap<string, string>;

/** Null if the chunk names none of the targets. */
function retargeted(chunk: Chunk, link: Column, targets: NewTargets): Chunk | null {
  const times: number[] = [];
  const names: (string | null)[] = [];
  forEachCell(chunk, ALL_TIME, (time, cell) => {
    times.push(time);
    names.push(cell === null ? null : String(cell));
  });
  if (!names.some((name) => name !== null && targets.has(name))) return null;
  const { read, wanted } = ruleOf(link);
  const cells = names.map((name): Cell => {
    if (name === null) return null;
    const target = targets.get(name) ?? name;
    const cell = read(target);
    if (cell !== undefined) return cell;
    const problem = `the link \`${link.template.name}.${link.name}\` cannot point at ${shown(target)}`;
    throw new Refusal("BAD_VALUE", `${problem}; give the copy an id that is ${wanted}`);
  });
  return scratch(() => encodeCells(new Float64Array(times), cells, link.type));
}

async function retarget(context: Context, link: Column, heads: readonly Head[], targets: NewTargets): Promise<void> {
  const prefetcher = new Prefetcher(context);
  const reads = heads.map((head) => {
    const reader = new StreamReader(context, head);
    return { reader, batch: prefetcher.add(reader, ALL_TIME) };
  });
  const outbox = new Outbox(context);
  for (const { reader, batch } of reads) {
    await prefetcher.ready(batch);
    const old = reader.head;
    const result: Rewrite = { old, head: { ...old }, removed: [], added: [], changed: [], lostEdge: false };
    for await (const chunk of reader.chunksIn(ALL_TIME)) {
      const fresh = retargeted(chunk, link, targets);
      if (!fresh) continue;
      if (chunk.first === old.tailFrom) {
        result.head.tail = fresh.data;
      } else {
        result.removed.push(chunk);
        result.added.push(fresh);
      }
    }
    reader.release();
    outbox.add(result);
    await outbox.drain();
  }
  await outbox.close();
}

/** Points a link of newly copied components at the new targets, and builds its link rows. */
export async function relink(context: Context, link: Column, copies: readonly ComponentRow[], targets: NewTargets) {
  const streams = copies.map(({ key }) => ({ component: key, column: link.id }));
  const heldHeads = async () => (await loadHeads(context.tx, streams)).filter(({ count }) => count > 0);
  if (targets.size > 0) await retarget(context, link, await heldHeads(), targets);
  const edited = (await heldHeads()).map((head) => ({ head, range: ALL_TIME }));
  await recordChanges(context, await updateLinkRows(context, edited));
}
