// Finds components by their settings and links.
import {
  type ComponentFilter,
  countComponentRows,
  findComponents,
  pageOfComponents,
  pageOfFolders,
} from "../../../db/queries/components.ts";
import { Refusal } from "../../errors.ts";
import type { Template } from "../../language/definitions.ts";
import type { Context } from "../model/context.ts";
import { checkFolder, checkId, isId, shown, templateNamed, toComponent } from "../model/names.ts";
import type { Component, ComponentSearch, ComponentsRequest } from "../model/nouns.ts";
import { linksNamed } from "./links.ts";

export interface FoldersRequest {
  template: string | null;
  folder: string;
  after: string | null;
  first: number;
}

async function linkFilterOf({ tx, catalog, now }: Context, { template, linkedTo }: ComponentSearch) {
  if (!linkedTo) return null;
  const target = templateNamed(catalog, linkedTo.template);
  const columns = linksNamed(catalog, template, linkedTo.link, target).map(({ id }) => id);
  checkId(linkedTo.component);
  const [row] = await findComponents(tx, [{ template: target.id, id: linkedTo.component }]);
  return { columns, targets: row ? [row.id, row.uuid] : [linkedTo.component], at: linkedTo.at ?? now };
}

export async function filterOf(context: Context, search: ComponentSearch): Promise<ComponentFilter> {
  const { catalog } = context;
  const folder = search.folder == null ? null : checkFolder(search.folder);
  const name = search.name || null;
  if (name !== null && !isId(name)) {
    throw new Refusal("BAD_VALUE", `cannot search for ${shown(name)}; give a shorter, well-formed text without NUL`);
  }
  // The index of folders begins with the template.
  const every = folder === null ? null : [...catalog.templates.values()].map(({ id }) => id);
  const templates = search.template === null ? every : [templateNamed(catalog, search.template).id];
  return {
    templates,
    folder,
    name,
    hasOwnZone: search.hasOwnZone ?? null,
    linked: await linkFilterOf(context, search),
  };
}

export async function listComponents(context: Context, page: ComponentsRequest): Promise<Component[]> {
  const templates = new Map([...context.catalog.templates.values()].map((template) => [template.id, template]));
  const rows = await pageOfComponents(
    context.tx,
    await filterOf(context, page),
    page.after ?? 0,
    page.first,
    page.skip ?? 0,
  );
  return rows.map((row) => toComponent(templates.get(row.template) as Template, row));
}

export const countComponents = async (context: Context, search: ComponentSearch): Promise<number> =>
  countComponentRows(context.tx, await filterOf(context, search));

export async function listFolders(context: Context, { after, first, ...search }: FoldersRequest) {
  return pageOfFolders(context.tx, await filterOf(context, search), after === null ? "" : checkFolder(after), first);
}
