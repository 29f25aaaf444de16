// Templates as syntax, which statements edit. Nothing here looks across tables: that waits for the last statement.
import { isAhead } from "../time/bounds.ts";
import { ANCHOR_YEARS, type AnchorYear, DEFAULT_ANCHOR_YEAR } from "../time/cycles.ts";
import { type Calendar, changeCalendar } from "./calendar-draft.ts";
import { booleanOf, expected, quoted, textOf, timeOf } from "./check/literals.ts";
import { oneOf } from "./check/words.ts";
import { withStart } from "./kickers.ts";
import { didYouMean, Mistake } from "./mistakes.ts";
import { columnsOfScript } from "./syntax/scripts.ts";
import type { ColumnSyntax, Literal, ScriptSyntax, Setting, Statement, Word } from "./syntax/tree.ts";

export interface Draft extends Calendar {
  tables: Map<string, DraftTable>;
  nextId: number;
  /** The offset of the last statement that dropped each `table` or `table.column`. */
  drops: Map<string, number>;
}

export interface DraftTable {
  id: number;
  name: string;
  zone: Word | null;
  anchorYear: AnchorYear;
  autoCreate: boolean;
  /** As it was written, since a time without an offset follows the zone. */
  earliest: Word | null;
  ahead: string | null;
  columns: Map<string, DraftColumn>;
}

export interface DraftColumn {
  id: number;
  syntax: ColumnSyntax;
  /** Whether the statements being applied wrote it. If not, its offsets do not point into their text. */
  touched: boolean;
}

const isDefault = ({ kind, text }: Literal) => kind === "name" && text.toUpperCase() === "DEFAULT";

function aheadOf({ text, offset }: Word): string {
  if (isAhead(text.toUpperCase())) return text.toUpperCase();
  throw new Mistake(`\`${text}\` is not a duration; write one such as 'P10Y', 'P30D' or 'PT1H'`, offset);
}

const SETTINGS = {
  TIMEZONE_ID: (table: DraftTable, value: Literal): void => {
    table.zone = textOf(value);
  },
  ANCHOR_YEAR: (table: DraftTable, value: Literal): void => {
    const year = ANCHOR_YEARS.find((each) => value.kind === "number" && Number(value.text) === each);
    if (!year) throw expected(ANCHOR_YEARS.join(" or "), value);
    table.anchorYear = year;
  },
  AUTO_CREATE: (table: DraftTable, value: Literal): void => {
    table.autoCreate = booleanOf(value);
  },
  EARLIEST: (table: DraftTable, value: Literal): void => {
    table.earliest = isDefault(value) ? null : textOf(value);
    // Refuses what is no time, even if a later statement replaces it.
    if (table.earliest) timeOf(table.earliest, null);
  },
  AHEAD: (table: DraftTable, value: Literal): void => {
    table.ahead = isDefault(value) ? null : aheadOf(textOf(value));
  },
};

export const newTable = (id: number, name: string): DraftTable => ({
  id,
  name,
  zone: null,
  anchorYear: DEFAULT_ANCHOR_YEAR,
  autoCreate: true,
  earliest: null,
  ahead: null,
  columns: new Map(),
});

export function applySettings(table: DraftTable, settings: Setting[]): void {
  const seen = new Set<string>();
  for (const { name, value } of settings) {
    const setting = oneOf("setting", name, Object.keys(SETTINGS) as (keyof typeof SETTINGS)[]);
    if (seen.has(setting)) throw new Mistake(`${setting} is given twice; keep one`, name.offset);
    seen.add(setting);
    SETTINGS[setting](table, value);
  }
}

export function tableNamed<Table>(tables: ReadonlyMap<string, Table>, { text, offset }: Word): Table {
  const table = tables.get(text);
  if (table) return table;
  throw new Mistake(
    `no table \`${text}\`${didYouMean(text, tables.keys()) || "; create it with CREATE TABLE"}`,
    offset,
  );
}

export function streamNamed<Stream>(
  { name, columns }: { name: string; columns: ReadonlyMap<string, Stream> },
  { text, offset }: Word,
): Stream {
  const stream = columns.get(text);
  if (stream) return stream;
  const fix = didYouMean(text, columns.keys()) || `; it has ${[...columns.keys()].join(", ") || "none"}`;
  throw new Mistake(`no stream \`${text}\` on ${name}${fix}`, offset);
}

function addColumn(draft: Draft, table: DraftTable, syntax: ColumnSyntax, id = draft.nextId++): void {
  const { text, offset } = syntax.name;
  if (table.columns.has(text)) {
    throw new Mistake(`${table.name} already has a stream \`${text}\`; use another name, or ALTER COLUMN`, offset);
  }
  const { script } = syntax;
  if (script && outputsOf(table, script.name).some((output) => output.syntax.script !== script)) {
    const message = `${table.name} already has a script \`${script.name.text}\`; use another name, or ALTER SCRIPT`;
    throw new Mistake(message, script.name.offset);
  }
  table.columns.set(text, { id, syntax, touched: true });
}

