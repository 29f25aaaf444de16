// Checked definitions: names are resolved and every default is applied, so the engine decides nothing about them.
import type { Cycle } from "../time/cycles.ts";
import type { Formula } from "./formula/formula.ts";

export type ValueType = "BOOLEAN" | "INTEGER" | "LONG" | "FLOAT" | "DOUBLE" | "STRING";

export type RollupFunction =
  "SUM" | "AVG" | "MIN" | "MAX" | "FIRST" | "LAST" | "NONGAPCOUNT" | "INTVLCOUNT" | "GAPCOUNT";

export type Fan = "NONE" | "SUM" | "AVG" | "MIN" | "MAX" | "CARDINALITYCOUNT" | "NONNULLCARDINALITYCOUNT";

/** Every template. A catalog is never changed: applying DDL gives a new one. */
export interface Catalog {
  templates: ReadonlyMap<string, Template>;
  /** The columns of all templates, by id. */
  columns: ReadonlyMap<number, Column>;
  /** The id of the next template or column. Ids start at 1 and are never reused. */
  nextId: number;
}

export interface Template {
  id: number;
  name: string;
  /** The IANA zone that it names, if any. */
  zone: string | null;
  columns: ReadonlyMap<string, Column>;
  /** The `CREATE TABLE` statement that gives it as it is now. */
  ddl: string;
}

export interface Column {
  /** Stays the same through `ALTER COLUMN`. */
  id: number;
  name: string;
  template: Template;
  type: ValueType;
  kind: "REGULAR" | "INTERVAL";
  /** Set exactly when the kind is `INTERVAL`. */
  cycle: Cycle | null;
  snap: boolean;
  rollup: RollupFunction | null;
  unit: string | null;
  /** Set when the column is a link. */
  references: Template | null;
  derivation: Derivation | null;
}

export interface Derivation {
  formula: Formula;
  /** In the order that the formula numbers them. */
  variables: Variable[];
  allowNulls: boolean;
  arrival: "ALL_ARRIVE" | "ANY_ARRIVE";
  /** Above the rank of every other column that it reads; a written column's is 0. */
  rank: number;
  /** Differs whenever the same stored inputs could give other rows: it covers inputs' types, cycles and zones too. */
  fingerprint: string;
}

/** One step from a set of components to the next. */
export type Hop =
  /** To the target of the component's own link. */
  | { kind: "forward"; link: Column }
  /** To the components whose link points at this one. */
  | { kind: "reverse"; link: Column }
  /** To one component, at all times. */
  | { kind: "fixed"; template: Template; component: string };

export interface Variable {
  name: string;
  /** From the deriving component to the components that hold `input`. Empty for `FROM stream`. */
  path: Hop[];
  input: Column;
  /** Its windows. Null when it has none: a regular output that reads a regular input sample by sample. */
  cycle: Cycle | null;
  /** Rolls one target up over a window. `LAST` where the input is read as it is, or only members are counted. */
  function: RollupFunction;
  /** Whether a move inside a window splits it: the function is not `LAST`, and the input is regular or finer. */
  splits: boolean;
  /** Whether the function that was written, or else the input's `ROLLUP`, gives an amount. */
  amount: boolean;
  fan: Fan;
  requireAll: boolean;
  fillForward: boolean;
}
