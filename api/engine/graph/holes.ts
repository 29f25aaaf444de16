// Whether a path leads somewhere at all times. It makes no object for a component, so it is asked before `breaksAlong`.
import type { Transaction } from "../../../db/connection/database.ts";
import { EDGE_CELLS, FAR, FROM, type Nodes, TO } from "./edge-store.ts";
import { countEdges, edgesOf, type LinkHop, TooWide } from "./edges.ts";

async function markHoles(tx: Transaction, path: readonly LinkHop[], start: Nodes, holes: Uint8Array): Promise<void> {
  let nodes = start;
  let origins = Int32Array.from(holes.keys());
  for (const hop of path) {
    const edges = await edgesOf(tx, hop, nodes);
    const { starts, ends, cells } = edges;
    const most = countEdges(edges);
    const [components, froms, tos] = [new Float64Array(most), new Float64Array(most), new Float64Array(most)];
    const nextOrigins = new Int32Array(most);
    let count = 0;
    for (let i = 0; i < origins.length; i++) {
      const to = nodes.tos[i] as number;
      let reached = nodes.froms[i] as number;
      for (let at = starts[i] as number; at < (ends[i] as number) && reached < to; at += EDGE_CELLS) {
        if ((cells[at + FROM] as number) > reached) break;
        components[count] = cells[at + FAR] as number;
        froms[count] = Math.max(cells[at + FROM] as number, nodes.froms[i] as number);
        reached = cells[at + TO] as number;
        tos[count] = Math.min(reached, to);
        nextOrigins[count++] = origins[i] as number;
        // A name that is one component's id and another's UUID leads both ways, which only `breaksAlong` follows.
        if (at + EDGE_CELLS < (ends[i] as number) && cells[at + EDGE_CELLS + TO] === reached) reached = -Infinity;
      }
      if (reached < to) holes[origins[i] as number] = 1;
    }
    nodes = { components: components.subarray(0, count), froms: froms.subarray(0, count), tos: tos.subarray(0, count) };
    origins = nextOrigins.subarray(0, count);
  }
}

/** For each node, 0 if the forward hops are sure to lead somewhere throughout its range, and else 1. */
export async function holesAlong(tx: Transaction, path: readonly LinkHop[], nodes: Nodes): Promise<Uint8Array> {
  const holes = new Uint8Array(nodes.components.length);
  try {
    await markHoles(tx, path, nodes, holes);
    return holes;
  } catch (error) {
    if (error instanceof TooWide) return holes.fill(1);
    throw error;
  }
}
