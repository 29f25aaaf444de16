// Definitions as a user writes them, before any default is applied, and their DDL.
import type { Cycle } from "./cycles.ts";

export type Value = number | string | null;

export type Count = "NONGAPCOUNT" | "INTVLCOUNT" | "GAPCOUNT";
export type Rollup = "SUM" | "AVG" | "MIN" | "MAX" | "FIRST" | "LAST" | Count;
export type Fan = "NONE" | "SUM" | "AVG" | "MIN" | "MAX" | "CARDINALITYCOUNT" | "NONNULLCARDINALITYCOUNT";

/** `template` is where the hop arrives. */
export type Hop =
  | { kind: "forward"; template: string; link: string }
  | { kind: "reverse"; template: string; link: string }
  | { kind: "fixed"; template: string; id: string };

export interface Variable {
  name: string;
  path: Hop[];
  stream: string;
  cycle?: Cycle;
  function?: Rollup;
  fan?: Fan;
  requireAll?: boolean;
  fill?: boolean;
}

export interface Formula {
  text: string;
  /** Takes the variables in the order in which they are declared. */
  evaluate: (...variables: (number | null)[]) => number | null;
}

export interface Derivation {
  formula: Formula;
  variables: Variable[];
  allowNulls?: boolean;
  arrival?: "ALL_ARRIVE" | "ANY_ARRIVE";
}

export interface Column {
  template: string;
  name: string;
  type: "DOUBLE" | "LONG" | "STRING";
  /** A cycle makes it an interval stream. */
  kind?: "REGULAR" | Cycle;
  rollup?: Rollup;
  references?: string;
  derivation?: Derivation;
}

export type DerivedColumn = Column & { derivation: Derivation };

/** Every column of every template. */
export type Schema = Column[];

export const isDerived = (column: Column): column is DerivedColumn => column.derivation !== undefined;

export function columnOf(schema: Schema, template: string, name: string): Column {
  const column = schema.find((each) => each.template === template && each.name === name);
  if (!column) throw new Error(`The model has no column ${template}.${name}.`);
  return column;
}

export const inputOf = (schema: Schema, column: Column, variable: Variable) =>
  columnOf(schema, variable.path.at(-1)?.template ?? column.template, variable.stream);

export const isVia = (variable: Variable) => variable.path.some((hop) => hop.kind !== "fixed");

const words = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");

function hopDdl(hop: Hop) {
  if (hop.kind === "fixed") return `${hop.template}['${hop.id}']`;
  return hop.kind === "forward" ? `${hop.link}.${hop.template}` : `${hop.template}(${hop.link})`;
}

const variableDdl = (variable: Variable) =>
  words(
    variable.name,
    isVia(variable) ? "VIA" : "FROM",
    [...variable.path.map(hopDdl), variable.stream].join("."),
    variable.cycle && `CYCLE '${variable.cycle}'`,
    variable.function && `FUNCTION ${variable.function}`,
    variable.fan && `FAN ${variable.fan}`,
    variable.requireAll && "REQUIRE_ALL",
    variable.fill !== undefined && (variable.fill ? "FILL_FORWARD" : "NO_FILL_FORWARD"),
  );

export const columnDdl = ({ name, type, kind, rollup, references, derivation }: Column) =>
  words(
    name,
    type,
    kind && (kind === "REGULAR" ? kind : `INTERVAL BASE_CYCLE '${kind}'`),
    rollup && `ROLLUP ${rollup}`,
    references && `REFERENCES ${references}`,
    derivation && `DERIVED AS '${derivation.formula.text}'`,
    derivation && `DEPENDS ON (${derivation.variables.map(variableDdl).join(", ")})`,
    derivation?.allowNulls && "ALLOW_NULLS",
    derivation?.arrival,
  );

export const templatesOf = (schema: Schema) => [...new Set(schema.map((column) => column.template))];

export const schemaDdl = (schema: Schema) =>
  templatesOf(schema)
    .map((template) => {
      const columns = schema.filter((column) => column.template === template).map(columnDdl);
      return `CREATE TABLE ${template} (\n    ${columns.join(",\n    ")})`;
    })
    .join(";\n  ");
