import { and, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import type { Transaction } from "./database.ts";
import { components } from "./schema.ts";
import { array, given, select } from "./statements.ts";

export type ComponentRow = typeof components.$inferSelect;
export type ComponentName = Pick<ComponentRow, "template" | "id">;

const NAME = { template: "int4", id: "text" } as const;

/** Null for those that do not exist. */
export async function findComponents(tx: Transaction, names: readonly ComponentName[]) {
  const rows = await select<ComponentRow>(
    tx,
    sql`select c.* from ${given(names, NAME)}
      left join lateral (select * from components where template = given.template and id = given.id limit 1) c on true
      order by n`,
  );
  return rows.map((row) => (row.key === null ? null : row));
}

export function componentsByKey(tx: Transaction, keys: readonly number[]) {
  return select<ComponentRow>(tx, sql`select * from components where key = any(${array("int8", keys)}) order by key`);
}

/** Gives those that did not exist. Their keys follow the order given. */
export function insertComponents(tx: Transaction, names: readonly ComponentName[]) {
  return select<ComponentRow>(
    tx,
    sql`insert into components (template, id) select template, id from ${given(names, NAME)}
      where not exists (select from components where template = given.template and id = given.id)
      order by n on conflict do nothing returning *`,
  );
}

const SETTINGS = { name: "text", folder: "text", zone: "text" } as const;

/** As `insertComponents`, with each one's name, folder and zone. */
export function insertCopies(tx: Transaction, copies: readonly Omit<ComponentRow, "key" | "uuid">[]) {
  return select<ComponentRow>(
    tx,
    sql`insert into components (template, id, name, folder, zone)
      select template, id, name, folder, zone from ${given(copies, { ...NAME, ...SETTINGS })}
      order by n on conflict do nothing returning *`,
  );
}

export async function updateComponentRows(tx: Transaction, rows: readonly ComponentRow[]): Promise<void> {
  await tx.execute(
    sql`update components set name = given.name, folder = given.folder, zone = given.zone
      from ${given(rows, { key: "int8", ...SETTINGS })} where components.key = given.key`,
  );
}

export interface ComponentFilter {
  templates: readonly number[] | null;
  folder: string | null;
  hasOwnZone: boolean | null;
}

export async function pageOfComponents(tx: Transaction, filter: ComponentFilter, after: number, limit: number) {
  const { templates, folder, hasOwnZone } = filter;
  return await tx
    .select()
    .from(components)
    .where(
      and(
        templates === null ? undefined : inArray(components.template, [...templates]),
        hasOwnZone === null ? undefined : sql`(zone is not null) = ${hasOwnZone}`,
        isUnder(folder),
        gt(components.key, after),
      ),
    )
    .orderBy(components.key)
    .limit(limit);
}

/** The components that a link's value names, by id or by UUID. */
export function namedBy(template: SQL | number, target: SQL): SQL {
  return sql`(select key, zone from components where template = ${template} and id = ${target}
    union all select key, zone from components
      where length(${target}) = 36 and uuid = ${target} and template + 0 = ${template})`;
}

export function componentsNamedBy(tx: Transaction, template: number, targets: readonly string[]) {
  return select<{ target: string; key: number; zone: string | null }>(
    tx,
    sql`select target, c.* from unnest(${array("text", targets)}) target, lateral ${namedBy(template, sql`target`)} c`,
  );
}

export async function deleteComponentRows(tx: Transaction, template: number, ids: readonly string[]) {
  return select<ComponentRow>(
    tx,
    sql`delete from components where template = ${template} and id = any(${array("text", ids)}) returning *`,
  );
}

export async function deleteComponentsOfTemplate(tx: Transaction, template: number): Promise<void> {
  await tx.delete(components).where(eq(components.template, template));
}

export const keysOfTemplate = (template: number): SQL =>
  sql`array(select key from components where template = ${template})`;

export function componentsOfTemplate(tx: Transaction, template: number) {
  return select<{ key: number; zone: string | null }>(
    tx,
    sql`select key, zone from components where template = ${template}`,
  );
}

/** Whether a component is in or under a folder. `0` is the character after `/`. */
export function isUnder(folder: string | null): SQL {
  if (folder === null || folder === "/") return sql`true`;
  return sql`folder >= ${folder} and folder < ${`${folder}0`} and (folder = ${folder} or folder >= ${`${folder}/`})`;
}

/** In the order of their keys. A null folder stands for all. */
export function componentsUnder(tx: Transaction, template: number, folder: string | null) {
  return select<{ key: number; zone: string | null }>(
    tx,
    sql`select key, zone from components where template = ${template} and ${isUnder(folder)} order by key`,
  );
}

export function componentRowsUnder(tx: Transaction, template: number, folder: string) {
  return select<ComponentRow>(
    tx,
    sql`select * from components where template = ${template} and ${isUnder(folder)} order by key`,
  );
}
