import { insertChanges } from "../../db/changes.ts";
import {
  type ComponentName,
  type ComponentRow,
  deleteComponentRows,
  findComponents,
  insertComponents,
  pageOfComponents,
} from "../../db/components.ts";
import { takeLinkRowsOfComponents } from "../../db/links.ts";
import { removeStreams } from "../../db/removal.ts";
import type { Template } from "../language/definitions.ts";
import type { Component, Stream, StreamRef } from "./api.ts";
import { componentChanges, linkChange, recordChanges } from "./changes.ts";
import type { Context } from "./context.ts";
import { checkId, isId, templateNamed, toComponent } from "./names.ts";
import { derivedAmong, readersOf } from "./readers.ts";

/** Gives those that did not exist. */
export async function addComponents(
  { tx, catalog }: Context,
  names: readonly ComponentName[],
): Promise<ComponentRow[]> {
  if (names.length === 0) return [];
  const created = await insertComponents(tx, names);
  const deriving = new Set(derivedAmong(catalog.columns).map((column) => column.template.id));
  const noticed = created.filter(({ template }) => deriving.has(template) || readersOf(catalog, template).length > 0);
  await insertChanges(tx, noticed.flatMap(componentChanges));
  return created;
}

export async function createComponents(
  context: Context,
  templateName: string,
  ids: readonly string[],
): Promise<number> {
  const template = templateNamed(context.catalog, templateName).id;
  ids.forEach(checkId);
  const names = [...new Set(ids)].map((id) => ({ template, id }));
  return (await addComponents(context, names)).length;
}

export async function deleteComponents(
  context: Context,
  templateName: string,
  ids: readonly string[],
): Promise<number> {
  const template = templateNamed(context.catalog, templateName);
  const deleted = await deleteComponentRows(context.tx, template.id, ids.filter(isId));
  const keys = deleted.map(({ key }) => key);
  const derivedColumns = derivedAmong(template.columns).map(({ id }) => id);
  await removeStreams(context.tx, keys, derivedColumns);
  const links = await takeLinkRowsOfComponents(context.tx, keys);
  await recordChanges(context, [...deleted.flatMap(componentChanges), ...links.map(linkChange)]);
  return deleted.length;
}

export async function listComponents(
  { tx, catalog }: Context,
  page: { template: string | null; after: number | null; first: number },
): Promise<Component[]> {
  const only = page.template === null ? null : templateNamed(catalog, page.template).id;
  const templates = new Map([...catalog.templates.values()].map((template) => [template.id, template]));
  const rows = await pageOfComponents(tx, only, page.after ?? 0, page.first);
  return rows.map((row) => toComponent(templates.get(row.template) as Template, row));
}

export async function findStreams({ tx, catalog }: Context, refs: readonly StreamRef[]): Promise<(Stream | null)[]> {
  const columns = refs.map((ref) =>
    isId(ref.component) ? catalog.templates.get(ref.template)?.columns.get(ref.stream) : null,
  );
  const rows = await findComponents(
    tx,
    refs.map((ref, i) =>
      columns[i] ? { template: columns[i].template.id, id: ref.component } : { template: 0, id: "" },
    ),
  );
  return rows.map((row, i) => {
    const column = columns[i];
    return row && column ? { column, component: toComponent(column.template, row) } : null;
  });
}
