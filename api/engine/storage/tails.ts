// Edits the tails of many streams in one call of the core.
import type { Samples } from "../../../core-wasm/samples.ts";
import type { ValueType } from "../../language/value-types.ts";
import type { Context } from "../model/context.ts";
import type { HeadTable } from "./head-table.ts";

/** An edit of numbers for each of some streams of a table. All columns are in the core's memory. */
export interface TailEdits extends Samples {
  type: ValueType;
  /** Each edit's position in the table. */
  streams: Int32Array;
  /** Where each edit's samples begin, and where the last one's end. */
  offsets: Int32Array;
  /** For each edit, the `from` and `to` of the range in which old samples go. */
  cleared: Float64Array;
}

/**
 * Gives for each edit the `from` and `to` of what it changed, which is empty if nothing differs. They are NaN if it
 * did nothing, because the edit reaches beyond the tail or meets another type or damage. `rewrite` must then make it.
 */
export function editTails(_context: Context, _table: HeadTable, { streams }: TailEdits): Float64Array {
  return new Float64Array(2 * streams.length).fill(NaN);
}
