// A history to play, and its text: a step a line, with UTC times and `_` for null.
import { BUILT_IN } from "./cycles.ts";
import { columnDdl, cycleDdl, filterDdl, tableDdl } from "./ddl.ts";
import { templatesOf, type Value } from "./definitions.ts";
import type { Outcome } from "./derive.ts";
import { MAP } from "./formulas.ts";
import type { Edit, Ref, Setup, Step } from "./store.ts";

export interface Script extends Setup {
  steps: Step[];
  /** The engine's page limit, if not its default. */
  maxIntervals?: number;
  /** Whether writes that follow each other go in one call, so that their streams become stale together. */
  joinsWrites?: boolean;
  /** The seed of a play by several engines at once. */
  interleaving?: number;
}

export const timeText = (time: number) => new Date(time).toISOString().replace(/(:00\.000)?Z$/, "");

const refText = (ref: Ref) => `${ref.template}/${ref.component}/${ref.stream}`;

const valueText = (value: Value) => (value === null ? "_" : JSON.stringify(value));

const samplesText = (samples: [number, Value][]) =>
  samples.map(([time, value]) => ` ${timeText(time)}=${valueText(value)}`).join("");

/** The custom cycles and the filters that any of the script's definitions names. */
function calendarsOf({ schema, steps }: Script) {
  const columns = [...schema, ...steps.flatMap((step) => ("column" in step ? [step.column] : []))];
  const users = columns.flatMap(({ derivation }) => (derivation ? [derivation.formula, ...derivation.variables] : []));
  const cycles = [...columns.map(({ kind }) => kind), ...users.map(({ cycle }) => cycle)];
  return {
    cycles: [...new Set(cycles.filter((each) => typeof each === "object"))].filter((each) => !BUILT_IN.includes(each)),
    filters: [...new Set(users.flatMap(({ filter }) => filter ?? []))],
  };
}

/** The names that would clash with another script's. */
export function namesIn(script: Script): string[] {
  const { cycles, filters } = calendarsOf(script);
  return [...templatesOf(script.schema), ...[...cycles, ...filters].map(({ name }) => name), MAP];
}

export function setupDdl(script: Script): string {
  const { cycles, filters } = calendarsOf(script);
  const columnsOf = (name: string) => script.schema.filter(({ template }) => template === name);
  const tables = templatesOf(script.schema).map((name) => tableDdl(name, columnsOf(name), script.zones[name]));
  return [...cycles.map(cycleDdl), ...filters.map(filterDdl), ...tables].join(";\n  ");
}

export function teardownDdl(script: Script): string {
  const { cycles, filters } = calendarsOf(script);
  return [
    ...templatesOf(script.schema).map((name) => `DROP TABLE ${name}`),
    ...cycles.map(({ name }) => `DROP CYCLE '${name}'`),
    ...filters.map(({ name }) => `DROP TIME FILTER '${name}'`),
  ].join("; ");
}

export function stepDdl(step: Edit | Extract<Step, { kind: "rezone" }>): string {
  if (step.kind === "rezone") return `ALTER TABLE ${step.template} SET (TIMEZONE_ID = '${step.zone}')`;
  const { kind, column } = step;
  return `ALTER TABLE ${column.template} ${kind.toUpperCase()} COLUMN ${kind === "drop" ? column.name : columnDdl(column)}`;
}

export function stepText(step: Step): string {
  switch (step.kind) {
    case "write":
      return `write ${refText(step.ref)}${samplesText(step.samples)}`;
    case "write now":
      return `write ${refText(step.ref)} now ${valueText(step.value)}`;
    case "delete":
      return `delete ${refText(step.ref)} ${timeText(step.from)} ${timeText(step.to)}`;
    case "create":
    case "remove":
      return `${step.kind} ${step.template} ${step.id}`;
    case "update":
      return `update ${step.template} ${step.id} ${step.zone ? `zone ${step.zone}` : `folder ${step.folder}`}`;
    case "load":
      return `load ${step.map} ${timeText(step.time)} ${JSON.stringify(step.entries)}`;
    case "unload":
      return `unload ${step.map} ${timeText(step.time)}`;
    case "clock":
      return `clock ${timeText(step.time)}`;
    case "settle":
      return "settle";
    default:
      return `ddl ${stepDdl(step)}`;
  }
}

export const scriptText = (script: Script) =>
  [
    `# from clock ${timeText(script.now)}, maxIntervals ${script.maxIntervals ?? "by default"}${script.joinsWrites ? ", writes joined" : ""}`,
    `ddl ${setupDdl(script)}`,
    ...script.steps.map(stepText),
  ].join("\n");

export function outcomeText(ref: Ref, { samples, state, calculatedUpTo }: Outcome): string {
  const upTo = calculatedUpTo === null ? "" : ` ${timeText(calculatedUpTo)}`;
  return `${refText(ref)} ${state}${upTo}:${samplesText(samples)}`;
}
