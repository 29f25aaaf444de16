// Text and mixed types are edited by the same kernel as numbers: each sample's value gets a number for the edit.
import { inCore } from "../../../core-wasm/host.ts";
import type { TextPool } from "../../../core-wasm/pool.ts";
import { lowerBound, REMOVED, type Samples } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { ValueType } from "../../language/value-types.ts";
import { CHUNK_TEXT_LENGTH } from "../../limits.ts";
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

/** Equal texts need not have equal numbers. */
export type Texts = Pick<TextPool, "textOf">;

export interface TypedSamples extends Samples {
  type: ValueType;
  /** Set when the values are numbers of texts. */
  pool: Texts | null;
}

export interface Boxed {
  old: Samples;
  fresh: Samples;
  /** Encodes up to a chunk's worth of samples, in more chunks where the type changes or there is much text. */
  encode(samples: Samples): Chunk[];
}

/** Holds only one chunk's cells at a time, since a write's texts are made as they are asked for. */
function encodeBoxes(
  { times, values }: Samples,
  typeOfBox: (box: number) => ValueType,
  cellOfBox: (box: number) => Cell,
) {
  const encoded: Chunk[] = [];
  const cells: Cell[] = [];
  const texts = new Set<string>();
  let [start, length] = [0, 0];
  function count(cell: Cell): void {
    if (typeof cell === "string" && texts.size < texts.add(cell).size) length += cell.length;
  }
  function emit(size: number): void {
    const type = typeOfBox(values[start] as number);
    encoded.push(encodeCells(times.subarray(start, start + size), cells.splice(0, size), type));
    start += size;
    length = 0;
    texts.clear();
    cells.forEach(count);
  }
  for (const box of values) {
    if (cells.length > 0 && typeOfBox(box) !== typeOfBox(values[start] as number)) emit(cells.length);
    const cell = cellOfBox(box);
    cells.push(cell);
    count(cell);
    // In halves, so that the next insert has room.
    while (length > CHUNK_TEXT_LENGTH && cells.length > 1) emit(cells.length >> 1);
  }
  emit(cells.length);
  return encoded;
}

/** Old chunks and new samples as columns in which a new value has the old one's number only if the two are equal. */
export function box(chunks: readonly Chunk[], fresh: TypedSamples): Boxed {
  if (!fresh.pool && chunks.every((chunk) => holdsNumbers(chunk, fresh.type))) {
    return { old: decode(chunks), fresh, encode: (samples) => [encodeNumbers(samples, fresh.type)] };
  }

  const old = { times: [] as number[], types: [] as ValueType[], cells: [] as Cell[] };
  for (const chunk of chunks) {
    const type = typeOf(chunk);
    forEachCell(chunk, ALL_TIME, (time, cell) => {
      old.times.push(time);
      old.types.push(type);
      old.cells.push(cell);
    });
  }
  // The old samples are numbered first, and then the new.
  const { length } = old.times;
  const typeOfBox = (box: number) => (box < length ? (old.types[box] as ValueType) : fresh.type);
  function cellOfBox(box: number): Cell {
    if (box < length) return old.cells[box] as Cell;
    const value = fresh.values[box - length] as number;
    if (Number.isNaN(value)) return null;
    return fresh.pool ? cellOfText(fresh.pool.textOf(value), fresh.type) : value;
  }
  const boxes = fresh.values.map((value, i) => (value === REMOVED ? REMOVED : length + i));
  old.times.forEach((time, box) => {
    const at = lowerBound(fresh.times, time);
    if (fresh.times[at] !== time || boxes[at] === REMOVED || typeOfBox(box) !== fresh.type) return;
    if (Object.is(cellOfBox(box), cellOfBox(length + at))) boxes[at] = box;
  });

  return {
    old: { times: inCore(old.times), values: inCore(old.times.map((_, box) => box)) },
    fresh: { times: fresh.times, values: boxes },
    encode: (samples) => encodeBoxes(samples, typeOfBox, cellOfBox),
  };
}
