// Edits the tails of many streams in one call of the core.
import assert from "node:assert";
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { bytesAt, inCore, kernels, newColumn, pointerTo, scratch } from "../../../core-wasm/host.ts";
import type { Samples } from "../../../core-wasm/samples.ts";
import type { ValueType } from "../../language/value-types.ts";
import { newStamp } from "../model/chunk-cache.ts";
import type { Context, Sizes } from "../model/context.ts";
import type { HeadTable } from "./head-table.ts";
import { tagOf } from "./typed-chunks.ts";

const core = kernels<{
  SPILL_CELLS: WebAssembly.Global;
  editTails(...parameters: number[]): number;
  tailCapacity(component: number, mean: number): number;
}>();

const SPILL_CELLS: number = core.SPILL_CELLS.value;

/** The positions of the kernel's `Terms` that it advances. */
const [ROOM_FROM, ROOM_TO, SPILL_COUNT] = [3, 4, 5];

/** The most samples in the tail of a component's stream. */
export const tailCapacity = (component: number, sizes: Sizes): number => core.tailCapacity(component, sizes.tail);

/** An edit of numbers for each of some streams of a table. All columns are in the core's memory. */
export interface TailEdits extends Samples {
  type: ValueType;
  /** Each edit's position in the table, or -1 for one that is to be passed over. */
  streams: Int32Array;
  /** Where each edit's samples begin, and where the last one's end. */
  offsets: Int32Array;
  /** For each edit, the `from` and `to` of the range in which old samples go. */
  cleared: Float64Array;
}

function noteSpill(table: HeadTable, cells: Float64Array): void {
  const [index = 0, address = 0, length = 0, first = 0, last = 0] = cells;
  assert(!table.spills.has(index), "a stream that has spilled was edited again");
  const { component, column, stamp, first: streamFirst } = table.headAt(index);
  const chunk = { first, last, data: Buffer.from(bytesAt(address, length)), isVerified: true };
  const spill = { old: { component, column, stamp, first: streamFirst, tailFrom: first }, chunk, stamp: newStamp() };
  table.spills.set(index, spill);
  table.cells[index * HEAD_CELLS + HEAD.stamp] = spill.stamp;
}

/**
 * Gives for each edit the `from` and `to` of what it changed, which is empty if nothing differs. They are NaN if it
 * did nothing, because the edit reaches beyond the tail or meets another type or damage. `rewrite` must then make it.
 * A stream that it has changed must not be edited again, nor its chunks be read, until the table has been saved.
 */
export function editTails({ sizes, now }: Context, table: HeadTable, edits: TailEdits): Float64Array {
  const { length } = edits.streams;
  const changed = newColumn(2 * length);
  scratch(() => {
    const { arena } = table;
    const terms = inCore([tagOf(edits.type), sizes.tail, now, 0, 0, 0]);
    const spills = newColumn(length * SPILL_CELLS);
    const columns = [edits.times, edits.values, edits.cleared].map(pointerTo);
    const inputs = [table.cells.byteOffset, edits.streams.byteOffset, edits.offsets.byteOffset, ...columns];
    for (let done = 0; ; arena.takeBlock()) {
      terms[ROOM_FROM] = arena.from;
      terms[ROOM_TO] = arena.to;
      done = core.editTails(...inputs, done, length, terms.byteOffset, changed.byteOffset, spills.byteOffset);
      arena.from = terms[ROOM_FROM];
      if (done === length) break;
    }
    for (let at = 0; at < (terms[SPILL_COUNT] as number) * SPILL_CELLS; at += SPILL_CELLS) {
      noteSpill(table, spills.subarray(at, at + SPILL_CELLS));
    }
  });
  return changed;
}
