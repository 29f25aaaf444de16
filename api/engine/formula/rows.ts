import type { TextPool } from "../../../core-wasm/pool.ts";
import type { JsonValue } from "../references/buckets.ts";
import type { Carry } from "./carry.ts";
import { type Feedback, sliceFeedback } from "./own-past.ts";

export interface References {
  /**
   * Each key's value in the load in force at its time: null if that lacks the key, undefined before the first load.
   * `take` is told of the heap that this takes, and `onMissing` of each key that is lacking.
   */
  lookUp(
    map: string,
    times: Float64Array,
    keys: readonly string[],
    take?: (bytes: number) => void,
    onMissing?: (position: number) => void,
  ): Promise<(JsonValue | null | undefined)[]>;
}

/** What a formula reads. Booleans are 0 or 1, text is its number in the pool, NaN is null and an infinity is a fault. */
export interface Rows {
  times: Float64Array;
  /** Called only if the formula reads `SAMPLE_END`. */
  ends: () => Float64Array;
  /** Each row's own time, which for an interval is its last millisecond. Called only for a `lookup`. */
  lasts: () => Float64Array;
  /** A column as long as `times` for each variable, in the order that the formula numbers them. */
  variables: Float64Array[];
  allowNulls: boolean;
  pool: TextPool;
  zone: string;
  references: References;
  /** Gets the times of the rows that look up a key which its load lacks. */
  missingKeys?: number[];
  /** The state before the first row. Evaluating advances it to the state after the last. */
  carry: Carry;
  /** Set if the stream reads its own past. */
  feedback: Feedback | null;
}

export function sliceRows(rows: Rows, from: number, to: number): Rows {
  return {
    ...rows,
    times: rows.times.subarray(from, to),
    ends: () => rows.ends().subarray(from, to),
    lasts: () => rows.lasts().subarray(from, to),
    variables: rows.variables.map((column) => column.subarray(from, to)),
    feedback: rows.feedback && sliceFeedback(rows.feedback, from, to),
  };
}
