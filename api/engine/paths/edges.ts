import { componentsNamedBy } from "../../../db/components.ts";
import type { Transaction } from "../../../db/database.ts";
import { type Edge, edgesFromTargets, edgesToTargets, type Node } from "../../../db/links.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { ALL_TIME } from "../../time/ranges.ts";

export type LinkHop = Extract<Hop, { link: unknown }>;

/** Where a hop leads from each node, within the node's range. */
export async function edgesAlong(tx: Transaction, hop: Hop, nodes: readonly Node[]): Promise<Edge[]> {
  if (nodes.length === 0) return [];
  if (hop.kind === "forward") return edgesToTargets(tx, hop.link.id, (hop.link.references as Template).id, nodes);
  if (hop.kind === "reverse") return edgesFromTargets(tx, hop.link.id, nodes);
  const found = await componentsNamedBy(tx, hop.template.id, [hop.component]);
  return nodes.flatMap(({ component }) =>
    found.map(({ key, zone }) => ({ near: component, far: key, zone, ...ALL_TIME })),
  );
}

/** The same link, from its other end. */
export const turned = ({ kind, link }: LinkHop): LinkHop => ({
  kind: kind === "forward" ? "reverse" : "forward",
  link,
});
