// What each variable of one stream reads.

import type { StreamRows } from "../../../core-wasm/batch/fans.ts";
import type { Variable } from "../../language/definitions.ts";
import type { Grid } from "../../time/grid.ts";
import type { Range } from "../../time/ranges.ts";
import type { Cause } from "../model/faults.ts";
import type { Input } from "./inputs/input.ts";
export interface Target extends Input {
  /** When it is linked: normalized, and never none. */
  spans: Range[];
  /** The prefetcher's batch that holds its samples for the page. */
  batch: number;
}

/** Times at which a variable has no value, or only part of it, for a cause that is worth a notice. */
export interface Lack {
  cause: Cause;
  /** Normalized. */
  ranges: Range[];
  /** The variables of which a gap must have one to be noted, if it must have any. */
  witnesses: readonly number[] | null;
  /** Only a branch of a fan is lost, so it is the rows with a value that are noted. */
  isPartial: boolean;
}

/** A variable on one component. */
export interface Binding {
  variable: Variable;
  /** In the order of their keys, which is the order in which they are added up. */
  targets: Target[];
  /** In the deriving component's zone; instants for a variable with no windows. */
  windows: Grid;
  /** For a filter that names no zone: the deriving component's, or the input table's if that names none. */
  filterZone: string;
  /** None until `findLacks` has looked. */
  lacks: readonly Lack[];
  /** Set when the page has the rows of many streams. `targets` is then empty. */
  batch?: BatchBinding;
}

/** A variable on the streams of a page, whose targets only the core lists. */
export interface BatchBinding extends StreamRows {
  /** The variable in the core. */
  pointer: number;
  targetAt(target: number): Target;
  /** For a stream that must be derived by itself. */
  setApart(stream: number): void;
}
