// Text and mixed types are edited by the same kernel as numbers: each distinct typed value gets a number for the edit.
import { inCore } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { REMOVED, type Samples } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/chunks.ts";
import type { ValueType } from "../../language/definitions.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import {
  type Cell,
  cellOfText,
  decode,
  encodeCells,
  encodeNumbers,
  forEachCell,
  holdsNumbers,
  typeOf,
} from "./typed-chunks.ts";

export interface TypedSamples extends Samples {
  type: ValueType;
  /** Set when the values are numbers in a pool of text. */
  pool: TextPool | null;
}

export interface Boxed {
  old: Samples;
  fresh: Samples;
  /** Encodes up to a chunk's worth of samples, as a chunk for each run of one type. */
  encode(samples: Samples): Chunk[];
}

/** Old chunks and new samples as columns in which equal values are equal numbers. */
export function box(chunks: readonly Chunk[], fresh: TypedSamples): Boxed {
  if (!fresh.pool && chunks.every((chunk) => holdsNumbers(chunk, fresh.type))) {
    return { old: decode(chunks), fresh, encode: (samples) => [encodeNumbers(samples, fresh.type)] };
  }

  const keys = new TextPool();
  const boxes: { type: ValueType; cell: Cell }[] = [];
  function numberOf(type: ValueType, cell: Cell): number {
    const number = keys.numberOf(cell === null ? type : `${type} ${Object.is(cell, -0) ? "-0" : cell}`);
    boxes[number] ??= { type, cell };
    return number;
  }

  const times: number[] = [];
  const values: number[] = [];
  for (const chunk of chunks) {
    const type = typeOf(chunk);
    forEachCell(chunk, ALL_TIME, (time, cell) => {
      times.push(time);
      values.push(numberOf(type, cell));
    });
  }
  const freshValues = fresh.values.map((value) => {
    if (value === REMOVED) return REMOVED;
    if (Number.isNaN(value)) return numberOf(fresh.type, null);
    return numberOf(fresh.type, fresh.pool ? cellOfText(fresh.pool.textOf(value), fresh.type) : value);
  });

  function encode(samples: Samples): Chunk[] {
    const held = Array.from(samples.values, (value) => boxes[value] as (typeof boxes)[number]);
    const encoded: Chunk[] = [];
    let start = 0;
    held.forEach(({ type }, i) => {
      if (held[i + 1]?.type === type) return;
      const cells = held.slice(start, i + 1).map(({ cell }) => cell);
      encoded.push(encodeCells(samples.times.subarray(start, i + 1), cells, type));
      start = i + 1;
    });
    return encoded;
  }

  return {
    old: { times: inCore(times), values: inCore(values) },
    fresh: { times: fresh.times, values: freshValues },
    encode,
  };
}
