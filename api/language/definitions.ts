// Checked definitions: names are resolved and every default is applied, so the engine decides nothing about them.

import type { AnchorYear, Cycle } from "../time/cycles.ts";
import type { TimeFilter } from "../time/filters.ts";
import type { Formula } from "./formula/formula.ts";
import type { ValueType } from "./value-types.ts";

export type RollupFunction =
  | "SUM"
  | "AVG"
  | "MIN"
  | "MAX"
  | "FIRST"
  | "LAST"
  | "NONGAPCOUNT"
  | "INTVLCOUNT"
  | "GAPCOUNT"
  | "TWA"
  | "INTEGRAL"
  | "DELTA"
  | "MIN_TIME"
  | "MAX_TIME";

export type Fan = "NONE" | "SUM" | "AVG" | "MIN" | "MAX" | "CARDINALITYCOUNT" | "NONNULLCARDINALITYCOUNT";

/** Every template. A catalog is never changed: applying DDL gives a new one. */
export interface Catalog {
  templates: ReadonlyMap<string, Template>;
  /** The columns of all templates, by id. */
  columns: ReadonlyMap<number, Column>;
  /** Those that `CREATE CYCLE` added. */
  cycles: ReadonlyMap<string, Cycle>;
  filters: ReadonlyMap<string, TimeFilter>;
  /** The id of the next template or column. Ids start at 1 and are never reused. */
  nextId: number;
  objections: readonly Objection[];
}

/** What is wrong with a stored definition that would be refused if it were new. It still runs. */
export interface Objection {
  /** Such as `meter.used`. */
  subject: string;
  /** Names the fix. */
  message: string;
  /** Where it is in the statements being applied; null if they did not write it. */
  offset: number | null;
}

export interface Template {
  id: number;
  name: string;
  /** The IANA zone that it names, if any. */
  zone: string | null;
  /** The year whose offset places its cycles that are shorter than a day and have the default anchor. */
  anchorYear: AnchorYear;
  /** Whether the first write to a component creates it. */
  autoCreate: boolean;
  /** Its own bounds on the times of samples: the earliest, and an ISO 8601 duration from the clock to the latest. */
  earliest: number | null;
  ahead: string | null;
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
  kind: "REGULAR" | "INTERVAL" | "POINT";
  /** Set exactly when the kind is `INTERVAL`. */
  cycle: Cycle | null;
  snap: boolean;
  rollup: RollupFunction | null;
  /** The `PER` of its `ROLLUP INTEGRAL`. */
  rollupPerMs: number | null;
  unit: string | null;
  min: number | null;
  max: number | null;
  /** The only values that it takes. An `INTEGER`'s may have names, which a write may give instead. */
  values: { value: number | string; name: string | null }[] | null;
  counter: Counter | null;
  /** Set when the column is a link. */
  references: Template | null;
  /** Whether a link's unlinked time is normal: it says `OPTIONAL`, or references its own table. */
  optional: boolean;
  derivation: Derivation | null;
  /** Its definition as it was written: for a script's output, the whole script. */
  ddl: string;
}

export interface Counter {
  wraps: number | null;
  /** Whether every fall, other than a tiny one, is a reset. */
  restarts: boolean;
  /** A faster step is taken for an exchange of the meter. */
  maxRate: { amount: number; perMs: number } | null;
}

export type ScriptLanguage = "js" | "python";

export interface Script {
  name: string;
  language: ScriptLanguage;
  source: string;
  outputs: Column[];
  /** Null in row mode. */
  series: Paging | null;
}

export interface Paging {
  page: Cycle;
  lookBackMs: number;
  lookAheadMs: number;
  /** Whether Python gets each variable as a DataFrame. */
  frames: boolean;
  /** For each variable, a column that is not stored and holds that variable alone, at its own times. */
  views: (Column & { derivation: Derivation })[];
}

export interface Derivation {
  /** It has exactly one of these two. */
  formula: Formula | null;
  script: Script | null;
  /** In the order that the formula numbers them. */
  variables: Variable[];
  allowNulls: boolean;
  /** A kicker, which has no variables, is always `UNTIL_NOW` and always has `effective`. */
  arrival: "ALL_ARRIVE" | "ANY_ARRIVE" | "UNTIL_NOW";
  effective: number | null;
  /** Stale rows wait for its next boundary. */
  schedule: Cycle | null;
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
  | { kind: "fixed"; template: Template; component: string }
  /** To every component of a template, or to those now in or under a folder, at all times. */
  | { kind: "all"; template: Template; folder: string | null };

export interface Variable {
  name: string;
  /** From the deriving component to the components that hold `input`. Empty for `FROM stream`. */
  path: Hop[];
  input: Column;
  /** Its windows. Null when it has none: a point input, or a regular output that reads a regular input sample by sample. */
  cycle: Cycle | null;
  /** Rolls one target up over a window. `LAST` where the input is read as it is, or only members are counted. */
  function: RollupFunction;
  /** Whether its windows take the `LAST` of a regular input only because no function was stated. */
  lastByDefault: boolean;
  /** Whether a move inside a window splits it: it is spread, or a function other than `LAST` reads a finer input. */
  splits: boolean;
  /** What it shares out by time: a `DELTA`'s steps among windows, links and filters, or long intervals among links. */
  spread: "steps" | "intervals" | null;
  /** Whether it says `SPREAD`, which accepts a shared interval without a notice. */
  saysSpread: boolean;
  /** Whether the function that was written, or else the input's `ROLLUP`, gives an amount. */
  amount: boolean;
  fan: Fan;
  requireAll: boolean;
  /** False for a point input, which holds by its nature. */
  fillForward: boolean;
  /** The unit of time of an `INTEGRAL`. */
  perMs: number | null;
  maxAgeMs: number | null;
  /** Whether the clock stands in for a row's last millisecond, until that has come, when `MAX_AGE` is measured. */
  agesByClock: boolean;
  /** How many windows, or values, earlier: 1 for `OFFSET -1`, and 0 without one. */
  lag: number;
  filter: TimeFilter | null;
  /** A boolean is 0 or 1, and a time is epoch milliseconds. */
  default: number | string | null;
}

export type DerivedColumn = Column & { derivation: Derivation };