const outputsOf = ({ columns }: DraftTable, script: Word): DraftColumn[] =>
  [...columns.values()].filter(({ syntax }) => syntax.script?.name.text === script.text);

function plainColumnNamed(table: DraftTable, name: Word, verb: "ALTER" | "DROP"): DraftColumn {
  const column = streamNamed(table, name);
  const script = column.syntax.script?.name.text;
  if (script)
    throw new Mistake(`\`${name.text}\` is an output of a script; write ${verb} SCRIPT ${script}`, name.offset);
  return column;
}

/** Outputs that keep their names keep their ids, and so their rows until they are derived again. */
function replaceScript(
  draft: Draft,
  table: DraftTable,
  name: Word,
  script: ScriptSyntax | null,
  at: { now: number; offset: number },
): void {
  const old = new Map(outputsOf(table, name).map((output) => [output.syntax.name.text, output]));
  const [first] = old.values();
  if (!first) {
    const names = [...table.columns.values()].flatMap(({ syntax }) => syntax.script?.name.text ?? []);
    throw new Mistake(`no script \`${name.text}\` on ${table.name}${didYouMean(name.text, names)}`, name.offset);
  }
  for (const output of old.keys()) table.columns.delete(output);
  for (const column of script ? columnsOfScript(script) : []) {
    addColumn(draft, table, withStart(column, at.now, first.syntax), old.get(column.name.text)?.id);
    old.delete(column.name.text);
  }
  for (const output of old.keys()) draft.drops.set(`${table.name}.${output}`, at.offset);
}

function createTable(draft: Draft, { text, offset }: Word): DraftTable {
  if (draft.tables.has(text)) {
    throw new Mistake(`table \`${text}\` already exists; use another name, or ALTER TABLE`, offset);
  }
  const table = newTable(draft.nextId++, text);
  draft.tables.set(text, table);
  return table;
}

export function applyStatement(draft: Draft, statement: Statement, now: number): void {
  if (!("table" in statement)) {
    changeCalendar(draft, statement);
    return;
  }
  const table =
    statement.kind === "createTable" ? createTable(draft, statement.table) : tableNamed(draft.tables, statement.table);
  switch (statement.kind) {
    case "createTable":
      for (const column of statement.columns) addColumn(draft, table, withStart(column, now));
      applySettings(table, statement.settings);
      break;
    case "dropTable":
      draft.tables.delete(table.name);
      draft.drops.set(table.name, statement.offset);
      break;
    case "addColumn":
      addColumn(draft, table, withStart(statement.column, now));
      break;
    case "alterColumn": {
      const { id, syntax } = plainColumnNamed(table, statement.column.name, "ALTER");
      table.columns.set(syntax.name.text, { id, syntax: withStart(statement.column, now, syntax), touched: true });
      break;
    }
    case "dropColumn":
      plainColumnNamed(table, statement.name, "DROP");
      table.columns.delete(statement.name.text);
      draft.drops.set(`${table.name}.${statement.name.text}`, statement.offset);
      break;
    case "addScript":
      for (const column of columnsOfScript(statement.script)) addColumn(draft, table, withStart(column, now));
      break;
    case "alterScript":
      replaceScript(draft, table, statement.script.name, statement.script, { now, offset: statement.offset });
      break;
    case "dropScript":
      replaceScript(draft, table, statement.name, null, { now, offset: statement.offset });
      break;
    case "set":
      applySettings(table, statement.settings);
      break;
  }
}

/** The table's `CREATE TABLE` statement, with each column as its author wrote it. */
export function printTable({ name, zone, anchorYear, autoCreate, earliest, ahead, columns }: DraftTable): string {
  // A script's outputs lie together, and each has the whole script's text.
  const lines = [...new Set([...columns.values()].map(({ syntax }) => `\n  ${syntax.text}`))];
  const settings = [
    zone && `TIMEZONE_ID = ${quoted(zone.text)}`,
    anchorYear !== DEFAULT_ANCHOR_YEAR && `ANCHOR_YEAR = ${anchorYear}`,
    !autoCreate && "AUTO_CREATE = false",
    earliest && `EARLIEST = ${quoted(earliest.text)}`,
    ahead && `AHEAD = ${quoted(ahead)}`,
  ]
    .filter(Boolean)
    .join(", ");
  return `CREATE TABLE ${name} (${lines.join(",")}\n)${settings && ` WITH (${settings})`};`;
}
