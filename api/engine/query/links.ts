// A link's history, from the component that holds it or from its target.
import { type ComponentRow, componentsByKey } from "../../../db/queries/components.ts";
import { type LinkPlace, linkHistories } from "../../../db/queries/link-history.ts";
import { Refusal } from "../../errors.ts";
import type { Catalog, Column, Template } from "../../language/definitions.ts";
import { didYouMean } from "../../language/mistakes.ts";
import type { Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { templateNamed, toComponent } from "../model/names.ts";
import type { Component } from "../model/nouns.ts";
import { answerEach } from "./batch.ts";

export interface LinkSpansRequest {
  /** Forward: the component holds the link. In reverse: it is the target. */
  direction: "forward" | "reverse";
  component: Component;
  template: string;
  link: string;
  range: Range;
  after: LinkPlace | null;
  first: number;
}

export interface LinkSpan extends Range {
  source: Component;
  /** As it was written. */
  target: string;
  component: Component | null;
}

/** The links of that name, on one template or on any, that lead to `target`, or anywhere if that is null. Refuses none. */
export function linksNamed(catalog: Catalog, template: string | null, link: string, target: Template | null): Column[] {
  const columns = template === null ? catalog.columns : templateNamed(catalog, template).columns;
  const links = [...columns.values()].filter(
    ({ references }) => references && (!target || references.id === target.id),
  );
  const named = links.filter(({ name }) => name === link);
  if (named.length > 0) return named;
  const names = links.map(({ name }) => name);
  const where = `${template === null ? "" : ` on ${template}`}${target ? ` that references ${target.name}` : ""}`;
  throw new Refusal("NOT_FOUND", `no link \`${link}\`${where}${didYouMean(link, names)}`);
}

function questionOf(catalog: Catalog, { direction, template, link, ...page }: LinkSpansRequest) {
  const isForward = direction === "forward";
  const [column] = linksNamed(catalog, template, link, isForward ? null : page.component.template) as [Column];
  const targets = column.references as Template;
  return { column, targets, ask: { ...page, isForward, column: column.id, targetTemplate: targets.id } };
}

async function spansOf({ tx }: Context, questions: readonly ReturnType<typeof questionOf>[]): Promise<LinkSpan[][]> {
  const found = await linkHistories(
    tx,
    questions.map(({ ask }) => ask),
  );
  const keys = new Set(found.flat().flatMap(({ component, resolved }) => [component, resolved ?? component]));
  const rows = new Map((await componentsByKey(tx, [...keys])).map((row) => [row.key, row]));
  return questions.map(({ column, targets }, i) =>
    (found[i] ?? []).map(({ component, resolved, target, from, to }) => ({
      source: toComponent(column.template, rows.get(component) as ComponentRow),
      component: resolved === null ? null : toComponent(targets, rows.get(resolved) as ComponentRow),
      target,
      from,
      to,
    })),
  );
}

export const linkSpans = (context: Context, requests: readonly LinkSpansRequest[]) =>
  answerEach(
    requests,
    (request) => questionOf(context.catalog, request),
    (questions) => spansOf(context, questions),
  );
