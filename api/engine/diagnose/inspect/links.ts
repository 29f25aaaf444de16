// The links along which a path leads to each of its targets.
import { componentsByKey } from "../../../../db/queries/components.ts";
import type { Edge } from "../../../../db/queries/links.ts";
import { groupBy } from "../../../groups.ts";
import type { Hop, Template } from "../../../language/definitions.ts";
import { isEmpty, overlap, type Range } from "../../../time/ranges.ts";
import { edgesAlong } from "../../graph/edges.ts";
import type { Context } from "../../model/context.ts";
import { toComponent } from "../../model/names.ts";
import type { Component } from "../../model/nouns.ts";
import type { ExplainedLink } from "./api.ts";

interface Crossing {
  hop: Hop;
  edge: Edge;
}

export async function componentsWithKeys({ tx, catalog }: Context, keys: readonly number[]) {
  const templates = new Map([...catalog.templates.values()].map((template) => [template.id, template]));
  const rows = await componentsByKey(tx, keys);
  const components = new Map(rows.map((row) => [row.key, toComponent(templates.get(row.template) as Template, row)]));
  return (key: number) => components.get(key) as Component;
}

/** For each target, the links that lead to it from the origin at some time in the range, in the order of the hops. */
export async function linksTo(
  context: Context,
  path: readonly Hop[],
  origin: number,
  targets: readonly number[],
  during: Range,
): Promise<ExplainedLink[][]> {
  const arrivals: Map<number, Crossing[]>[] = [];
  for (const hop of path) {
    const nodes = [...(arrivals.at(-1)?.keys() ?? [origin])].map((component) => ({ component, ...during }));
    const crossings = (await edgesAlong(context.tx, hop, nodes)).map((edge) => ({ hop, edge }));
    crossings.sort((a, b) => a.edge.from - b.edge.from || 0);
    arrivals.push(groupBy(crossings, ({ edge }) => edge.far));
  }

  /** A route's links must all hold at one time. */
  function routesTo(component: number, hops: number, range: Range): Crossing[][] {
    if (hops === 0) return [[]];
    return (arrivals[hops - 1]?.get(component) ?? []).flatMap((crossing) => {
      const held = overlap(range, crossing.edge);
      return isEmpty(held) ? [] : routesTo(crossing.edge.near, hops - 1, held).map((route) => [...route, crossing]);
    });
  }

  const crossed = targets.map((target) => [...new Set(routesTo(target, path.length, during).flat())]);
  const ends = crossed.flat().flatMap(({ edge }) => [edge.near, edge.far]);
  const componentOf = await componentsWithKeys(context, ends);
  return crossed.map((crossings) =>
    crossings.flatMap(({ hop, edge: { near, far, from, to } }) => {
      if (!("link" in hop)) return [];
      const [holder, target] = hop.kind === "forward" ? [near, far] : [far, near];
      return [{ stream: { component: componentOf(holder), column: hop.link }, target: componentOf(target), from, to }];
    }),
  );
}
