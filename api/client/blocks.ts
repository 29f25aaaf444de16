// Cuts an export into stretches of time for which every column has been read.

import { EXPORT_BATCH_SAMPLES, EXPORT_BATCH_STREAMS, EXPORT_BATCH_TEXT } from "../limits.ts";
import { firstWhere } from "../time/ranges.ts";
import type { PageReader, Source } from "./pages.ts";
import type { Selected } from "./selection.ts";

export interface Block {
  /** Of its rows, in a long layout. */
  component: string;
  columns: Pick<Source, "times" | "values">[];
}

/** Asking for fewer samples than this costs more than holding them. */
const SMALLEST_PAGE = 100;

const shareOf = (sources: Source[]) => Math.max(SMALLEST_PAGE, Math.floor(EXPORT_BATCH_SAMPLES / sources.length));

/** Or for fewer characters than this. */
const SMALLEST_TEXT = 16_000;

/** The size of a source's page, cut to its share of the text. */
function fitted(size: number, { usualValue }: Source, sources: Source[]): number {
  const text = Math.max(SMALLEST_TEXT, EXPORT_BATCH_TEXT / sources.length);
  return Math.min(size, Math.ceil(text / usualValue.characters));
}

const isUnfinished = ({ next }: Source) => next < Infinity;

function takeBlock({ id, sources }: Selected): Block {
  const horizon = sources.reduce((least, { next }) => Math.min(least, next), Infinity);
  const columns = sources.map((source) => {
    const { times, values } = source;
    const count = firstWhere(times, (time) => time >= horizon);
    source.times = times.splice(count);
    source.values = values.splice(count);
    return { times, values };
  });
  return { component: id, columns };
}

async function* remainingBlocks(read: PageReader, table: Selected): AsyncGenerator<Block[]> {
  const sizeOf = (source: Source) => fitted(shareOf(table.sources), source, table.sources);
  while (table.sources.some(isUnfinished)) {
    // A sparse stream runs ahead of the others, and waits for them.
    const short = table.sources.filter((source) => isUnfinished(source) && source.times.length < sizeOf(source));
    await read(short, sizeOf);
    yield [takeBlock(table)];
  }
}

export const wideBlocks = (read: PageReader, components: Selected[]): AsyncGenerator<Block[]> =>
  remainingBlocks(read, { id: "", sources: components.flatMap(({ sources }) => sources) });

const firstPageSize = ({ count }: Source) => Math.max(SMALLEST_PAGE, count);

/** Runs of components that fit in one request. One that does not fit is alone. */
function* groupsOf(components: Selected[]): Generator<{ group: Selected[]; samples: number }> {
  let group: Selected[] = [];
  let samples = 0;
  for (const component of components) {
    const size = component.sources.reduce((sum, source) => sum + firstPageSize(source), 0);
    const streams = (group.length + 1) * component.sources.length;
    if (group.length > 0 && (samples + size > EXPORT_BATCH_SAMPLES || streams > EXPORT_BATCH_STREAMS)) {
      yield { group, samples };
      group = [];
      samples = 0;
    }
    group.push(component);
    samples += size;
  }
  yield { group, samples };
}

export async function* longBlocks(read: PageReader, components: Selected[]): AsyncGenerator<Block[]> {
  for (const { group, samples } of groupsOf(components)) {
    const sources = group.flatMap((component) => component.sources);
    if (samples <= EXPORT_BATCH_SAMPLES)
      await read(sources, (source) => fitted(firstPageSize(source), source, sources));
    const blocks: Block[] = [];
    for (const component of group) {
      blocks.push(takeBlock(component));
      if (!component.sources.some(isUnfinished)) continue;
      yield blocks.splice(0);
      yield* remainingBlocks(read, component);
    }
    yield blocks;
  }
}
