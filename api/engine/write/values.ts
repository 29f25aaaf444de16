import { TextPool } from "../../../core-wasm/pool.ts";
import { REMOVED } from "../../../core-wasm/samples.ts";
import type { Column } from "../../language/definitions.ts";
import { isText } from "../storage/typed-chunks.ts";
import { ruleOf } from "./value-rules.ts";

export interface CheckedValues {
  values: Float64Array;
  /** Set when any value is text. Then every value is its number in the pool. */
  pool: TextPool | null;
  removes: boolean;
}

/** Whether a null is stored, as "linked to nothing from here". Elsewhere it removes the sample. */
export const storesNull = ({ references, kind }: Column): boolean => references !== null && kind !== "INTERVAL";

/** Calls `refuse` with the position of the first value that does not fit the column, and what would. */
export function checkValues(
  column: Column,
  given: readonly unknown[],
  refuse: (index: number, wanted: string) => never,
): CheckedValues {
  const { wanted, read } = ruleOf(column);
  const forNull = storesNull(column) ? NaN : REMOVED;
  const hasText = isText(column.type) || (column.type === "LONG" && given.some((value) => typeof value === "string"));
  const pool = hasText ? new TextPool() : null;
  const values = new Float64Array(given.length);
  let removes = false;
  for (let i = 0; i < given.length; i++) {
    const value = given[i];
    if (value === null) {
      values[i] = forNull;
      removes = true;
    } else {
      const cell = read(value) ?? refuse(i, wanted);
      values[i] = pool ? pool.numberOf(String(cell)) : (cell as number);
    }
  }
  return { values, pool, removes };
}
