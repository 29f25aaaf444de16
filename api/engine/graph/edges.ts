import type { Transaction } from "../../../db/connection/database.ts";
import { componentsNamedBy, componentsUnder } from "../../../db/queries/components.ts";
import { type Edge, type EdgeBound, edgesFromTargets, edgesToTargets, type Node } from "../../../db/queries/links.ts";
import { cite, Refusal } from "../../errors.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { MAX_PATH_HEAP_PERCENT } from "../../limits.ts";
import { MORE_HEAP, shareOfHeap } from "../../memory.ts";
import { ALL_TIME } from "../../time/ranges.ts";

/** At 400 bytes for each edge and what is made of it. */
const MAX_EDGES = Math.floor(shareOfHeap(MAX_PATH_HEAP_PERCENT) / 400);

/** So many origins reach so many components that fewer must be walked at a time. */
export class TooWide extends Refusal {
  constructor() {
    const limit = `the ${MAX_EDGES} of ${cite({ MAX_PATH_HEAP_PERCENT })}`;
    super("LIMIT_EXCEEDED", `a path crosses more periods of links than ${limit}; delete old ones, or ${MORE_HEAP}`);
  }
}

export const MAX_REACHED = 500_000;

export type LinkHop = Extract<Hop, { link: unknown }>;

export const linkEdges = (tx: Transaction, { kind, link }: LinkHop, nodes: readonly Node[], bound: EdgeBound) =>
  kind === "forward"
    ? edgesToTargets(tx, link.id, (link.references as Template).id, nodes, bound)
    : edgesFromTargets(tx, link.id, nodes, bound);

/** Where a hop leads from each node, within the node's range. */
export async function edgesAlong(tx: Transaction, hop: Hop, nodes: readonly Node[]): Promise<Edge[]> {
  if (nodes.length === 0) return [];
  if (hop.kind === "forward" || hop.kind === "reverse") {
    const edges = await linkEdges(tx, hop, nodes, MAX_EDGES + 1);
    if (edges.length > MAX_EDGES) throw new TooWide();
    return edges;
  }
  const found = await (hop.kind === "all"
    ? componentsUnder(tx, hop.template.id, hop.folder)
    : componentsNamedBy(tx, hop.template.id, [hop.component]));
  if (nodes.length > 1 && nodes.length * found.length > MAX_REACHED) throw new TooWide();
  return nodes.flatMap(({ component }) =>
    found.map(({ key, zone }) => ({ near: component, far: key, zone, ...ALL_TIME })),
  );
}

/** The same link, from its other end. */
export const turned = ({ kind, link }: LinkHop): LinkHop => ({
  kind: kind === "forward" ? "reverse" : "forward",
  link,
});
