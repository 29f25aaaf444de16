// Stores plain numbers in the tails of many streams, with no object for each. It holds the core only while it computes.
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { newIndexes, scratch } from "../../../core-wasm/host.ts";
import { concatenate, filledColumn, sliceSamples } from "../../../core-wasm/samples.ts";
import { NEW_TICKET } from "../../../db/queries/changes.ts";
import type { ChangeSet } from "../invalidate/change-sets.ts";
import { movedBetween, recordSampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { breathe, handledLater } from "../model/pacing.ts";
import { noteUpdates } from "../model/update.ts";
import { type HeadTable, loadHeadTable, saveHeadTable } from "../storage/head-table.ts";
import { canStray, leavesFarSamplesAlone } from "../storage/strays.ts";
import { editTails } from "../storage/tails.ts";
import type { PlainStreams } from "./streams.ts";

/** The database stores one page while the next is edited. */
const STREAMS_PER_PAGE = 4096;
const STREAMS_LOADED_AT_ONCE = 8 * STREAMS_PER_PAGE;

/** The streams from `start` on that `table` holds. */
interface Page {
  streams: PlainStreams;
  start: number;
  table: HeadTable;
}

/** Gives what `editTails` gives, for every stream of the page. One whose marks of stray samples may change is left out. */
function editPage(context: Context, { streams, start, table }: Page): Float64Array {
  const { length, cells } = table;
  const { column, offsets, times } = streams;
  const base = offsets[start] as number;
  const [positions, ownOffsets] = [newIndexes(length), newIndexes(length + 1)];
  const mayStray = canStray(column);
  ownOffsets[0] = 0;
  for (let i = 0; i < length; i++) {
    const end = offsets[start + i + 1] as number;
    const from = times[offsets[start + i] as number] as number;
    positions[i] = !mayStray || leavesFarSamplesAlone(cells, i * HEAD_CELLS, from, times[end - 1] as number) ? i : -1;
    ownOffsets[i + 1] = end - base;
  }
  const samples = sliceSamples(streams, base, offsets[start + length] as number);
  const cleared = filledColumn(2 * length, 0);
  return editTails(context, table, { ...samples, type: column.type, streams: positions, offsets: ownOffsets, cleared });
}

/** Adds to `left` the position of each stream that its tail cannot serve. */
function storePage(context: Context, page: Page, left: number[]): Promise<ChangeSet[]> {
  const { streams, start, table } = page;
  const { length, cells } = table;
  const before = concatenate([cells]);
  const edited = editPage(context, page);
  const [components, froms, tos] = [new Float64Array(length), new Float64Array(length), new Float64Array(length)];
  const [movedFroms, movedTos] = [new Float64Array(length), new Float64Array(length)];
  const ids: string[] = [];
  const extentIn = (heads: Float64Array, at: number) => ({
    first: heads[at + HEAD.first] as number,
    last: heads[at + HEAD.last] as number,
  });
  for (let i = 0, at = 0; i < length; i++, at += HEAD_CELLS) {
    const from = edited[2 * i] as number;
    const to = edited[2 * i + 1] as number;
    if (Number.isNaN(from)) left.push(start + i);
    // Even an unchanged head is saved, so that a rival write of the same streams cannot win just some of them.
    else cells[at + HEAD.isChanged] = 1;
    if (!(from < to)) continue;
    const count = ids.push(streams.ids[start + i] as string) - 1;
    const moved = movedBetween(extentIn(before, at), extentIn(cells, at));
    components[count] = cells[at + HEAD.component] as number;
    froms[count] = edited[2 * count] = from;
    tos[count] = edited[2 * count + 1] = to;
    movedFroms[count] = moved.from;
    movedTos[count] = moved.to;
  }
  noteUpdates(context.updates, streams.column, ids, edited);
  const used = (column: Float64Array) => column.subarray(0, ids.length);
  const saving = saveHeadTable(context, table);
  const recording = recordSampleChanges(context, {
    column: streams.column.id,
    components: used(components),
    froms: used(froms),
    tos: used(tos),
    tickets: new Float64Array(ids.length).fill(NEW_TICKET),
    movedFroms: used(movedFroms),
    movedTos: used(movedTos),
  });
  return Promise.all([recording, saving]).then(([changes]) => changes);
}

/**
 * Gives the positions of the streams that `rewrite` must edit. `stored` gives the changes of the others, once the database
 * has them.
 */
export async function storeInTails(context: Context, streams: PlainStreams) {
  const { column, components } = streams;
  const load = (start: number) =>
    handledLater(loadHeadTable(context, column.id, components.subarray(start, start + STREAMS_PER_PAGE)));
  const left: number[] = [];
  const storing: Promise<ChangeSet[]>[] = [];
  for (let group = 0; group < components.length; group += STREAMS_LOADED_AT_ONCE) {
    // A load that followed a page's statements would have to wait for them.
    const end = Math.min(components.length, group + STREAMS_LOADED_AT_ONCE);
    const pages: { start: number; loading: ReturnType<typeof load> }[] = [];
    for (let start = group; start < end; start += STREAMS_PER_PAGE) pages.push({ start, loading: load(start) });
    for (const { start, loading } of pages) {
      const open = await loading;
      if (start > 0) await breathe();
      storing.push(handledLater(scratch(() => storePage(context, { streams, start, table: open() }, left))));
    }
  }
  return { streams, left, stored: handledLater(Promise.all(storing).then((sets) => sets.flat())) };
}
