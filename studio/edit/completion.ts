import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import type { DefinitionsQuery } from "./operations.generated.ts";
import { NAME, type Region, regionsOf } from "./regions.ts";

type Table = DefinitionsQuery["templates"]["nodes"][number];

const TYPED = /[\p{L}\p{M}\p{N}_]*$/u;
const VARIABLES = new RegExp(String.raw`[(,]\s*(${NAME})\s+(?:FROM|VIA|AS)\b`, "giu");
const TABLES = new RegExp(String.raw`\bTABLE\s+(${NAME})`, "giu");
/** The last step of a path: `link.`, `table.` or `table(link).` */
const STEP = new RegExp(String.raw`(${NAME})(?:\([^()]*\))?\.$`, "u");

const named = (list: { name: string }[], detail: string): Completion[] =>
  list.map(({ name }) => ({ label: name, detail, boost: 1 }));

const columnsOf = ({ name, columns }: Table): Completion[] =>
  columns.map((column) => ({ label: column.name, detail: `column of ${name}`, boost: 2 }));

function namesInDdl({ templates: { nodes: tables }, vocabulary }: DefinitionsQuery, before: string): Completion[] {
  const tableNamed = (name?: string) => tables.filter((table) => table.name === name);
  if (/\b(TABLE|REFERENCES)\s+$/i.test(before)) return named(tables, "table");
  const [, step] = STEP.exec(before.slice(before.lastIndexOf("\n") + 1)) ?? [];
  if (step) {
    const links = tables.flatMap(({ columns }) => columns.filter(({ name }) => name === step));
    const targets = tables.filter(({ name }) => links.some(({ references }) => references === name));
    return [...named(targets, "table"), ...tableNamed(step).flatMap(columnsOf)];
  }
  // A reverse step names a link of the table before its bracket.
  const [, holder] = /(\w+)\($/.exec(before) ?? [];
  const own = holder ?? [...before.matchAll(TABLES)].at(-1)?.[1];
  const keywords = vocabulary.keywords.map((label) => ({ label }));
  return [...tableNamed(own).flatMap(columnsOf), ...named(tables, "table"), ...keywords];
}

function optionsIn(definitions: DefinitionsQuery, { kind, from }: Region, sql: string, at: number): Completion[] {
  const cycles = named(definitions.cycles, "cycle");
  const filters = named(definitions.timeFilters, "time filter");
  if (kind === "ddl") return namesInDdl(definitions, sql.slice(0, at));
  if (kind === "cycle") return cycles;
  if (kind === "filter") return filters;
  if (kind === "comment" || kind === "text") return [];
  const variables = [...sql.matchAll(VARIABLES)].map(([, label = ""]) => ({ label, detail: "variable", boost: 2 }));
  if (kind !== "formula") return variables;
  const isInText = sql.slice(from, at).split('"').length % 2 === 0;
  if (isInText) return [...cycles, ...filters];
  const functions = definitions.vocabulary.functions.map(({ name, usage, summary }) => ({
    label: name,
    detail: usage.slice(name.length),
    info: summary.replace(/`| See \[.*/g, ""),
  }));
  return [...variables, ...functions];
}

export function completion(definitions: DefinitionsQuery): CompletionSource {
  return ({ state, pos, explicit }) => {
    const sql = state.doc.toString();
    const region = regionsOf(sql).find(({ from, to }) => from <= pos && pos <= to);
    const from = pos - (TYPED.exec(sql.slice(state.doc.lineAt(pos).from, pos))?.[0].length ?? 0);
    const isStep = region?.kind === "ddl" && sql[pos - 1] === ".";
    if (!region || (from === pos && !explicit && !isStep)) return null;
    return { from, options: optionsIn(definitions, region, sql, from), validFor: /^[\p{L}\p{M}\p{N}_]*$/u };
  };
}
