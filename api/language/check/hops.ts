import { MAX_ID_LENGTH } from "../../limits.ts";
import type { Column, Hop, Template } from "../definitions.ts";
import { FOLDER_RULE, storedFolder } from "../folders.ts";
import { Mistake } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";
import type { Scope } from "./scope.ts";

/** The hops taken so far, and the template that they lead to. Each function here moves a walk on. */
export interface Walk {
  path: Hop[];
  template: Template;
}

function linkNamed(scope: Scope, template: Template, name: Word): { link: Column; target: Template } {
  const link = scope.stream(template, name);
  if (link.references) return { link, target: link.references };
  throw new Mistake(`\`${name.text}\` on ${template.name} is not a link; give it REFERENCES and a table`, name.offset);
}

export function hopForward(scope: Scope, walk: Walk, linkName: Word): void {
  const { link, target } = linkNamed(scope, walk.template, linkName);
  walk.path.push({ kind: "forward", link });
  walk.template = target;
}

export function hopInReverse(scope: Scope, walk: Walk, table: Word, linkName: Word): void {
  const { link, target } = linkNamed(scope, scope.table(table), linkName);
  if (target !== walk.template) {
    const here = walk.template.name;
    const message = `\`${link.name}\` on ${table.text} references ${target.name}; name a link that references ${here}`;
    throw new Mistake(message, linkName.offset);
  }
  walk.path.push({ kind: "reverse", link });
  walk.template = link.template;
}

export function hopToComponent(walk: Walk, template: Template, { text, offset }: Word): void {
  if (text === "" || text.length > MAX_ID_LENGTH || text.includes("\0")) {
    throw new Mistake(`write a component's id here: 1 to ${MAX_ID_LENGTH} characters, none of them NUL`, offset);
  }
  walk.path.push({ kind: "fixed", template, component: text });
  walk.template = template;
}

export function hopToAll(walk: Walk, template: Template, folder: Word | undefined): void {
  walk.path.push({ kind: "all", template, folder: folder ? folderOf(folder) : null });
  walk.template = template;
}

function folderOf({ text, offset }: Word): string {
  const folder = storedFolder(text);
  if (folder) return folder;
  throw new Mistake(`\`${text}\` is not a folder; ${FOLDER_RULE}`, offset);
}

/** Both syntaxes repeat the name of the table that a walk has come to. */
export function expectTable({ template }: Walk, { text, offset }: Word): void {
  if (text === template.name) return;
  throw new Mistake(`the path leads to ${template.name} here, not to \`${text}\`; write \`${template.name}\``, offset);
}
