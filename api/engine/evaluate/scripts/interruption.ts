// Nobody waits for a slow script while holding the database or the core. The page is left instead, with a copy of its inputs.
import type { TextPool } from "../../../../core-wasm/pool.ts";
import type { Range } from "../../../time/ranges.ts";
import type { Carry } from "../formula/carry.ts";
import type { DerivedRows, Page } from "../page.ts";

/** What a page gave its script. It lies outside the core's memory, and evaluating it reads nothing from the database. */
export interface Snapshot<Derived = DerivedRows> {
  /** The rows or pages that it covers. */
  range: Range;
  /** The times of the rows, or the starts of the pages. */
  times: Float64Array;
  pool: TextPool;
  faults: Page["faults"];
  cells: number;
  /** Makes the same call as before, whatever has been written since. The page must come from `pageOf`. */
  evaluate(page: Page, carry: Carry): Promise<Derived>;
}

/** Thrown in place of a script's reply. */
export class Interruption extends Error {
  /** Added by the evaluation that it passes through. */
  snapshot?: Snapshot;
}

export const pageOf = ({ range, pool, faults }: Snapshot<unknown>, base: Page): Page => ({
  ...base,
  range,
  pool,
  faults: [...faults],
});

export interface Call {
  isAnswered: boolean;
}

/** The stream stays stale, and the deriver is woken when there is a reply. */
export class StillRunning extends Interruption {
  /** `call` is null if the call could not begin. */
  constructor(readonly call: Call | null) {
    super();
  }
}
