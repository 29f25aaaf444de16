import type { Transaction } from "../../../db/connection/database.ts";
import type { Edge } from "../../../db/queries/links.ts";
import { groupBy } from "../../groups.ts";
import type { Hop } from "../../language/definitions.ts";
import { ALL_TIME, clip, extent, hull, NO_TIME, normalize, type Range } from "../../time/ranges.ts";
import { edgesAlong, MAX_REACHED, TooWide } from "./edges.ts";

/** A path leads from the component `origin` to `component` during `spans`, which are normalized and never none. */
export interface Reached {
  origin: number;
  component: number;
  zone: string | null;
  spans: Range[];
}

export const atOrigin = (component: number, zone: string | null): Reached => ({
  origin: component,
  component,
  zone,
  spans: [ALL_TIME],
});

function cross(here: readonly Reached[], edges: ReadonlyMap<number, Edge[]>): Reached[] {
  const next: Reached[] = [];
  const origins = groupBy(here, ({ origin }) => origin);
  for (const [origin, stops] of origins) {
    const found = new Map<number, Reached>();
    for (const stop of stops) {
      for (const edge of edges.get(stop.component) ?? []) {
        const spans = clip(stop.spans, edge);
        const known = found.get(edge.far);
        if (known) for (const span of spans) known.spans.push(span);
        else if (spans.length > 0) found.set(edge.far, { origin, component: edge.far, zone: edge.zone, spans });
      }
    }
    for (const reached of found.values()) {
      if (reached.spans.length > 1) reached.spans = normalize(reached.spans);
      next.push(reached);
    }
    if (next.length > MAX_REACHED && origins.size > 1) throw new TooWide();
  }
  return next;
}

/** Follows a path from many components at once, with a query for each hop. */
export async function walk(tx: Transaction, path: readonly Hop[], start: readonly Reached[]) {
  let here = start;
  for (const hop of path) {
    const nodes = [...groupBy(here, ({ component }) => component)].map(([component, stops]) => ({
      component,
      ...stops.reduce((range, { spans }) => hull(range, extent(spans)), NO_TIME),
    }));
    const edges = await edgesAlong(tx, hop, nodes);
    here = cross(
      here,
      groupBy(edges, ({ near }) => near),
    );
  }
  return here;
}
