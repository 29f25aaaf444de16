// The GraphQL that the commands send.
import type { SeriesInput, StreamRef } from "../engine/model/nouns.ts";
import { Refusal } from "../errors.ts";
import type { Column } from "../language/definitions.ts";
import type { ValueType } from "../language/value-types.ts";
import { MAX_PAGE_SIZE } from "../limits.ts";
import type { AnchorYear } from "../time/cycles.ts";
import { parseRules } from "../time/zone-rules.ts";
import { offerEdition } from "../time/zones.ts";
import type { Client } from "./client.ts";

export interface ColumnFacts extends Pick<Column, "name" | "type" | "kind" | "min" | "max" | "values"> {
  cycle: string | null;
  snap: boolean;
  rollup?: string | null;
  references: string | null;
  derived: boolean;
}

export interface TemplateFacts {
  name: string;
  zone: string | null;
  anchorYear: AnchorYear;
  earliest: string | null;
  ahead: string | null;
  columns: ColumnFacts[];
}

export interface Page {
  times: number[];
  values: unknown[];
  next: string | null;
}

export async function applyDdl(client: Client, sql: string): Promise<number> {
  const query = "mutation ($sql: String!) { ddlApply(sql: $sql) { statements } }";
  return (await client.call<{ ddlApply: { statements: number } }>(query, { sql })).ddlApply.statements;
}

/** So that local times mean here what they do to the server, although this Node may have older zone data. */
export async function followServerZones(client: Client): Promise<void> {
  type Recorded = { timeZones: { name: string; release: string; rules: string }[] };
  const { timeZones } = await client.call<Recorded>("{ timeZones { name release rules } }");
  for (const { name, release, rules } of timeZones) offerEdition(name, { release, rules: parseRules(rules) });
}

export async function describeTemplate(client: Client, name: string): Promise<TemplateFacts> {
  await followServerZones(client);
  const { template } = await client.call<{ template: TemplateFacts | null }>(
    `query ($name: String!) {
      template(name: $name) {
        name zone anchorYear earliest ahead
        columns { name type kind cycle snap rollup min max values { value name } references derived }
      }
    }`,
    { name },
  );
  for (const column of template?.columns ?? []) column.type = column.type.replace("_ARRAY", "[]") as ValueType;
  if (template) return template;
  throw new Refusal(
    "NOT_FOUND",
    `There is no template "${name}". Check its case, or create it with \`headrace apply\`.`,
  );
}

export function columnOf(template: TemplateFacts, name: string): ColumnFacts {
  const column = template.columns.find((each) => each.name === name);
  if (column) return column;
  const names = template.columns.map((each) => each.name).join(", ");
  throw new Refusal("NOT_FOUND", `${template.name} has no stream "${name}". It has: ${names}.`);
}

/** A series as it travels: a time may also be spelled out. */
export interface SentSeries extends Omit<SeriesInput, "times" | "start"> {
  times?: readonly (number | string)[] | null;
  start?: number | string | null;
}

export const writeRequest = (series: readonly SentSeries[], fields = "count"): string =>
  JSON.stringify({
    query: `mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { ${fields} } }`,
    variables: { series },
  });

export async function settle(client: Client): Promise<void> {
  const query = "mutation { derivationsSettle { settled } }";
  let settled = false;
  while (!settled)
    ({ settled } = (await client.call<{ derivationsSettle: { settled: boolean } }>(query)).derivationsSettle);
}

export async function* readPages(
  client: Client,
  ref: StreamRef,
  range: { from?: number; to?: number } = {},
): AsyncGenerator<Page> {
  let from: string | number | null = range.from ?? null;
  do {
    const { stream }: { stream: { samples: Page } | null } = await client.call(
      `query ($ref: StreamRef!, $from: Instant, $to: Instant) {
        stream(ref: $ref) { samples(from: $from, to: $to) { times values next } }
      }`,
      { ref, from, to: range.to },
    );
    if (!stream) throw new Refusal("NOT_FOUND", `${ref.template} has no component "${ref.component}".`);
    yield stream.samples;
    from = stream.samples.next;
  } while (from !== null);
}

export interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** Follows a connection to its end. The query calls it `page`, and takes `$first` and `$after`. */
export async function allNodes<Node>(client: Client, query: string, variables: object): Promise<Node[]> {
  const nodes: Node[] = [];
  let after: string | null = null;
  do {
    const { page }: { page: Connection<Node> } = await client.call(query, {
      ...variables,
      first: MAX_PAGE_SIZE,
      after,
    });
    nodes.push(...page.nodes);
    after = page.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
  } while (after !== null);
  return nodes;
}
