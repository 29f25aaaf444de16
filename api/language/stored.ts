// A catalog is stored as DDL text and ids, which mean the same to every release, and is checked again on loading.
import assert from "node:assert";
import { checkCatalog } from "./check/catalog.ts";
import type { Catalog } from "./definitions.ts";
import { applySettings, type Draft, type DraftTable } from "./draft.ts";
import { parseDdl } from "./syntax/parser.ts";

const VERSION = 1;

interface StoredCatalog {
  version: number;
  nextId: number;
  templates: StoredTemplate[];
}

interface StoredTemplate {
  id: number;
  ddl: string;
  /** In the order of the DDL's columns. */
  columnIds: number[];
}

export const EMPTY_CATALOG: Catalog = { templates: new Map(), columns: new Map(), nextId: 1 };

export const saveCatalog = (catalog: Catalog): string => JSON.stringify(storedFormOf(catalog));

export function loadCatalog(json: string): Catalog {
  const stored: StoredCatalog = JSON.parse(json);
  assert(stored.version === VERSION, `the catalog has format ${stored.version}; upgrade Headrace to open it`);
  return checkCatalog(restoreDraft(stored));
}

/** A new draft that checks to the same catalog. */
export const draftOf = (catalog: Catalog): Draft => restoreDraft(storedFormOf(catalog));

function storedFormOf({ nextId, templates }: Catalog): StoredCatalog {
  return {
    version: VERSION,
    nextId,
    templates: [...templates.values()].map(({ id, ddl, columns }) => ({
      id,
      ddl,
      columnIds: [...columns.values()].map((column) => column.id),
    })),
  };
}

function restoreDraft({ nextId, templates }: StoredCatalog): Draft {
  return { tables: new Map(templates.map(restoreTable).map((table) => [table.name, table])), nextId, drops: new Map() };
}

function restoreTable({ id, ddl, columnIds }: StoredTemplate): DraftTable {
  const [statement] = parseDdl(ddl);
  assert(statement?.kind === "createTable");
  const table: DraftTable = { id, name: statement.table.text, zone: null, columns: new Map() };
  applySettings(table, statement.settings);
  for (const [position, syntax] of statement.columns.entries()) {
    const columnId = columnIds[position];
    assert(columnId);
    table.columns.set(syntax.name.text, { id: columnId, syntax, touched: false });
  }
  return table;
}
