// The times of the samples on either side of a time, whatever their type.
import { scratch } from "../../../core-wasm/host.ts";
import { lowerBound } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import { FEWEST_CHUNKS, type StreamReader } from "./reader.ts";
import { decode } from "./typed-chunks.ts";

const timeNear = (chunk: Chunk, time: number, step: 0 | -1): number =>
  scratch(() => {
    const { times } = decode([chunk]);
    return times[lowerBound(times, time) + step] as number;
  });

/** -Infinity if no sample lies before it. */
export async function timeBefore(reader: StreamReader, time: number): Promise<number> {
  if (time > reader.head.last) return reader.head.last;
  const chunk = await reader.chunkBefore(time);
  if (!chunk) return -Infinity;
  return chunk.last < time ? chunk.last : timeNear(chunk, time, -1);
}

/** Of the first sample that is not before it; Infinity if there is none. */
export async function timeFrom(reader: StreamReader, time: number): Promise<number> {
  if (time <= reader.head.first) return reader.head.first;
  for await (const chunk of reader.chunksIn({ from: time, to: Infinity }, FEWEST_CHUNKS)) {
    return chunk.first >= time ? chunk.first : timeNear(chunk, time, 0);
  }
  return Infinity;
}
