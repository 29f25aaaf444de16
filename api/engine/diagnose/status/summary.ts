import { ALL_TIME, finiteOrNull } from "../../../time/ranges.ts";
import type { Context } from "../../model/context.ts";
import { keyOf } from "../../model/names.ts";
import type { Stream } from "../../model/nouns.ts";
import { readSamples } from "../../query/read.ts";
import { loadHeads } from "../../storage/heads.ts";
import type { StreamSummary } from "./api.ts";

/** A derived point stores all its rows but shows only the last, and none if that is a gap. */
async function shownByPoints(context: Context, streams: readonly Stream[]): Promise<Map<Stream, number[]>> {
  const points = streams.filter(({ column }) => column.kind === "POINT" && column.derivation);
  const pages = await readSamples(
    context,
    points.map((stream) => ({ stream, range: ALL_TIME, first: 1 })),
  );
  return new Map(pages.flatMap((page, i) => (page instanceof Error ? [] : [[points[i] as Stream, page.times]])));
}

export async function summaries(context: Context, streams: readonly Stream[]): Promise<StreamSummary[]> {
  const heads = await loadHeads(context.tx, streams.map(keyOf));
  const points = await shownByPoints(context, streams);
  return heads.map(({ count, first, last, modifiedAt }, i) => {
    const shown = points.get(streams[i] as Stream);
    const samples = shown
      ? { count: shown.length, head: shown[0] ?? null, tail: shown[0] ?? null }
      : { count, head: finiteOrNull(first), tail: finiteOrNull(last) };
    return { ...samples, modifiedAt: finiteOrNull(modifiedAt) };
  });
}
