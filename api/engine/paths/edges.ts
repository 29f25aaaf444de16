import { componentsNamedBy, componentsUnder } from "../../../db/components.ts";
import type { Transaction } from "../../../db/database.ts";
import { type Edge, edgesFromTargets, edgesToTargets, type Node } from "../../../db/links.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { ALL_TIME } from "../../time/ranges.ts";

/** So many origins reach so many components that fewer must be walked at a time. */
export class TooWide extends Error {}

export const MAX_REACHED = 500_000;

export type LinkHop = Extract<Hop, { link: unknown }>;

/** Where a hop leads from each node, within the node's range. */
export async function edgesAlong(tx: Transaction, hop: Hop, nodes: readonly Node[]): Promise<Edge[]> {
  if (nodes.length === 0) return [];
  if (hop.kind === "forward") return edgesToTargets(tx, hop.link.id, (hop.link.references as Template).id, nodes);
  if (hop.kind === "reverse") return edgesFromTargets(tx, hop.link.id, nodes);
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
