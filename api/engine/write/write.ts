import { sliceSamples } from "../../../core-wasm/samples.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { ChangeSet } from "../invalidate/change-sets.ts";
import type { Context } from "../model/context.ts";
import type { Overwritten } from "../model/nouns.ts";
import { loadHeads, reloadHeads } from "../storage/heads.ts";
import { StreamReader } from "../storage/reader.ts";
import { applyEdits, type StreamEdit } from "./apply.ts";
import { stampArrivals } from "./arrivals.ts";
import { checkWrites, type Write } from "./check.ts";
import { findOverwrites } from "./overwrites.ts";
import { storeInTails } from "./plain.ts";
import { asOneEdit, type CheckedSeries } from "./series.ts";
import { type PlainStreams, plainEdit, sortByStream } from "./streams.ts";

/** Of those that came in columns, whose objects the request has no room for. */
const STREAMS_AT_ONCE = 2048;

async function editsOfSeries(
  context: Context,
  ofStreams: readonly [CheckedSeries, ...CheckedSeries[]][],
  overwrites: Map<number, Overwritten>,
): Promise<StreamEdit[]> {
  const heads = await loadHeads(
    context.tx,
    ofStreams.map(([{ key, column }]) => ({ component: key, column: column.id })),
  );
  const streams = ofStreams.map((series, i) => ({ series, reader: new StreamReader(context, heads[i] as Head) }));
  if (ofStreams.some((series) => series.some(({ arrivedAt }) => arrivedAt !== null))) await stampArrivals(streams);
  return streams.map((stream) => {
    const { series, reader } = stream;
    const [first, ...others] = series;
    const edit = asOneEdit([first.edit, ...others.map((other) => other.edit)]);
    const mayOverwrite = series.some(({ moved }) => moved);
    const beforeRewrite = mayOverwrite ? () => findOverwrites(stream, edit, context.sizes, overwrites) : undefined;
    return { column: first.column, componentId: first.ref.component, reader, edit, beforeRewrite };
  });
}

async function editsOfPlain(
  context: Context,
  some: readonly { streams: PlainStreams; at: number }[],
): Promise<StreamEdit[]> {
  const heads = await reloadHeads(
    context.tx,
    some.map(({ streams, at }) => ({ component: streams.components[at] as number, column: streams.column.id })),
  );
  return some.map(({ streams, at }, i) => {
    const { column, ids, offsets } = streams;
    const edit = plainEdit(column, sliceSamples(streams, offsets[at] as number, offsets[at + 1] as number));
    return { column, componentId: ids[at] as string, reader: new StreamReader(context, heads[i] as Head), edit };
  });
}

/**
 * Stores several callers' writes, in order. Gives by their index the refusal of each one that was wrong, of which nothing
 * is stored, and the amounts that each overwrote.
 */
export async function storeWrites(context: Context, writes: readonly Write[]) {
  const { checked, refusals } = await checkWrites(context, writes);
  const { plain, others } = sortByStream(checked);
  const overwrites = new Map<number, Overwritten>();
  const [ofSeries, inTails] = await Promise.all([
    editsOfSeries(context, others, overwrites),
    Promise.all(plain.map((streams) => storeInTails(context, streams))),
  ]);
  const changes: ChangeSet[][] = [];
  let some: { streams: PlainStreams; at: number }[] = [];
  for (const { streams, left } of inTails) {
    for (const at of left) {
      if (some.push({ streams, at }) < STREAMS_AT_ONCE) continue;
      changes.push(await applyEdits(context, await editsOfPlain(context, some)));
      some = [];
    }
  }
  const rest = ofSeries.concat(await editsOfPlain(context, some));
  if (rest.length > 0) changes.push(await applyEdits(context, rest));
  for (const { stored } of inTails) changes.push(await stored);
  return { refusals, overwrites, changes: changes.flat() };
}
