import { REMOVED } from "../../../core-wasm/samples.ts";
import type { Column } from "../../language/definitions.ts";
import { isText } from "../../language/value-types.ts";
import { wasRounded } from "../model/json.ts";
import { ruleOf } from "../model/value-rules.ts";
import { isTooLarge, tooLarge } from "../model/value-size.ts";
import type { Texts } from "../storage/boxing.ts";

export interface CheckedValues {
  values: Float64Array;
  /** Set when any value is text. Then every value is its position, and its text is made again when it is stored. */
  pool: Texts | null;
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
  const { wanted, read, fits = (value) => read(value) !== undefined } = ruleOf(column);
  const forNull = storesNull(column) ? NaN : REMOVED;
  const hasText = isText(column.type) || (column.type === "LONG" && given.some((value) => typeof value === "string"));
  const pool = hasText ? { textOf: (index: number) => String(read(given[index])) } : null;
  const values = new Float64Array(given.length);
  let removes = false;
  for (let i = 0; i < given.length; i++) {
    const value = given[i];
    if (value === null) {
      values[i] = forNull;
      removes = true;
    } else if (pool) {
      if (isTooLarge(value)) throw tooLarge(`value ${i + 1} for ${column.template.name}.${column.name}`);
      values[i] = fits(value) && !wasRounded(value, given) ? i : refuse(i, wanted);
    } else values[i] = (read(value) ?? refuse(i, wanted)) as number;
  }
  return { values, pool, removes };
}
