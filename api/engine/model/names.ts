import { inspect } from "node:util";
import type { ComponentRow } from "../../../db/queries/components.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import { Refusal } from "../../errors.ts";
import { roughLength } from "../../json-weight.ts";
import type { Catalog, Column, Template } from "../../language/definitions.ts";
import { FOLDER_RULE, storedFolder } from "../../language/folders.ts";
import { didYouMean } from "../../language/mistakes.ts";
import { MAX_ID_LENGTH } from "../../limits.ts";
import { UTC } from "../../time/zones.ts";
import { isJson } from "./json.ts";
import type { Component, Stream, StreamRef } from "./nouns.ts";

export function templateNamed(catalog: Catalog, name: string): Template {
  const template = catalog.templates.get(name);
  if (template) return template;
  throw new Refusal("NOT_FOUND", `no template \`${name}\`${didYouMean(name, [...catalog.templates.keys()])}`);
}

export function columnNamed(catalog: Catalog, ref: Pick<StreamRef, "template" | "stream">): Column {
  const { columns } = templateNamed(catalog, ref.template);
  const column = columns.get(ref.stream);
  if (column) return column;
  const hint = didYouMean(ref.stream, [...columns.keys()]);
  throw new Refusal("NOT_FOUND", `no stream \`${ref.stream}\` on ${ref.template}${hint}`);
}

export const pathOf = ({ template, component, stream }: StreamRef): string => `${template}/${component}/${stream}`;

/** Postgres text holds neither NUL nor half of a surrogate pair. */
export const isId = (text: string): boolean =>
  text.length > 0 && text.length <= MAX_ID_LENGTH && !/[\0\p{Cs}]/u.test(text);

export const ID_RULE = `an id is 1 to ${MAX_ID_LENGTH} characters of well-formed text without NUL`;

/** The JSON of a longer value is not made just to show its start. */
const LONGEST_SHOWN_AS_JSON = 1_000_000;

/** A value as it appears in a message. */
export function shown(value: unknown): string {
  const isShort = roughLength(value, LONGEST_SHOWN_AS_JSON) <= LONGEST_SHOWN_AS_JSON;
  const text =
    isShort && isJson(value)
      ? JSON.stringify(value)
      : inspect(value, { depth: isShort ? 2 : -1, breakLength: Infinity });
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

export function checkId(id: string): void {
  if (!isId(id)) throw new Refusal("BAD_VALUE", `${shown(id)} cannot name a component: ${ID_RULE}`);
}

export const zoneOf = (template: Template, ownZone: string | null): string => ownZone ?? template.zone ?? UTC;

/** Gives the path as it is stored, without a closing slash. */
export function checkFolder(path: string): string {
  const folder = storedFolder(path);
  if (folder) return folder;
  throw new Refusal("BAD_VALUE", `${shown(path)} is not a folder; ${FOLDER_RULE}`);
}

export const noComponent = (template: Template, id: string, fix = ""): Refusal =>
  new Refusal("NOT_FOUND", `no component \`${id}\` of ${template.name}${fix}`);

export function toComponent(template: Template, { key, id, uuid, name, folder, zone }: ComponentRow): Component {
  return { key, template, id, uuid, name: name ?? id, folder, zone: zoneOf(template, zone) };
}

export const keyOf = ({ component, column }: Stream): StreamKey => ({ component: component.key, column: column.id });
