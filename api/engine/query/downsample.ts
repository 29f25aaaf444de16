// Cuts a stream down to a chart's width, a piece at a time, keeping each pixel's first, least, greatest and last sample.

import { inCore, scratch } from "../../../core-wasm/host.ts";
import { emptyPixels, foldPeaks, forEachPeak } from "../../../core-wasm/peaks.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { Refusal } from "../../errors.ts";
import { isText } from "../../language/value-types.ts";
import { gridOrInstants } from "../../time/grid.ts";
import { isEmpty, overlap, type Range } from "../../time/ranges.ts";
import { type Input, samplesOf } from "../evaluate/inputs/input.ts";
import { type Taken, take } from "../model/allowance.ts";
import type { Context } from "../model/context.ts";
import type { SamplePage, Stream } from "../model/nouns.ts";
import { breathe } from "../model/pacing.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { estimateSamples, StreamReader } from "../storage/reader.ts";
import { valueOfCell } from "../storage/typed-chunks.ts";
import { answerEach } from "./batch.ts";
import { emptyPage, headsOf, visiblePart } from "./cells.ts";
import { variableOn } from "./variable.ts";

export interface DownsampleRequest {
  stream: Stream;
  range: Range;
  width: number;
  /** Samples further apart than this have a gap between them. */
  gapMs: number | null;
  taken?: Taken;
}

/** So few that they are still in the processor's cache when they are folded. */
const CHUNKS_AT_ONCE = 16;
const MEAN_SPACINGS_IN_A_GAP = 4;

interface Plan {
  request: DownsampleRequest;
  input: Input;
  /** What the pixels cover. */
  chart: Range;
  parts: (Range & { batch: number })[];
}

function planOf(context: Context, prefetcher: Prefetcher, request: DownsampleRequest, head: Head): Plan {
  const { stream, range } = request;
  const { column, component } = stream;
  if (isText(column.type)) {
    throw new Refusal(
      "BAD_VALUE",
      `\`${column.name}\` is ${column.type}, which has no peaks; read its \`samples\` with a \`cycle\``,
    );
  }
  const reader = new StreamReader(context, head);
  const input = {
    variable: variableOn(context.catalog, column, {}),
    reader,
    grid: gridOrInstants(column.cycle, component.zone),
  };
  const held = overlap(visiblePart(stream, range, head), { from: head.first, to: head.last + 1 });
  const chart = {
    from: Number.isFinite(range.from) ? range.from : held.from,
    to: Number.isFinite(range.to) ? range.to : held.to,
  };
  // In parts, the database reads the next while the core folds this one.
  const count = isEmpty(held) ? 0 : Math.ceil((3 * estimateSamples(head, held)) / context.sizes.step);
  const edge = (i: number) => (i === count ? held.to : held.from + Math.floor(((held.to - held.from) / count) * i));
  const parts = Array.from({ length: count }, (_, i) => {
    const part = { from: edge(i), to: edge(i + 1) };
    return { ...part, batch: prefetcher.add(reader, part) };
  });
  return { request, input, chart, parts };
}

async function pixelsOf(prefetcher: Prefetcher, { request, input, chart, parts }: Plan): Promise<Float64Array> {
  const pixels = emptyPixels(request.width);
  const pool = new TextPool();
  for (const part of parts) {
    await prefetcher.ready(part.batch);
    for (let { from } = part; from < part.to; ) {
      const piece = await input.reader.piece({ from, to: part.to });
      scratch(() => {
        const folded = inCore(pixels);
        for (let i = 0; i < piece.chunks.length; i += CHUNKS_AT_ONCE) {
          const some = { ...piece, chunks: piece.chunks.slice(i, i + CHUNKS_AT_ONCE) };
          scratch(() => foldPeaks(folded, samplesOf(input, some, pool), chart));
        }
        pixels.set(folded);
      });
      from = piece.to;
      await breathe();
    }
  }
  input.reader.release();
  return pixels;
}

function pageOf(pixels: Float64Array, { request, input }: Plan): SamplePage {
  const { column } = request.stream;
  const { first, last, count } = input.reader.head;
  const usual = { INTERVAL: 0, REGULAR: (MEAN_SPACINGS_IN_A_GAP * (last - first)) / count, POINT: Infinity };
  const gapMs = request.gapMs ?? usual[column.kind];
  const page = emptyPage();
  let previous = { pixel: Infinity, time: 0 };
  forEachPeak(pixels, (pixel, time, value) => {
    if (pixel > previous.pixel + 1 && time - input.grid.endOf(previous.time) > gapMs) {
      page.times.push(input.grid.endOf(previous.time));
      page.values.push(null);
    }
    page.times.push(time);
    page.values.push(valueOfCell(value, column.type));
    previous = { pixel, time };
  });
  take(request.taken, page.times.length);
  return page;
}

export async function downsample(context: Context, requests: readonly DownsampleRequest[]) {
  const heads = await headsOf(
    context,
    requests.map(({ stream }) => stream),
  );
  const prefetcher = new Prefetcher(context);
  return answerEach(
    requests,
    (request, i) => planOf(context, prefetcher, request, heads[i] as Head),
    async (plans) => {
      const pages: SamplePage[] = [];
      for (const plan of plans) pages.push(pageOf(await pixelsOf(prefetcher, plan), plan));
      return pages;
    },
  );
}
