// Definitions as DDL.
import type { Cycle } from "./cycles.ts";
import { type Column, type Derivation, type Hop, isVia, type Rollup, type Variable } from "./definitions.ts";
import type { Filter } from "./filters.ts";
import { MINUTE } from "./spans.ts";

const WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];

const words = (...parts: (string | false | 0 | undefined)[]) => parts.filter(Boolean).join(" ");

const literal = (value: number | string) => (typeof value === "string" ? `'${value}'` : String(value));

const clause = (keyword: string, value: number | string | undefined) =>
  value !== undefined && `${keyword} ${literal(value)}`;

export const durationText = (ms: number) => `PT${ms / MINUTE}M`;

const rollupDdl = (rollup: Rollup) => (rollup === "INTEGRAL" ? "INTEGRAL PER 'hour'" : rollup);

function hopDdl(hop: Hop) {
  if (hop.kind === "fixed") return `${hop.template}['${hop.id}']`;
  if (hop.kind === "all") return `${hop.template}[${clause("FOLDER", hop.folder) || "*"}]`;
  return hop.kind === "forward" ? `${hop.link}.${hop.template}` : `${hop.template}(${hop.link})`;
}

const variableDdl = (variable: Variable) =>
  words(
    variable.name,
    isVia(variable) ? "VIA" : "FROM",
    [...variable.path.map(hopDdl), variable.stream].join("."),
    clause("CYCLE", variable.cycle?.name),
    variable.function && `FUNCTION ${rollupDdl(variable.function)}`,
    variable.fan && `FAN ${variable.fan}`,
    variable.requireAll && "REQUIRE_ALL",
    variable.fill !== undefined && (variable.fill ? "FILL_FORWARD" : "NO_FILL_FORWARD"),
    variable.maxAgeMs && clause("MAX_AGE", durationText(variable.maxAgeMs)),
    variable.spread !== undefined && (variable.spread ? "SPREAD" : "NO_SPREAD"),
    variable.lag && clause("OFFSET", -variable.lag),
    clause("TIME_FILTER", variable.filter?.name),
    clause("DEFAULT", variable.default),
  );

const derivationDdl = ({ formula, variables, allowNulls, arrival, effective, untilNow }: Derivation) =>
  words(
    formula.text === "a" && variables.length === 1 ? "DERIVED" : clause("DERIVED AS", formula.text),
    variables.length > 0 && `DEPENDS ON (${variables.map(variableDdl).join(", ")})`,
    allowNulls && "ALLOW_NULLS",
    arrival,
    effective !== undefined && clause("EFFECTIVE", new Date(effective).toISOString()),
    untilNow && "UNTIL NOW",
  );

export const columnDdl = (column: Column) =>
  words(
    column.name,
    column.type,
    typeof column.kind === "object" ? clause("INTERVAL BASE_CYCLE", column.kind.name) : column.kind,
    column.rollup && `ROLLUP ${rollupDdl(column.rollup)}`,
    column.references && `REFERENCES ${column.references}`,
    column.counter && words("COUNTER", clause("WRAPS", column.wraps), column.restarts && "RESTARTS"),
    column.counter && column.maxRate && `MAX_RATE ${column.maxRate} PER 'hour'`,
    clause("MIN", column.min),
    clause("MAX", column.max),
    column.derivation && derivationDdl(column.derivation),
  );

export const tableDdl = (template: string, columns: Column[], zone: string | undefined) =>
  words(
    `CREATE TABLE ${template} (${columns.map(columnDdl).join(",\n    ")})`,
    zone && `WITH (TIMEZONE_ID = '${zone}')`,
  );

export const cycleDdl = ({ name, count, unit, anchor, zone }: Cycle) =>
  words(`CREATE CYCLE '${name}' EVERY ${count} ${unit}`, clause("ANCHOR", anchor), clause("TIMEZONE_ID", zone));

export const filterDdl = ({ name, days, hours, months, exceptDates, zone }: Filter) =>
  words(
    `CREATE TIME FILTER '${name}'`,
    days && `DAYS (${days.map((day) => WEEKDAYS[day - 1]).join(", ")})`,
    hours && `HOURS ${hours.map(literal).join(" TO ")}`,
    months && `MONTHS (${months.join(", ")})`,
    exceptDates && `EXCEPT DATES (${exceptDates.map(literal).join(", ")})`,
    clause("TIMEZONE_ID", zone),
  );
