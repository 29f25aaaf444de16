import {
  type ComponentName,
  type ComponentRow,
  deleteComponentRows,
  findComponents,
  insertComponents,
} from "../../../db/queries/components.ts";
import { takeLinkRowsOfComponents } from "../../../db/queries/links.ts";
import type { Catalog, Template } from "../../language/definitions.ts";
import { setsOf } from "../invalidate/change-sets.ts";
import { componentChanges, linkChange, recordChanges, storeChanges } from "../invalidate/changes.ts";
import { isOnRoute } from "../invalidate/left-out/routes.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf, derivedAmong } from "../model/dependents.ts";
import { checkId, isId, noComponent, templateNamed, toComponent } from "../model/names.ts";
import type { Stream, StreamRef } from "../model/nouns.ts";
import { deletionOf } from "../model/update.ts";
import { removeStreams } from "../storage/removal.ts";

/** Whether other streams, or their notices, depend on which components of a template exist. */
const isNamedByOthers = (catalog: Catalog, template: number) =>
  dependentsOf(catalog, template).length > 0 || isOnRoute(catalog, template);

/** Tells the deriver of new components. `isEmpty` says that their samples, if any, record their own changes. */
export function announceComponents(
  { tx, catalog }: Context,
  created: readonly ComponentRow[],
  contents: { isEmpty: boolean },
): Promise<void> {
  const deriving = new Set(derivedAmong(catalog.columns).map((column) => column.template.id));
  const noticed = created.filter(({ template }) => deriving.has(template) || isNamedByOthers(catalog, template));
  return storeChanges(tx, setsOf(noticed.flatMap((row) => componentChanges(row, contents))));
}

/** Gives those that did not exist. */
export async function addComponents(context: Context, names: readonly ComponentName[]): Promise<ComponentRow[]> {
  if (names.length === 0) return [];
  const created = await insertComponents(context.tx, names);
  await announceComponents(context, created, { isEmpty: true });
  return created;
}

/** In the order given. Refuses an id that names none. */
export async function existingComponents({ tx }: Context, template: Template, ids: readonly string[]) {
  ids.forEach(checkId);
  const rows = await findComponents(
    tx,
    ids.map((id) => ({ template: template.id, id })),
  );
  return rows.map((row, i) => {
    if (row) return row;
    throw noComponent(template, ids[i] as string);
  });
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
  await removeStreams(context.tx, template, keys);
  for (const { id } of deleted) {
    for (const column of template.columns.values()) context.updates.push(deletionOf(column, id));
  }
  const links = await takeLinkRowsOfComponents(context.tx, keys);
  const gone = deleted.flatMap((row) => componentChanges(row, { isEmpty: false }));
  if (isNamedByOthers(context.catalog, template.id)) await storeChanges(context.tx, setsOf(gone));
  await recordChanges(context, links.map(linkChange));
  return deleted.length;
}

export async function findComponent({ tx, catalog }: Context, templateName: string, id: string) {
  const template = catalog.templates.get(templateName);
  if (!template || !isId(id)) return null;
  const [row] = await findComponents(tx, [{ template: template.id, id }]);
  return row ? toComponent(template, row) : null;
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
