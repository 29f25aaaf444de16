import { and, gt, inArray, type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { components } from "../schema.ts";
import { changeGraph } from "./graph-log.ts";
import type { Head } from "./heads.ts";
import { array, given, type StreamKey, select } from "./statements.ts";

export type ComponentRow = typeof components.$inferSelect;
export type ComponentName = Pick<ComponentRow, "template" | "id">;

const NAME = { template: "int4", id: "text" } as const;

const changeComponents = (tx: Transaction, statement: SQL, result = sql`select * from changed order by key`) =>
  changeGraph<ComponentRow>(
    tx,
    sql`${statement} returning components.*`,
    sql`template, key, id, uuid, null::float8`,
    result,
  );

/** Null for those that do not exist. */
export async function findComponents(tx: Transaction, names: readonly ComponentName[]) {
  const rows = await select<ComponentRow>(
    tx,
    sql`select c.* from ${given(names, NAME)}
      left join lateral (select * from components where id = given.id and template + 0 = given.template limit 1) c on true
      order by n`,
  );
  return rows.map((row) => (row.key === null ? null : row));
}

export function componentsByKey(tx: Transaction, keys: readonly number[]) {
  return select<ComponentRow>(tx, sql`select * from components where key = any(${array("int8", keys)}) order by key`);
}

type Brief = Pick<ComponentRow, "key" | "id" | "zone">;

export function briefsWithKeys(tx: Transaction, template: number, keys: Float64Array) {
  return select<Brief>(
    tx,
    sql`select key, id, zone from components where key = any(${array("int8", [...keys])}) and template + 0 = ${template}`,
  );
}

export function briefsWithIds(tx: Transaction, template: number, ids: readonly string[]) {
  return select<Brief>(
    tx,
    sql`select key, id, zone from components where id = any(${array("text", ids)}) and template + 0 = ${template}`,
  );
}

/** Gives those that did not exist. Their keys follow the order given. */
export function insertComponents(tx: Transaction, names: readonly ComponentName[]) {
  return changeComponents(
    tx,
    sql`insert into components (template, id) select template, id from ${given(names, NAME)}
      where (select true from components where id = given.id and template + 0 = given.template) is null
      order by n on conflict do nothing`,
  );
}

const SETTINGS = { name: "text", folder: "text", zone: "text" } as const;

/** As `insertComponents`, with each one's name, folder and zone. */
export function insertCopies(tx: Transaction, copies: readonly Omit<ComponentRow, "key" | "uuid">[]) {
  return changeComponents(
    tx,
    sql`insert into components (template, id, name, folder, zone)
      select template, id, name, folder, zone from ${given(copies, { ...NAME, ...SETTINGS })}
      order by n on conflict do nothing`,
  );
}

export async function updateComponentRows(tx: Transaction, rows: readonly ComponentRow[]): Promise<void> {
  await changeComponents(
    tx,
    sql`update components set name = given.name, folder = given.folder, zone = given.zone
      from ${given(rows, { key: "int8", ...SETTINGS })} where components.key = given.key`,
    sql`select`,
  );
}

export interface ComponentFilter {
  templates: readonly number[] | null;
  folder: string | null;
  hasOwnZone: boolean | null;
  name: string | null;
  linked: { columns: readonly number[]; targets: readonly string[]; at: number } | null;
}

/** Folds the case of the text's own letters, because `lower` knows only ASCII in some databases. */
function isNamedLike(text: string): SQL {
  const single = (changed: string, letter: string) => ([...changed].length === 1 ? changed : letter);
  const lowers = [...text].map((letter) => single(letter.toLowerCase(), letter));
  const [lower, upper] = [lowers.join(""), lowers.map((letter) => single(letter.toUpperCase(), letter)).join("")];
  const holds = (field: SQL) => sql`strpos(translate(${field}, ${upper + text}, ${lower + lower}), ${lower}) > 0`;
  return sql`(${holds(sql`id`)} or ${holds(sql`name`)})`;
}

const isLinked = ({ columns, targets, at }: NonNullable<ComponentFilter["linked"]>) =>
  sql`key = any(array(select component from links where column_id + 0 = any(${array("int4", columns)})
    and target = any(${array("text", targets)}) and to_ms + 0 > ${at} and from_ms <= ${at}))`;

const matches = ({ templates, folder, hasOwnZone, name, linked }: ComponentFilter) =>
  and(
    templates === null ? undefined : inArray(components.template, [...templates]),
    hasOwnZone === null ? undefined : sql`(zone is not null) = ${hasOwnZone}`,
    isUnder(folder),
    name === null ? undefined : isNamedLike(name),
    linked === null ? undefined : isLinked(linked),
  );

export async function pageOfComponents(
  tx: Transaction,
  filter: ComponentFilter,
  after: number,
  limit: number,
  skip: number,
) {
  return await tx
    .select()
    .from(components)
    .where(and(matches(filter), gt(components.key, after)))
    .orderBy(components.key)
    .limit(limit)
    .offset(skip);
}

export interface Folder {
  path: string;
  componentCount: number;
}

/** The folders directly under the filter's, in the order of their paths. */
export function pageOfFolders(tx: Transaction, filter: ComponentFilter, after: string, limit: number) {
  const prefix = (filter.folder ?? "/").replace(/\/?$/, "/");
  return select<Folder>(
    tx,
    sql`select path, sum(count)::int4 as "componentCount"
      from (select folder, count(*) from components where ${matches(filter)} and folder > ${prefix} group by folder) f,
        lateral (select ${prefix}::text || split_part(substr(folder, length(${prefix}::text) + 1), '/', 1) as path) p
      where path > ${after} group by path order by path limit ${limit}`,
  );
}

export async function countComponentRows(tx: Transaction, filter: ComponentFilter): Promise<number> {
  const [row] = await select<{ count: number }>(
    tx,
    sql`select count(*)::int4 from components where ${matches(filter)}`,
  );
  return row?.count ?? 0;
}

/** As much of a head as leads to its last sample. */
export type HeadEnd = Pick<Head, "component" | "column" | "count" | "last" | "tail" | "tailFrom">;

/** One column's streams for a page of components, in the order of their keys. */
export function streamsOfComponents(
  tx: Transaction,
  filter: ComponentFilter,
  column: number,
  after: number,
  limit: number,
): Promise<StreamKey[]> {
  return select<StreamKey>(
    tx,
    sql`select key as component, ${column}::int4 as "column" from components
      where ${matches(filter)} and key > ${after} order by key limit ${limit}`,
  );
}

/** The components that a link's value names, by id or by UUID. */
export function namedBy(template: SQL | number, target: SQL): SQL {
  return sql`(select key, zone from components where id = ${target} and template + 0 = ${template}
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
  return changeComponents(
    tx,
    sql`delete from components where template + 0 = ${template} and id = any(${array("text", ids)})`,
  );
}

export async function deleteComponentsOfTemplate(tx: Transaction, template: number): Promise<void> {
  await changeComponents(tx, sql`delete from components where template = ${template}`, sql`select`);
}

export const keysOfTemplate = (template: number): SQL =>
  sql`array(select key from components where template = ${template})`;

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
