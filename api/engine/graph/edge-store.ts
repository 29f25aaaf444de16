// The edges of one link from one of its ends, for the components that have been asked about.
import type { Edge } from "../../../db/queries/links.ts";
import { ABSENT, KeyIndex, withRoom } from "./key-index.ts";

/** The cells of an edge: while it holds, it leads to the component `far`. */
export const FAR = 0;
export const FROM = 1;
export const TO = 2;
export const EDGE_CELLS = 3;

/** The cells of a component. From `start` to `end` lie its edges that end after `since`, and no later than `until`. */
const [COMPONENT, START, END, SINCE, UNTIL, NODE_CELLS] = [0, 1, 2, 3, 4, 5];

/** Dropped cells are not worth a copy of the others until they are this many. */
const MANY_CELLS = 65_536;

/** Components, each with the range of time that is asked about. One may come several times. */
export interface Nodes {
  components: Float64Array;
  froms: Float64Array;
  tos: Float64Array;
}

/** A node's edges lie in `cells` from its start to its end, in the order in which they end. Some may begin after its range. */
export interface Edges {
  starts: Int32Array;
  ends: Int32Array;
  cells: Float64Array;
}

/** The first edge with a time after `time`. That field of the edges must ascend. */
function firstAfter(cells: Float64Array, start: number, end: number, field: number, time: number): number {
  let low = start;
  for (let count = (end - start) / EDGE_CELLS; count > 0; ) {
    const half = count >> 1;
    const middle = low + half * EDGE_CELLS;
    const isAfter = (cells[middle + field] as number) > time;
    if (!isAfter) low = middle + EDGE_CELLS;
    count = isAfter ? half : count - half - 1;
  }
  return low;
}

/** Cells are never overwritten, so what `edgesOf` has given stays as it is. */
export class EdgeStore {
  private readonly index = new KeyIndex();
  private nodes: Float64Array = new Float64Array(0);
  private cells: Float64Array = new Float64Array(0);
  private nodesUsed = 0;
  private cellsUsed = 0;
  private cellsDropped = 0;

  /** A link holds one target at a time, so forward edges also begin in order. */
  constructor(private readonly isForward: boolean) {}

  get bytes(): number {
    return this.index.bytes + this.nodes.byteLength + this.cells.byteLength;
  }

  /** The components whose edges it lacks, each with the time after which those end. */
  lacking({ components, froms }: Nodes): Map<number, number> {
    const { index, nodes } = this;
    const lacking = new Map<number, number>();
    for (let i = 0; i < components.length; i++) {
      const component = components[i] as number;
      const at = index.get(component);
      const reachesBack = at !== ABSENT && (nodes[at + SINCE] as number) <= (froms[i] as number);
      if (reachesBack && nodes[at + UNTIL] === Infinity) continue;
      const after = (reachesBack ? nodes[at + UNTIL] : froms[i]) as number;
      lacking.set(component, Math.min(after, lacking.get(component) ?? after));
    }
    return lacking;
  }

  /** Takes the edges of what `lacking` gave. */
  add(lacking: ReadonlyMap<number, number>, edges: Edge[]): void {
    this.nodes = withRoom(this.nodes, this.nodesUsed + lacking.size * NODE_CELLS);
    this.cells = withRoom(this.cells, this.cellsUsed + edges.length * EDGE_CELLS);
    edges.sort((a, b) => a.near - b.near || a.to - b.to || a.far - b.far);
    let next = 0;
    for (const component of Float64Array.from(lacking.keys()).sort()) {
      const first = next;
      while (edges[next]?.near === component) next++;
      this.addNode(component, lacking.get(component) as number, edges.slice(first, next));
    }
  }

  private addNode(component: number, after: number, edges: readonly Edge[]): void {
    const { index, nodes } = this;
    const old = index.get(component);
    const goesOn = old !== ABSENT && (nodes[old + SINCE] as number) <= after;
    // Another transaction may have loaded it meanwhile.
    if (goesOn && nodes[old + UNTIL] === Infinity) return;
    const start = goesOn ? (nodes[old + START] as number) : 0;
    const end = goesOn ? firstAfter(this.cells, start, nodes[old + END] as number, TO, after) : 0;
    this.drop(component, -Infinity);
    const at = this.nodesUsed;
    this.nodesUsed += NODE_CELLS;
    index.set(component, at);
    nodes[at + COMPONENT] = component;
    nodes[at + START] = this.cellsUsed;
    nodes[at + SINCE] = goesOn ? (nodes[old + SINCE] as number) : after;
    nodes[at + UNTIL] = Infinity;
    this.cells = withRoom(this.cells, this.cellsUsed + end - start + edges.length * EDGE_CELLS);
    const { cells } = this;
    cells.copyWithin(this.cellsUsed, start, end);
    this.cellsUsed += end - start;
    for (const { far, from, to } of edges) {
      cells[this.cellsUsed + FAR] = far;
      cells[this.cellsUsed + FROM] = from;
      cells[this.cellsUsed + TO] = to;
      this.cellsUsed += EDGE_CELLS;
    }
    nodes[at + END] = this.cellsUsed;
  }

  /** Forgets a component's edges that end at `time` or later. So a link that moves does not read its history again. */
  drop(component: number, time: number): void {
    const { index, nodes } = this;
    const at = index.get(component);
    if (at === ABSENT) return;
    const until = Math.min(time - 1, nodes[at + UNTIL] as number, Number.MAX_VALUE);
    const end = firstAfter(this.cells, nodes[at + START] as number, nodes[at + END] as number, TO, until);
    this.cellsDropped += (nodes[at + END] as number) - end;
    nodes[at + END] = end;
    nodes[at + UNTIL] = until;
    if (end > (nodes[at + START] as number)) return;
    index.set(component, ABSENT);
    this.cellsDropped += NODE_CELLS;
  }

  /** Frees the room of what was dropped, once that is most of it. */
  tidy(): void {
    const { index, nodes, cells, nodesUsed } = this;
    if (2 * this.cellsDropped < this.cellsUsed + nodesUsed + MANY_CELLS) return;
    this.cells = new Float64Array(this.cellsUsed);
    [this.nodesUsed, this.cellsUsed, this.cellsDropped] = [0, 0, 0];
    for (let old = 0; old < nodesUsed; old += NODE_CELLS) {
      if (index.get(nodes[old + COMPONENT] as number) !== old) continue;
      const at = this.nodesUsed;
      this.nodesUsed += NODE_CELLS;
      nodes.copyWithin(at, old, old + NODE_CELLS);
      index.set(nodes[at + COMPONENT] as number, at);
      const own = cells.subarray(nodes[at + START], nodes[at + END]);
      this.cells.set(own, this.cellsUsed);
      nodes[at + START] = this.cellsUsed;
      this.cellsUsed += own.length;
      nodes[at + END] = this.cellsUsed;
    }
  }

  /** It must lack none of the nodes. */
  edgesOf({ components, froms, tos }: Nodes): Edges {
    const { index, nodes, cells, isForward } = this;
    const [starts, ends] = [new Int32Array(components.length), new Int32Array(components.length)];
    for (let i = 0; i < components.length; i++) {
      const at = index.get(components[i] as number);
      const from = froms[i] as number;
      const to = tos[i] as number;
      const first = nodes[at + START] as number;
      const last = nodes[at + END] as number;
      const start = from === -Infinity ? first : firstAfter(cells, first, last, TO, from);
      starts[i] = start;
      ends[i] = isForward && to < Infinity ? firstAfter(cells, start, last, FROM, to) : last;
    }
    return { starts, ends, cells };
  }
}
