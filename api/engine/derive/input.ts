// A stream's samples as the numbers that kernels work on.
import { lastMillisecondsOf } from "../../../core-wasm/grid.ts";
import { scratch } from "../../../core-wasm/host.ts";
import type { TextPool } from "../../../core-wasm/pool.ts";
import { dropGaps, type Samples, samplesWithin, translate } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/chunks.ts";
import type { ValueType, Variable } from "../../language/definitions.ts";
import type { Grid } from "../../time/grid.ts";
import type { Range } from "../../time/ranges.ts";
import { isExactAsDouble, promotionsOf } from "../storage/promotion.ts";
import { FEWEST_CHUNKS, type Run, type StreamReader } from "../storage/reader.ts";
import { countOf, decode, dictionaryOf, isText, typeOf } from "../storage/typed-chunks.ts";

export interface Input {
  variable: Variable;
  reader: StreamReader;
  /** The stream's intervals in its own zone; instants for a regular one. */
  grid: Grid;
  /** Samples that were decoded to find the page's rows, and are still in the core's memory. */
  decoded?: Range & Samples;
}

/** An operand that no double holds exactly is an infinity, which makes its row a fault. */
function operandOfLong(digits: string, type: ValueType): number {
  const value = Number(digits);
  if (type === "DOUBLE") return isExactAsDouble(digits) ? value : NaN;
  return Math.abs(value) <= 2 ** 53 && isExactAsDouble(digits) ? value : value * Infinity;
}

/** Text becomes its number in the pool. A sample whose type does not promote to the column's is left out. */
function operandsOf({ variable }: Input, chunks: readonly Chunk[], pool: TextPool): Samples {
  const { type, references } = variable.input;
  const promoting = chunks.filter((chunk) => typeOf(chunk) === type || promotionsOf(typeOf(chunk)).includes(type));
  const samples = decode(promoting);
  let start = 0;
  let mayHaveGaps = false;
  for (const chunk of promoting) {
    const end = start + countOf(chunk);
    const table = dictionaryOf(chunk)?.map((text) => (isText(type) ? pool.numberOf(text) : operandOfLong(text, type)));
    if (table) translate(samples.values.subarray(start, end), table);
    mayHaveGaps ||= typeOf(chunk) === "STRING" || typeOf(chunk) === "LONG";
    start = end;
  }
  // A link's null ends what fills forward from it, but has no part in a rollup.
  return mayHaveGaps && !(references && variable.function === "LAST") ? dropGaps(samples) : samples;
}

export function samplesOf(input: Input, piece: Run, pool: TextPool): Samples {
  const { decoded } = input;
  const known = decoded && decoded.from <= piece.from && piece.to <= decoded.to;
  return samplesWithin(known ? decoded : operandsOf(input, piece.chunks, pool), piece);
}

/** A sample counts at its last millisecond, which is its time plus `shift` in what this gives. */
export function atLastMilliseconds({ grid }: Input, { times, values }: Samples): { samples: Samples; shift: number } {
  if (grid.stepMs) return { samples: { times, values }, shift: grid.stepMs - 1 };
  return { samples: { times: lastMillisecondsOf(times, grid), values }, shift: 0 };
}

/** The times of the samples whose last millisecond lies in a range. */
export const timesCounting = ({ grid }: Input, { from, to }: Range): Range => ({
  from: grid.startOf(from),
  to: grid.startOf(to),
});

/** The time of the last sample before a time, or -Infinity. */
export async function sampleBefore(input: Input, time: number, pool: TextPool): Promise<number> {
  for (let chunk = await input.reader.chunkBefore(time); chunk; chunk = await input.reader.chunkBefore(chunk.first)) {
    const piece = { from: -Infinity, to: time, chunks: [chunk] };
    const found = scratch(() => samplesOf(input, piece, pool).times.at(-1));
    if (found !== undefined) return found;
  }
  return -Infinity;
}

/** The time of the first sample that is not before a time, or Infinity. */
export async function sampleFrom(input: Input, time: number, pool: TextPool): Promise<number> {
  const later = { from: time, to: Infinity };
  for await (const chunk of input.reader.chunksIn(later, FEWEST_CHUNKS)) {
    const found = scratch(() => samplesOf(input, { ...later, chunks: [chunk] }, pool).times[0]);
    if (found !== undefined) return found;
  }
  return Infinity;
}
