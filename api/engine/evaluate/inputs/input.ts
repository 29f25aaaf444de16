// A stream's samples as the numbers that kernels work on.

import { inCore, scratch } from "../../../../core-wasm/host.ts";
import { TextPool } from "../../../../core-wasm/pool.ts";
import {
  dropGaps,
  NO_CELLS,
  type Samples,
  samplesWithin,
  sliceSamples,
  timesWithin,
  translate,
} from "../../../../core-wasm/samples.ts";
import type { Variable } from "../../../language/definitions.ts";
import type { ValueType } from "../../../language/value-types.ts";
import { isText } from "../../../language/value-types.ts";
import type { Grid } from "../../../time/grid.ts";
import type { Range } from "../../../time/ranges.ts";
import { holdsExactly, promotionOf, unpromotedTimes } from "../../storage/promotion.ts";
import { FEWEST_CHUNKS, type Run, type StreamReader } from "../../storage/reader.ts";
import { countOf, decode, dictionaryOf, typeOf } from "../../storage/typed-chunks.ts";
import { pooled } from "../formula/page-text.ts";

export interface Input {
  variable: Variable;
  reader: StreamReader;
  /** The stream's intervals in its own zone; instants for a regular one. */
  grid: Grid;
  /** Samples that were decoded to find the page's rows, and are still in the core's memory. */
  decoded?: Range & Operands;
}

export interface Operands extends Samples {
  /** The times of the samples that are left out because their type does not promote to the column's. */
  unpromoted: Float64Array;
}

/** A LONG operand beyond 2^53 is an infinity, which makes its row a fault. */
const operandOfLong = (value: number): number => (Math.abs(value) <= 2 ** 53 ? value : value * Infinity);

function operandOfDigits(digits: string, type: ValueType): number {
  const value = Number(digits);
  if (type !== "LONG") return value;
  return holdsExactly("DOUBLE", digits) ? operandOfLong(value) : value * Infinity;
}

/** Removes in place the samples at some times, which ascend. */
function without(samples: Samples, leftOut: readonly number[]): Samples {
  const { times, values } = samples;
  let kept = 0;
  for (let i = 0, next = 0; i < times.length; i++) {
    const time = times[i] as number;
    while ((leftOut[next] ?? Infinity) < time) next++;
    if (leftOut[next] === time) continue;
    times[kept] = time;
    values[kept++] = values[i] as number;
  }
  return sliceSamples(samples, 0, kept);
}

/** The number in the pool of each text that some of a chunk's samples hold. The others stay out of the pool. */
function pooledTexts(dictionary: readonly string[], { values }: Samples, pool: TextPool): number[] {
  const table = dictionary.map(() => -1);
  for (let i = 0; i < values.length; i++) {
    const value = values[i] as number;
    if (value >= 0 && table[value] === -1) table[value] = pooled(dictionary[value] as string, pool);
  }
  return table;
}

/** Text becomes its number in the pool, but only within the piece's range. */
function operandsOf({ variable }: Input, piece: Run, pool: TextPool): Operands {
  const { chunks } = piece;
  const { type, kind, references } = variable.input;
  const hasOtherTypes = chunks.some((chunk) => typeOf(chunk) !== type);
  const unpromoted = hasOtherTypes ? chunks.flatMap((chunk) => unpromotedTimes(chunk, type)) : [];
  const promoting = hasOtherTypes ? chunks.filter((chunk) => promotionOf(typeOf(chunk), type) !== "none") : chunks;
  const decoded = decode(promoting);
  let start = 0;
  let mayHaveGaps = false;
  for (const chunk of promoting) {
    const [written, end] = [typeOf(chunk), start + countOf(chunk)];
    const dictionary = dictionaryOf(chunk);
    const table =
      dictionary && isText(type)
        ? pooledTexts(dictionary, samplesWithin(sliceSamples(decoded, start, end), piece), pool)
        : dictionary?.map((digits) => operandOfDigits(digits, type));
    if (table) translate(decoded.values.subarray(start, end), table);
    else if (type === "LONG" && written !== type) {
      decoded.values.set(decoded.values.subarray(start, end).map(operandOfLong), start);
    }
    mayHaveGaps ||= written === "STRING" || written === "LONG";
    start = end;
  }
  const samples = unpromoted.length > 0 ? without(decoded, unpromoted) : decoded;
  // A link's null, or a derived point's gap, ends what fills forward from it, but has no part in a rollup.
  const keepsGaps = kind === "POINT" || (references && variable.function === "LAST");
  const { times, values } = mayHaveGaps && !keepsGaps ? dropGaps(samples) : samples;
  return { times, values, unpromoted: unpromoted.length > 0 ? inCore(unpromoted) : NO_CELLS };
}

/** With `keep`, a later call gets the same columns, so they must stay in the core's memory until the page is done. */
export function samplesOf(input: Input, piece: Run, pool: TextPool, keep = false): Operands {
  const { decoded } = input;
  const all =
    decoded && decoded.from <= piece.from && piece.to <= decoded.to ? decoded : operandsOf(input, piece, pool);
  if (keep)
    input.decoded = {
      times: all.times,
      values: all.values,
      unpromoted: all.unpromoted,
      from: piece.from,
      to: piece.to,
    };
  const { times, values } = samplesWithin(all, piece);
  return { times, values, unpromoted: all.unpromoted.length > 0 ? timesWithin(all.unpromoted, piece) : NO_CELLS };
}

export interface Sample {
  time: number;
  value: number;
}

/** Gives the index of a chunk's sample that is looked for, or -1. */
type Pick = (samples: Operands) => number;

function picked(input: Input, piece: Run, pool: TextPool, pick: Pick): Sample | null {
  return scratch(() => {
    // Of a chunk's texts, only the one that is picked joins the pool.
    const own = isText(input.variable.input.type) ? new TextPool() : null;
    const samples = samplesOf(own ? { ...input, decoded: undefined } : input, piece, own ?? pool);
    const index = pick(samples);
    const [time, value] = [samples.times[index], samples.values[index] as number];
    if (time === undefined) return null;
    return { time, value: own && value >= 0 ? pooled(own.textOf(value), pool) : value };
  });
}

/** The last sample, or the last that is picked, before a time. */
export async function sampleBefore(
  input: Input,
  time: number,
  pool: TextPool,
  pick: Pick = ({ times }) => times.length - 1,
): Promise<Sample | null> {
  const { reader } = input;
  for (let chunk = await reader.chunkBefore(time); chunk; chunk = await reader.chunkBefore(chunk.first)) {
    const piece = { from: -Infinity, to: time, chunks: [chunk] };
    const found = picked(input, piece, pool, pick);
    if (found) return found;
  }
  return null;
}

/** The first sample, or the first that is picked, that is not before a time. */
export async function sampleFrom(
  input: Input,
  time: number,
  pool: TextPool,
  pick: Pick = () => 0,
): Promise<Sample | null> {
  const later = { from: time, to: Infinity };
  for await (const chunk of input.reader.chunksIn(later, FEWEST_CHUNKS)) {
    const found = picked(input, { from: time, to: Infinity, chunks: [chunk] }, pool, pick);
    if (found) return found;
  }
  return null;
}
