// Values of each type inside a chunk. Text, and a LONG past 2^53, is an index into the chunk's dictionary.

import { decodeChunks, describeChunk, encodeChunk, verifyChunk } from "../../../core-wasm/codec.ts";
import { inCore, scratch } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { type Samples, samplesWithin } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { ValueType } from "../../language/value-types.ts";
import { isJsonText } from "../../language/value-types.ts";
import type { Range } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import { Damage } from "./damage.ts";

/** A type's position is stored, so new ones go at the end. */
const TAGGED: readonly ValueType[] = [
  "BOOLEAN",
  "INTEGER",
  "LONG",
  "FLOAT",
  "DOUBLE",
  "STRING",
  "DATETIME",
  "JSON",
  "FLOAT[]",
  "DOUBLE[]",
];

export const tagOf = (type: ValueType): number => TAGGED.indexOf(type);

/** Its bytes, of which not even the header is believed before the checksum has matched. */
function verified(chunk: Chunk): Uint8Array {
  if (!chunk.isVerified) {
    try {
      verifyChunk(chunk.data);
    } catch (error) {
      throw new Damage(chunk, (error as Error).message);
    }
    chunk.isVerified = true;
  }
  return chunk.data;
}

export function isIntact(chunk: Chunk): boolean {
  try {
    verified(chunk);
    return true;
  } catch {
    return false;
  }
}

/** What a header says, even a damaged one. */
export function claimedCount(data: Uint8Array): number {
  try {
    return describeChunk(data).count;
  } catch {
    return 1;
  }
}

export const countOf = (chunk: Chunk): number => describeChunk(verified(chunk)).count;

export const typeOf = (chunk: Chunk): ValueType => TAGGED[describeChunk(verified(chunk)).tag] as ValueType;

/** Whether its values are numbers of this type, as they stand. */
export function holdsNumbers(chunk: Chunk, type: ValueType): boolean {
  const { tag, extra } = describeChunk(verified(chunk));
  return TAGGED[tag] === type && extra === null;
}

export function dictionaryOf(chunk: Chunk): string[] | null {
  const { extra } = describeChunk(verified(chunk));
  return extra && JSON.parse(new TextDecoder().decode(extra));
}

export const decode = (chunks: readonly Chunk[]): Samples => decodeChunks(chunks.map(verified), true);

export function encodeNumbers({ times, values }: Samples, type: ValueType, dictionary?: Uint8Array): Chunk {
  const data = encodeChunk(inCore(times), inCore(values), tagOf(type), dictionary);
  return { first: times[0] as number, last: times[times.length - 1] as number, data, isVerified: true };
}

/** A number, text, a LONG past 2^53 as its digits, or a link's null. */
export type Cell = number | string | null;

export function encodeCells(times: Float64Array, cells: readonly Cell[], type: ValueType): Chunk {
  if (!cells.some((cell) => typeof cell === "string")) {
    return encodeNumbers({ times, values: inCore(cells.map((cell) => (cell ?? NaN) as number)) }, type);
  }
  const dictionary = new TextPool();
  const values = inCore(cells.map((cell) => (cell === null ? NaN : dictionary.numberOf(String(cell)))));
  return encodeNumbers({ times, values }, type, Buffer.from(JSON.stringify(dictionary.all())));
}

/** Text from a dictionary or a pool, as a cell of its type. */
export function cellOfText(text: string, type: ValueType): Cell {
  return type === "LONG" && Number.isSafeInteger(Number(text)) ? Number(text) : text;
}

/** Calls `visit` for each of a chunk's samples in a range. */
export function forEachCell(chunk: Chunk, range: Range, visit: (time: number, cell: Cell) => void): void {
  scratch(() => {
    const { times, values } = samplesWithin(decode([chunk]), range);
    const type = typeOf(chunk);
    const dictionary = dictionaryOf(chunk)?.map((text) => cellOfText(text, type));
    for (let i = 0; i < times.length; i++) {
      const value = values[i] as number;
      visit(times[i] as number, Number.isNaN(value) ? null : dictionary ? (dictionary[value] as Cell) : value);
    }
  });
}

export function valueOfCell(cell: Cell, type: ValueType): unknown {
  if (cell === null) return null;
  if (typeof cell === "string") return isJsonText(type) ? JSON.parse(cell) : cell;
  if (type === "BOOLEAN") return cell === 1;
  return type === "DATETIME" ? writeStamp(cell) : cell;
}
