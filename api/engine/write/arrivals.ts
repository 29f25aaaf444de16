// Gives each value that came without a time a millisecond of its own, so that a burst of them is stored whole.
import { groupBy } from "../../groups.ts";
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
  taken: Set<number>;
}

/** A series in which some times are still NaN. */
interface Waiting {
  free: FreeTimes;
  write: number;
  arrivedAt: number;
  times: Float64Array;
}

function waitingIn({ reader, series }: WrittenStream): Waiting[] {
  const free = { reader, from: Infinity, taken: new Set<number>() };
  const waiting: Waiting[] = [];
  for (const { write, arrivedAt, edit } of series) {
    if (arrivedAt === null) continue;
    waiting.push({ free, write, arrivedAt, times: edit.times });
    free.from = Math.min(free.from, arrivedAt);
  }
  if (waiting.length === 0) return waiting;
  for (const { edit } of series) for (const time of edit.times) if (time >= free.from) free.taken.add(time);
  return waiting;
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

/** Gives the column of times and the index of each value that has no time yet. */
function* placesIn(waiting: readonly Waiting[]): Generator<[Float64Array, number], undefined> {
  for (const { times } of waiting) for (let i = 0; i < times.length; i++) if (Number.isNaN(times[i])) yield [times, i];
}

/** The first values of each of a component's streams share a time, so that they meet in a formula. So do the second. */
async function stampTogether(waiting: readonly Waiting[], arrivedAt: number): Promise<void> {
  let streams = [...groupBy(waiting, ({ free }) => free)].map(([free, own]) => ({ free, places: placesIn(own) }));
  for (;;) {
    const round = streams.flatMap((stream) => {
      const place = stream.places.next().value;
      return place ? [{ stream, place }] : [];
    });
    if (round.length === 0) return;
    streams = round.map(({ stream }) => stream);
    const time = await freeInAll(
      streams.map(({ free }) => free),
      arrivedAt,
    );
    for (const { stream, place } of round) {
      place[0][place[1]] = time;
      stream.free.from = time + 1;
    }
  }
}

/** Most messages have one value, later than all of its stream. Gives false for any other. */
function stampAlone({ free, arrivedAt, times }: Waiting): boolean {
  const time = Math.max(free.from, arrivedAt);
  if (times.length > 1 || time <= free.reader.head.last || free.taken.has(time)) return false;
  times[0] = time;
  free.from = time + 1;
  return true;
}

/** Replaces each time that is NaN. The stored samples decide what is free, so this holds among several servers too. */
export async function stampArrivals(streams: readonly WrittenStream[]): Promise<void> {
  const waiting = streams.flatMap(waitingIn).sort((a, b) => a.write - b.write);
  for (const message of groupBy(waiting, ({ write }) => write).values()) {
    if (message.length === 1 && stampAlone(message[0])) continue;
    for (const ofComponent of groupBy(message, ({ free }) => free.reader.head.component).values()) {
      await stampTogether(ofComponent, message[0].arrivedAt);
    }
  }
}
