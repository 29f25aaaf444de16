// A catalog is stored as DDL text and ids, which mean the same to every release, and is checked again on loading.
import assert from "node:assert";
import type { AnchorYear } from "../time/cycles.ts";
import { calendarDdl } from "./calendar-ddl.ts";
import { changeCalendar, newCalendar } from "./calendar-draft.ts";
import { checkCatalog } from "./check/catalog.ts";
import type { Catalog } from "./definitions.ts";
import { applySettings, type Draft, type DraftTable, newTable } from "./draft.ts";
import { parseDdl } from "./syntax/parser.ts";

/** A migration that changes the rules raises it, which stops the older servers that are still running. */
const VERSION = 2;

interface StoredCatalog {
  version: number;
  nextId: number;
  /** The statements that create the cycles and time filters. */
  calendar?: string[];
  templates: StoredTemplate[];
}

interface StoredTemplate {
  id: number;
  ddl: string;
  /** In the order of the DDL's columns. */
  columnIds: number[];
}

export const EMPTY_CATALOG: Catalog = {
  templates: new Map(),
  columns: new Map(),
  cycles: new Map(),
  filters: new Map(),
  nextId: 1,
  objections: [],
};

export const saveCatalog = (catalog: Catalog): string => JSON.stringify(storedFormOf(catalog));

export function loadCatalog(json: string): Catalog {
  const stored: StoredCatalog = JSON.parse(json);
  assert(stored.version <= VERSION, `the catalog has format ${stored.version}; upgrade Headrace to open it`);
  return checkCatalog(restoreDraft(stored));
}

/** A new draft that checks to the same catalog. */
export const draftOf = (catalog: Catalog): Draft => restoreDraft(storedFormOf(catalog));

export function setAnchorYear(catalog: Catalog, tables: ReadonlySet<string>, year: AnchorYear): Catalog {
  const draft = draftOf(catalog);
  for (const table of draft.tables.values()) if (tables.has(table.name)) table.anchorYear = year;
  return checkCatalog(draft);
}

function storedFormOf(catalog: Catalog): StoredCatalog {
  return {
    version: VERSION,
    nextId: catalog.nextId,
    calendar: calendarDdl(catalog),
    templates: [...catalog.templates.values()].map(({ id, ddl, columns }) => ({
      id,
      ddl,
      columnIds: [...columns.values()].map((column) => column.id),
    })),
  };
}

function restoreDraft({ nextId, calendar = [], templates }: StoredCatalog): Draft {
  const tables = new Map(templates.map(restoreTable).map((table) => [table.name, table]));
  const draft: Draft = { ...newCalendar(), tables, nextId, drops: new Map() };
  for (const statement of calendar.flatMap(parseDdl)) {
    assert(!("table" in statement));
    changeCalendar(draft, statement);
  }
  return draft;
}

function restoreTable({ id, ddl, columnIds }: StoredTemplate): DraftTable {
  const [statement] = parseDdl(ddl);
  assert(statement?.kind === "createTable");
  const table = newTable(id, statement.table.text);
  applySettings(table, statement.settings);
  for (const [position, syntax] of statement.columns.entries()) {
    const columnId = columnIds[position];
    assert(columnId);
    table.columns.set(syntax.name.text, { id: columnId, syntax, touched: false });
  }
  return table;
}
