// Definitions as a user writes them, before any default is applied.
import type { Cycle } from "./cycles.ts";
import type { Filter } from "./filters.ts";

export type Value = number | string | null;

export type Count = "NONGAPCOUNT" | "INTVLCOUNT" | "GAPCOUNT";
type Plain = "SUM" | "AVG" | "MIN" | "MAX" | "FIRST" | "LAST";
export type Rollup = Plain | Count | "TWA" | "INTEGRAL" | "DELTA" | "MIN_TIME" | "MAX_TIME";
export type Fan = "NONE" | "SUM" | "AVG" | "MIN" | "MAX" | "CARDINALITYCOUNT" | "NONNULLCARDINALITYCOUNT";

/** `template` is where the hop arrives. */
export type Hop =
  | { kind: "forward"; template: string; link: string }
  | { kind: "reverse"; template: string; link: string }
  | { kind: "fixed"; template: string; id: string }
  | { kind: "all"; template: string; folder?: string };

export interface Variable {
  name: string;
  path: Hop[];
  stream: string;
  cycle?: Cycle;
  /** An `INTEGRAL` is per hour. */
  function?: Rollup;
  fan?: Fan;
  requireAll?: boolean;
  fill?: boolean;
  maxAgeMs?: number;
  /** `SPREAD` or `NO_SPREAD`. */
  spread?: boolean;
  /** The n of `OFFSET -n`. */
  lag?: number;
  filter?: Filter;
  default?: number | string;
}

/** What a formula sees in one row. */
export interface Scope {
  /** The variables, in the order in which they are declared. */
  values: Value[];
  time: number;
  last: number;
  zone: string;
  previous: Scope | undefined;
  lookup(map: string, key: Value, time: number): Value;
}

export type FormulaType = "number" | "text";

export interface Formula {
  text: string;
  takes: FormulaType[];
  gives: FormulaType;
  evaluate: (scope: Scope) => Value;
  /** The order of its arithmetic is not fixed, so the last bits may differ. */
  isInexact?: boolean;
  /** A difference in an operand's last bits can change its result outright. */
  isBrittle?: boolean;
  /** The only rows in which its meaning is stated. */
  needs?: "intervals" | "whole days";
  /** The part of it that reads only the first variable. */
  alone?: Formula;
  /** What its text names. */
  cycle?: Cycle;
  filter?: Filter;
  map?: string;
}

export interface Derivation {
  formula: Formula;
  variables: Variable[];
  allowNulls?: boolean;
  arrival?: "ALL_ARRIVE" | "ANY_ARRIVE";
  effective?: number;
  untilNow?: boolean;
}

export type Type = "DOUBLE" | "FLOAT" | "LONG" | "INTEGER" | "STRING";

/** The model's numbers are all far below 2^31. */
export function holdsExactly(type: Type, value: Value): boolean {
  if (typeof value !== "number") return value === null || type === "STRING";
  return type === "DOUBLE" || (type === "FLOAT" ? Math.fround(value) === value : type !== "STRING" && value % 1 === 0);
}

export interface Column {
  template: string;
  name: string;
  type: Type;
  /** A cycle makes it an interval stream. */
  kind?: "REGULAR" | "POINT" | Cycle;
  rollup?: Rollup;
  references?: string;
  counter?: boolean;
  wraps?: number;
  restarts?: boolean;
  /** For each hour. */
  maxRate?: number;
  min?: number;
  max?: number;
  derivation?: Derivation;
}

export type DerivedColumn = Column & { derivation: Derivation };

/** Every column of every template. */
export type Schema = Column[];

/** By template, for those that name one. */
export type Zones = Record<string, string | undefined>;

export const isDerived = (column: Column): column is DerivedColumn => column.derivation !== undefined;

export const findColumn = (schema: Schema, template: string, name: string) =>
  schema.find((each) => each.template === template && each.name === name);

export function columnOf(schema: Schema, template: string, name: string): Column {
  const column = findColumn(schema, template, name);
  if (!column) throw new Error(`The model has no column ${template}.${name}.`);
  return column;
}

export const templateRead = (column: Column, variable: Variable) => variable.path.at(-1)?.template ?? column.template;

export const inputOf = (schema: Schema, column: Column, variable: Variable) =>
  columnOf(schema, templateRead(column, variable), variable.stream);

/** The inputs and links that a column reads. Undefined for one that the schema lacks. */
export const precedentsOf = (schema: Schema, column: Column) =>
  (column.derivation?.variables ?? []).flatMap((variable) => [
    findColumn(schema, templateRead(column, variable), variable.stream),
    ...variable.path.flatMap((hop, i) => {
      const owner = hop.kind === "forward" ? (variable.path[i - 1] ?? column) : hop;
      return "link" in hop ? [findColumn(schema, owner.template, hop.link)] : [];
    }),
  ]);

export const isVia = (variable: Variable) => variable.path.some((hop) => "link" in hop);

export const templatesOf = (schema: Schema) => [...new Set(schema.map((column) => column.template))];
