// Which streams an export holds, and what its columns are called.

import { Refusal } from "../errors.ts";
import type { Client } from "./client.ts";
import { allNodes, type ColumnFacts, columnOf, type TemplateFacts } from "./operations.ts";
import { countSamples, type Source } from "./pages.ts";
import { exactText, spellExactly, spellId } from "./spreadsheet.ts";

export interface SelectionOptions {
  stream?: string[];
  component?: string[];
  folder?: string;
}

export interface Selected {
  id: string;
  /** One for each column. */
  sources: Source[];
}

/** Until a page has shown how long the values of a column are. */
const GUESSED_TEXT_LENGTH = 1_000;

async function idsIn(client: Client, template: string, folder: string | undefined): Promise<string[]> {
  const nodes = await allNodes<{ id: string }>(
    client,
    `query ($template: String!, $folder: String, $first: Int!, $after: String) {
      page: components(template: $template, folder: $folder, first: $first, after: $after) {
        nodes { id } pageInfo { hasNextPage endCursor }
      }
    }`,
    { template, folder },
  );
  if (nodes.length > 0 || folder === undefined) return nodes.map(({ id }) => id);
  throw new Refusal("NOT_FOUND", `${template} has no component in the folder "${folder}". Check its case.`);
}

export async function select(
  client: Client,
  template: TemplateFacts,
  { stream, component, folder }: SelectionOptions,
  from: number | null,
): Promise<{ columns: ColumnFacts[]; components: Selected[] }> {
  const columns = stream ? [...new Set(stream)].map((name) => columnOf(template, name)) : template.columns;
  const ids = component ? [...new Set(component)] : await idsIn(client, template.name, folder);
  const refs = ids.flatMap((id) =>
    columns.map(({ name }) => ({ template: template.name, component: id, stream: name })),
  );
  const counts = await countSamples(client, refs);
  const links = new Set(columns.filter(({ references, cycle }) => references && !cycle).map(({ name }) => name));
  const lengths = columns.map(({ type }) => ({ characters: /STRING|JSON|\[/.test(type) ? GUESSED_TEXT_LENGTH : 0 }));
  const sources = refs.map((ref, i) => ({
    ref,
    usualValue: lengths[i % columns.length] as Source["usualValue"],
    canUnlink: links.has(ref.stream),
    count: counts[i] as number,
    next: from ?? -Infinity,
    times: [],
    values: [],
  }));
  const width = columns.length;
  return { columns, components: ids.map((id, i) => ({ id, sources: sources.slice(i * width, (i + 1) * width) })) };
}

/** The id `time/x` must not look like the stream `x` of the component `time`. JSON holds any other id as it is. */
function headingOf(id: string, format: "csv" | "jsonl"): string {
  if (id.startsWith("time/") || exactText(id) !== undefined) return spellExactly(id);
  return format === "csv" ? spellId(id) : id;
}

/** Those of the values. `sideBySide` are the components of a wide layout. */
export function headingsOf(
  columns: ColumnFacts[],
  sideBySide: Selected[] | null,
  namesComponent: boolean,
  format: "csv" | "jsonl",
): string[] {
  const names = columns.map(({ name }) => name);
  const wanted =
    sideBySide
      ?.map(({ id }) => headingOf(id, format))
      .flatMap((id) => (names.length === 1 ? [id] : names.map((name) => `${id}/${name}`))) ?? names;
  const taken = new Set(wanted);
  return wanted.map((heading) => {
    if (heading !== "time" && !(namesComponent && heading === "component")) return heading;
    let free = sideBySide ? `${heading}/${names[0]}` : "value";
    while (taken.has(free)) free += "_";
    taken.add(free);
    return free;
  });
}
