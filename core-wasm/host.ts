import assert from "node:assert";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// The memory has a fixed size, so views of it are never detached. Pages that are never touched cost nothing.
const binary = readFileSync(createRequire(import.meta.url).resolve("#core.wasm"));

/** The calendars that kernels know, by their ids. Each gives its boundary at an index. */
export const calendars: ((index: number) => number)[] = [() => NaN];

const grid = { boundaryOfCalendar: (id: number, index: number) => calendars[id]?.(index) };
const instance = new WebAssembly.Instance(new WebAssembly.Module(binary), { grid });

/** The kernels, under the signatures that their wrapper declares. */
export function kernels<Signatures>(): Signatures {
  return instance.exports as Signatures;
}

const { memory, firstFreeByte } = kernels<{ memory: WebAssembly.Memory; firstFreeByte(): number }>();
const buffer = memory.buffer;
const allBytes = new Uint8Array(buffer);

/** A vector loop may read and write this far past the end of an allocation. */
const SLACK_BYTES = 32;
const aligned = (bytes: number) => Math.ceil(bytes / 16) * 16;

const BLOCK_BYTES = 256 * 1024;

let top = aligned(firstFreeByte());
/** Arenas take their blocks from the far end of the memory, down to here. */
let ceiling = buffer.byteLength;
const freeBlocks: number[] = [];
/** The arenas that are alive, oldest first, each with an address in the scratch that it belongs to. */
const arenas: { anchor: number; blocks: number[] }[] = [];
let lastTurn: Promise<unknown> = Promise.resolve();
let waiting = 0;

function allocate(bytes: number): number {
  const pointer = top;
  const end = pointer + aligned(bytes) + SLACK_BYTES;
  assert(end <= ceiling, "the core's memory is full");
  top = end;
  return pointer;
}

function freeFrom(mark: number): void {
  top = mark;
  while (arenas.length > 0 && (arenas.at(-1)?.anchor as number) >= mark) {
    freeBlocks.push(...(arenas.pop()?.blocks ?? []));
    if (arenas.length === 0) [ceiling, freeBlocks.length] = [buffer.byteLength, 0];
  }
}

/** Memory that lasts as long as the `scratch` in which the arena was made, even if it is taken in an inner one. */
export class Arena {
  /** The addresses between which its latest block is free. Whoever writes there advances `from`. */
  from = 0;
  to = 0;
  private readonly blocks: number[] = [];

  constructor() {
    arenas.push({ anchor: allocate(0), blocks: this.blocks });
  }

  takeBlock(): void {
    if (freeBlocks.length === 0) {
      assert(top <= ceiling - BLOCK_BYTES, "the core's memory is full");
      ceiling -= BLOCK_BYTES;
    }
    this.from = freeBlocks.pop() ?? ceiling;
    this.to = this.from + BLOCK_BYTES - SLACK_BYTES;
    this.blocks.push(this.from);
  }

  /** Gives the address of a copy. */
  keep(bytes: Uint8Array): number {
    if (bytes.length > this.to - this.from) this.takeBlock();
    assert(bytes.length <= this.to - this.from, "the bytes are more than a block holds");
    allBytes.set(bytes, this.from);
    this.from += bytes.length;
    return this.from - bytes.length;
  }
}

/** A view of the core's memory. */
export const bytesAt = (address: number, length: number): Uint8Array => new Uint8Array(buffer, address, length);

/** Uninitialised numbers in the core's memory, valid until the enclosing `scratch` ends. */
export function newColumn(length: number): Float64Array {
  return new Float64Array(buffer, allocate(length * 8), length);
}

/** Uninitialised bytes in the core's memory, valid until the enclosing `scratch` ends. */
export function newBytes(length: number): Uint8Array {
  return new Uint8Array(buffer, allocate(length), length);
}

/** The column itself if it is in the core's memory, else a copy there. */
export function inCore(column: Float64Array | readonly number[]): Float64Array {
  if (column instanceof Float64Array && column.buffer === buffer) return column;
  const copy = newColumn(column.length);
  copy.set(column);
  return copy;
}

/** The address at which a kernel can read the column. */
export function pointerTo(column: Float64Array | readonly number[]): number {
  return inCore(column).byteOffset;
}

/** Frees all that `work` allocates. What must outlive it is copied out, with `slice`. */
export function scratch<T>(work: () => T): T {
  const mark = top;
  try {
    return work();
  } finally {
    freeFrom(mark);
  }
}

/** `scratch` for work that awaits. Only for use inside `exclusively`, and one at a time. */
export async function scratchAcrossAwaits<T>(work: () => Promise<T>): Promise<T> {
  const mark = top;
  try {
    return await work();
  } finally {
    freeFrom(mark);
  }
}

/**
 * Memory is a stack, so only one task may hold columns across an await; this waits for its turn.
 * Synchronous `scratch` work of other tasks nests safely above it.
 */
export function exclusively<T>(work: () => Promise<T>): Promise<T> {
  waiting++;
  const turn = lastTurn.then(() => {
    waiting--;
    return scratchAcrossAwaits(work);
  });
  lastTurn = turn.catch(() => {});
  return turn;
}

/** Whether a task is waiting for its turn in `exclusively`. */
export const isCoreWanted = (): boolean => waiting > 0;

/** Uninitialised whole numbers in the core's memory, valid until the enclosing `scratch` ends. */
export function newIndexes(length: number): Int32Array {
  return new Int32Array(buffer, allocate(length * 4), length);
}

/** All of the core's memory, for reading and writing the fields of records without making a view for each. */
export const doubles = new Float64Array(buffer);
export const words = new Int32Array(buffer);

/** Lays out a record of an AssemblyScript class: its doubles, then its fields of 32 bits, each in their order. */
export function newRecord(ofDoubles: readonly number[], ofWords: readonly (number | boolean)[]): number {
  const pointer = allocate(8 * ofDoubles.length + 4 * ofWords.length);
  for (let i = 0; i < ofDoubles.length; i++) doubles[(pointer >> 3) + i] = ofDoubles[i] as number;
  const first = (pointer >> 2) + 2 * ofDoubles.length;
  for (let i = 0; i < ofWords.length; i++) words[first + i] = Number(ofWords[i]);
  return pointer;
}

/** The indexes themselves if they are in the core's memory, else a copy there. */
export function indexesInCore(indexes: Int32Array | readonly number[]): Int32Array {
  if (indexes instanceof Int32Array && indexes.buffer === buffer) return indexes;
  const copy = newIndexes(indexes.length);
  copy.set(indexes);
  return copy;
}
