// The one way to follow a hop of a path.
import type { Transaction } from "../../../db/connection/database.ts";
import { componentsNamedBy, componentsUnder } from "../../../db/queries/components.ts";
import { type Edge, type EdgeBound, edgesFromTargets, edgesToTargets, type Node } from "../../../db/queries/links.ts";
import { cite, Refusal } from "../../errors.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { MAX_PATH_HEAP_PERCENT } from "../../limits.ts";
import { MORE_HEAP, shareOfHeap } from "../../memory.ts";
import { askGraph } from "./cache.ts";
import { EDGE_CELLS, EdgeStore, type Edges, FAR, FROM, type Nodes, TO } from "./edge-store.ts";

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
export type SelectingHop = Exclude<Hop, LinkHop>;

/** The same link, from its other end. */
export const turned = ({ kind, link }: LinkHop): LinkHop => ({
  kind: kind === "forward" ? "reverse" : "forward",
  link,
});

/** The template of the components that it leads to. */
export function templateAfter(hop: Hop): Template {
  if (!("link" in hop)) return hop.template;
  return hop.kind === "forward" ? (hop.link.references as Template) : hop.link.template;
}

/** Equal for paths that lead the same way. */
export const nameOfPath = (path: readonly Hop[]): string =>
  JSON.stringify(
    path.map((hop) =>
      "link" in hop
        ? [hop.kind, hop.link.id, hop.link.references?.id]
        : [hop.kind, hop.template.id, hop.kind === "all" ? hop.folder : hop.component],
    ),
  );

const loadEdges = (tx: Transaction, { kind, link }: LinkHop, nodes: readonly Node[], bound: EdgeBound) =>
  kind === "forward"
    ? edgesToTargets(tx, link.id, (link.references as Template).id, nodes, bound)
    : edgesFromTargets(tx, link.id, nodes, bound);

/** Reads just the ranges asked about, and keeps nothing. */
async function edgesWithin(tx: Transaction, hop: LinkHop, nodes: Nodes, bound: EdgeBound): Promise<Edges> {
  const store = new EdgeStore(hop.kind === "forward" && bound !== "onePerPair");
  const lacking = store.lacking(nodes);
  const ends = new Map<number, number>();
  nodes.components.forEach((key, i) => {
    ends.set(key, Math.max(nodes.tos[i] as number, ends.get(key) ?? -Infinity));
  });
  const ranges = Array.from(lacking, ([component, from]) => ({ component, from, to: ends.get(component) as number }));
  const edges = await loadEdges(tx, hop, ranges, bound);
  if (edges.length === bound) throw new TooWide();
  store.add(lacking, edges);
  return store.edgesOf(nodes);
}

/** For whoever may take too much: each pair of components has one edge, from the start of their first to the end of their last. */
export const roughEdges = (tx: Transaction, hop: LinkHop, nodes: Nodes): Promise<Edges> =>
  edgesWithin(tx, hop, nodes, "onePerPair");

/** A component's edges are kept from the time asked about on, so that the next append finds them, but no long history is read. */
function linkEdges(tx: Transaction, hop: LinkHop, nodes: Nodes): Promise<Edges> {
  return askGraph(tx, async (graph) => {
    const store = graph.storeOf(hop.link, hop.kind === "forward");
    const lacking = store.lacking(nodes);
    if (lacking.size === 0) return () => store.edgesOf(nodes);
    const ranges = Array.from(lacking, ([component, from]) => ({ component, from, to: Infinity }));
    const edges = await loadEdges(tx, hop, ranges, MAX_EDGES + 1);
    if (edges.length > MAX_EDGES) {
      if (nodes.tos.every((to) => to === Infinity)) throw new TooWide();
      edges.length = 0;
      const within = await edgesWithin(tx, hop, nodes, MAX_EDGES + 1);
      return () => within;
    }
    return () => {
      store.add(lacking, edges);
      return store.edgesOf(nodes);
    };
  });
}

/** The cells of the edges that a hop which follows no link has from every component, in the order of their keys. */
export function selectedBy(tx: Transaction, hop: SelectingHop): Promise<Float64Array> {
  return askGraph(tx, async (graph) => {
    const { selections } = graph.directoryOf(hop.template);
    const name = nameOfPath([hop]);
    const known = selections.get(name);
    if (known) return () => known;
    const found = await (hop.kind === "all"
      ? componentsUnder(tx, hop.template.id, hop.folder)
      : componentsNamedBy(tx, hop.template.id, [hop.component]));
    const cells = new Float64Array(found.length * EDGE_CELLS);
    for (const [i, key] of Float64Array.from(found, (row) => row.key)
      .sort()
      .entries()) {
      cells[i * EDGE_CELLS + FAR] = key;
      cells[i * EDGE_CELLS + FROM] = -Infinity;
      cells[i * EDGE_CELLS + TO] = Infinity;
    }
    return () => {
      selections.set(name, cells);
      return cells;
    };
  });
}

export function countEdges({ starts, ends }: Edges): number {
  let cells = 0;
  for (let i = 0; i < starts.length; i++) cells += (ends[i] as number) - (starts[i] as number);
  return cells / EDGE_CELLS;
}

/** Where a hop leads from each node, within the node's range. */
export async function edgesOf(tx: Transaction, hop: Hop, nodes: Nodes): Promise<Edges> {
  const count = nodes.components.length;
  if ("link" in hop) {
    const edges = await linkEdges(tx, hop, nodes);
    if (countEdges(edges) > MAX_EDGES) throw new TooWide();
    return edges;
  }
  const cells = await selectedBy(tx, hop);
  if (count > 1 && (count * cells.length) / EDGE_CELLS > MAX_REACHED) throw new TooWide();
  return { starts: new Int32Array(count), ends: new Int32Array(count).fill(cells.length), cells };
}

/** `edgesOf`, as an object for each edge. */
export async function edgesAlong(tx: Transaction, hop: Hop, nodes: readonly Node[]): Promise<Edge[]> {
  const column = (field: keyof Node) => Float64Array.from(nodes, (node) => node[field]);
  const asked = { components: column("component"), froms: column("from"), tos: column("to") };
  const { starts, ends, cells } = await edgesOf(tx, hop, asked);
  return nodes.flatMap(({ component: near, to: end }, i) => {
    const edges: Edge[] = [];
    for (let at = starts[i] as number; at < (ends[i] as number); at += EDGE_CELLS) {
      const edge = { near, far: cells[at + FAR], from: cells[at + FROM], to: cells[at + TO] } as Edge;
      if (edge.from < end) edges.push(edge);
    }
    return edges;
  });
}
