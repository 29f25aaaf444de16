// What streams read, and what reads them, through links that hold at any time.

import { componentsUnder } from "../../../../db/queries/components.ts";
import type { StreamKey } from "../../../../db/queries/statements.ts";
import { groupBy } from "../../../groups.ts";
import type { Column, Hop, Variable } from "../../../language/definitions.ts";
import { readsOwnPast } from "../../../language/own-past.ts";
import { clip } from "../../../time/ranges.ts";
import { turned } from "../../graph/edges.ts";
import { atOrigin, type Reached, walk } from "../../graph/walk.ts";
import type { Context } from "../../model/context.ts";
import { type Dependent, dependentsOf } from "../../model/dependents.ts";
import type { Stream } from "../../model/nouns.ts";
import type { Resolution, SliceRequest, TargetsRequest } from "./api.ts";
import { distinct, inGroups, streamsAt } from "./batches.ts";

/** Where a path leads from each component, in the order of the keys that it reaches. */
async function reachedFrom({ tx }: Context, path: readonly Hop[], components: readonly number[]): Promise<Reached[][]> {
  const reached = await walk(
    tx,
    path,
    [...new Set(components)].map((key) => atOrigin(key, null)),
  );
  const byOrigin = groupBy(
    reached.toSorted((a, b) => a.component - b.component),
    ({ origin }) => origin,
  );
  return components.map((key) => byOrigin.get(key) ?? []);
}

/** The streams that these variables read, for each component. */
export async function streamsRead(context: Context, variables: readonly Variable[], components: readonly number[]) {
  const found: { column: number; reached: Reached[][] }[] = [];
  for (const { input, path } of variables)
    found.push({ column: input.id, reached: await reachedFrom(context, path, components) });
  return components.map((_, i) =>
    distinct(found.flatMap(({ column, reached }) => reached[i]?.map(({ component }) => ({ component, column })) ?? [])),
  );
}

/** For each component, those on which the reader's variable has it as a target. */
async function readingComponents(context: Context, { column, variable }: Dependent, components: readonly number[]) {
  const links = variable.path.filter((hop) => "link" in hop);
  const starts = await reachedFrom(context, links.map(turned).reverse(), components);
  const [first] = variable.path;
  if (!first || "link" in first) return starts.map((reached) => reached.map(({ component }) => component));
  // A first hop that follows no link leads to the same components from everywhere.
  const [selected = []] = await reachedFrom(context, [first], [0]);
  const isSelected = new Set(selected.map(({ component }) => component));
  const everyone = (await componentsUnder(context.tx, column.template.id, null)).map(({ key }) => key);
  return starts.map((reached) => (reached.some(({ component }) => isSelected.has(component)) ? everyone : []));
}

async function streamsReading(context: Context, input: Column, components: readonly number[]): Promise<StreamKey[][]> {
  const found: { column: number; reading: number[][] }[] = [];
  for (const reader of dependentsOf(context.catalog, input.id)) {
    const { column, variable, hop } = reader;
    if (hop < variable.path.length || readsOwnPast(column, variable)) continue;
    found.push({ column: column.id, reading: await readingComponents(context, reader, components) });
  }
  return components.map((_, i) =>
    distinct(found.flatMap(({ column, reading }) => reading[i]?.map((component) => ({ component, column })) ?? [])),
  );
}

const componentsOf = (requests: readonly SliceRequest[]) => requests.map(({ stream }) => stream.component.key);

const sliced = <Item>(items: readonly Item[] = [], { skip, first }: SliceRequest) => items.slice(skip, skip + first);

async function neighbours(
  context: Context,
  requests: readonly SliceRequest[],
  find: (column: Column, components: number[]) => Promise<StreamKey[][]>,
): Promise<Stream[][]> {
  const lists = await inGroups(
    requests,
    ({ stream }) => stream.column,
    async (column, group) => {
      const found = await find(column, componentsOf(group));
      return group.map((request, i) => sliced(found[i], request));
    },
  );
  const streamAt = await streamsAt(context, lists.flat());
  return lists.map((keys) => keys.flatMap(streamAt));
}

export const variablesOnOthers = (column: Column): Variable[] =>
  column.derivation?.variables.filter((variable) => !readsOwnPast(column, variable)) ?? [];

export const precedents = (context: Context, requests: readonly SliceRequest[]) =>
  neighbours(context, requests, (column, components) => streamsRead(context, variablesOnOthers(column), components));

export const dependents = (context: Context, requests: readonly SliceRequest[]) =>
  neighbours(context, requests, (column, components) => streamsReading(context, column, components));

export async function targets(context: Context, requests: readonly TargetsRequest[]): Promise<Resolution[]> {
  const found = await inGroups(
    requests,
    ({ variable }) => variable,
    async ({ path, input }, group) => {
      const reached = await reachedFrom(context, path, componentsOf(group));
      return group.map((request, i) => {
        const { range } = request;
        const members = range ? reached[i]?.filter(({ spans }) => clip(spans, range).length > 0) : reached[i];
        return {
          count: members?.length ?? 0,
          shown: sliced(members, request).map(({ component, spans }) => ({ component, column: input.id, spans })),
        };
      });
    },
  );
  const streamAt = await streamsAt(
    context,
    found.flatMap(({ shown }) => shown),
  );
  return found.map(({ count, shown }) => ({
    count,
    targets: shown.flatMap((target) => streamAt(target).map((stream) => ({ stream, spans: target.spans }))),
  }));
}
