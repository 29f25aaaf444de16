// Gives each value that came without a time a millisecond of its own, so that a burst of them is stored whole.
import { groupBy } from "../groups.ts";
import { FEWEST_CHUNKS, type StreamReader } from "../storage/reader.ts";
import { forEachCell } from "../storage/typed-chunks.ts";
import type { CheckedSeries } from "./series.ts";

/** A value goes after any sample that lies less than this far ahead, since that one may have arrived before it. */
const BURST_GAP_MS = 1_000;

export interface WrittenStream {
  reader: StreamReader;
  /** All that one commit writes to it, in order. */
  series: readonly CheckedSeries[];
}

/** What a stream has left to give. */
interface FreeTimes {
  reader: StreamReader;
  from: number;
  /** The times that other samples of the commit came with. */
  taken: ReadonlySet<number>;
}

/** One write's values for one stream. */
interface Queue {
  free: FreeTimes;
  /** Gives the column of times and the index of each value that has no time yet. */
  places: Iterator<[Float64Array, number], undefined>;
  arrivedAt: number;
  write: number;
}

function* placesIn(series: readonly CheckedSeries[]): Queue["places"] {
  for (const { edit } of series) {
    for (let i = 0; i < edit.times.length; i++) if (Number.isNaN(edit.times[i])) yield [edit.times, i];
  }
}

function queuesOf({ reader, series }: WrittenStream): Queue[] {
  const waiting = series.filter(({ arrivedAt }) => arrivedAt !== null);
  if (waiting.length === 0) return [];
  const from = waiting.reduce((first, { arrivedAt }) => Math.min(first, arrivedAt as number), Infinity);
  const taken = new Set<number>();
  for (const { edit } of series) for (const time of edit.times) if (time >= from) taken.add(time);
  const free = { reader, from, taken };
  return [...groupBy(waiting, ({ write }) => write)].map(([write, own]) => ({
    free,
    write,
    places: placesIn(own),
    arrivedAt: own[0].arrivedAt as number,
  }));
}

async function pastStoredBurst(reader: StreamReader, from: number): Promise<number> {
  let free = from;
  const later = { from, to: Infinity };
  for await (const chunk of reader.chunksIn(later, FEWEST_CHUNKS)) {
    if (chunk.first >= free + BURST_GAP_MS) break;
    forEachCell(chunk, later, (time) => {
      if (time < free + BURST_GAP_MS) free = time + 1;
    });
  }
  return free;
}

/** The first time from `arrivedAt` that is free in all the streams. */
async function freeInAll(streams: readonly FreeTimes[], arrivedAt: number): Promise<number> {
  let time = streams.reduce((latest, { from }) => Math.max(latest, from), arrivedAt);
  for (let tried = NaN; tried !== time; ) {
    tried = time;
    for (const { reader, taken } of streams) {
      if (time <= reader.head.last) time = await pastStoredBurst(reader, time);
      while (taken.has(time)) time++;
    }
  }
  return time;
}

/** A message's first values for the streams of one component share a time, so that they meet in a formula; so do its second. */
async function stampMessage(queues: readonly Queue[]): Promise<void> {
  for (let left = queues; ; ) {
    const round = left.flatMap((queue) => {
      const place = queue.places.next().value;
      return place ? [{ queue, place }] : [];
    });
    left = round.map(({ queue }) => queue);
    if (!left[0]) return;
    const time = await freeInAll(
      left.map(({ free }) => free),
      left[0].arrivedAt,
    );
    for (const { queue, place } of round) {
      place[0][place[1]] = time;
      queue.free.from = time + 1;
    }
  }
}

/** Replaces each time that is NaN. The stored samples decide what is free, so this holds among several servers too. */
export async function stampArrivals(streams: readonly WrittenStream[]): Promise<void> {
  const queues = streams.flatMap(queuesOf).sort((a, b) => a.write - b.write);
  for (const message of groupBy(queues, ({ write, free }) => `${write} ${free.reader.head.component}`).values()) {
    await stampMessage(message);
  }
}
