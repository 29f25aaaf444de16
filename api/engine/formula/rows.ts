import type { TextPool } from "../../../core-wasm/pool.ts";

/** What a formula reads. Booleans are 0 or 1, text is its number in the pool, NaN is null and an infinity is a fault. */
export interface Rows {
  times: Float64Array;
  /** Called only if the formula reads `SAMPLE_END`. */
  ends: () => Float64Array;
  /** A column as long as `times` for each variable, in the order that the formula numbers them. */
  variables: Float64Array[];
  allowNulls: boolean;
  pool: TextPool;
}

export function sliceRows(rows: Rows, from: number, to: number): Rows {
  return {
    ...rows,
    times: rows.times.subarray(from, to),
    ends: () => rows.ends().subarray(from, to),
    variables: rows.variables.map((column) => column.subarray(from, to)),
  };
}
