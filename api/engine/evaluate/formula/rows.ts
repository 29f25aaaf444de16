import type { TextPool } from "../../../../core-wasm/pool.ts";
import type { Column } from "../../../language/definitions.ts";
import type { JsonValue } from "../../storage/reference-buckets.ts";
import type { Carry } from "./carry.ts";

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

export interface OwnPast {
  /** The formula's variable. Its entry in `Rows.variables` is a placeholder. */
  index: number;
  lag: number;
  /** For each row, the start of the interval `lag` intervals earlier. Null in a regular stream, which counts values. */
  wanted: Float64Array | null;
  /** The last milliseconds of the wanted intervals, and of the rows. Needed only to fill with a `maxAgeMs`. */
  wantedLasts: Float64Array | null;
  inputLasts: Float64Array | null;
  fill: boolean;
  maxAgeMs: number | null;
  /** Text is its number in the pool. */
  default: number | null;
}

export interface Feedback {
  variables: OwnPast[];
  column: Pick<Column, "type" | "min" | "max" | "values">;
  /** A row is a gap where this is not 0. */
  blanked: Float64Array | null;
}

function sliceOwnPast(variable: OwnPast, from: number, to: number): OwnPast {
  const slice = (column: Float64Array | null) => column?.subarray(from, to) ?? null;
  const { wanted, wantedLasts, inputLasts } = variable;
  return { ...variable, wanted: slice(wanted), wantedLasts: slice(wantedLasts), inputLasts: slice(inputLasts) };
}

function sliceFeedback({ variables, column, blanked }: Feedback, from: number, to: number): Feedback {
  const sliced = variables.map((variable) => sliceOwnPast(variable, from, to));
  return { variables: sliced, column, blanked: blanked?.subarray(from, to) ?? null };
}
