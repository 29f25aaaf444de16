// The edges of one link from one of its ends, for the components that have been asked about.
import type { Edge } from "../../../db/queries/links.ts";
import { ABSENT, KeyIndex, withRoom } from "./key-index.ts";

/** The cells of an edge: while it holds, it leads to the component `far`. */
export const FAR = 0;
export const FROM = 1;
export const TO = 2;
export const EDGE_CELLS = 3;

/** The cells of a component: its edges that end after `since` lie from `start` to `end`. */
const [START, END, SINCE, NODE_CELLS] = [0, 1, 2, 3];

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

/** Cells are only ever added, so what `edgesOf` has given stays as it is. */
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

  get isMostlyDropped(): boolean {
    return 2 * this.cellsDropped > this.cellsUsed + 65_536;
  }

  private has(component: number, since: number): boolean {
    const at = this.index.get(component);
    return at !== ABSENT && (this.nodes[at + SINCE] as number) <= since;
  }

  /** The components whose edges it lacks, each with the time after which they are needed. */
  lacking({ components, froms }: Nodes): Map<number, number> {
    const lacking = new Map<number, number>();
    for (let i = 0; i < components.length; i++) {
      const component = components[i] as number;
      const from = froms[i] as number;
      if (!this.has(component, from)) lacking.set(component, Math.min(from, lacking.get(component) ?? from));
    }
    return lacking;
  }

  /** Takes the edges of what `lacking` gave. */
  add(lacking: ReadonlyMap<number, number>, edges: Edge[]): void {
    this.nodes = withRoom(this.nodes, this.nodesUsed + lacking.size * NODE_CELLS);
    this.cells = withRoom(this.cells, this.cellsUsed + edges.length * EDGE_CELLS);
    const { index, nodes, cells } = this;
    edges.sort((a, b) => a.near - b.near || a.to - b.to || a.far - b.far);
    let next = 0;
    for (const component of Float64Array.from(lacking.keys()).sort()) {
      const since = lacking.get(component) as number;
      const first = next;
      while (edges[next]?.near === component) next++;
      // Another transaction may have loaded more of it meanwhile.
      if (this.has(component, since)) continue;
      this.drop(component);
      const at = this.nodesUsed;
      this.nodesUsed += NODE_CELLS;
      index.set(component, at);
      nodes[at + START] = this.cellsUsed;
      for (let i = first; i < next; i++, this.cellsUsed += EDGE_CELLS) {
        const { far, from, to } = edges[i] as Edge;
        cells[this.cellsUsed + FAR] = far;
        cells[this.cellsUsed + FROM] = from;
        cells[this.cellsUsed + TO] = to;
      }
      nodes[at + END] = this.cellsUsed;
      nodes[at + SINCE] = since;
    }
  }

  drop(component: number): void {
    const at = this.index.get(component);
    if (at === ABSENT) return;
    this.cellsDropped += (this.nodes[at + END] as number) - (this.nodes[at + START] as number);
    this.index.set(component, ABSENT);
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
