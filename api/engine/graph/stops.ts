// Follows a path from many origins at once, on columns.
import type { Transaction } from "../../../db/connection/database.ts";
import type { Hop } from "../../language/definitions.ts";
import type { Range } from "../../time/ranges.ts";
import { EDGE_CELLS, type Edges, FAR, FROM, type Nodes, TO } from "./edge-store.ts";
import { countEdges, edgesOf, MAX_REACHED, TooWide } from "./edges.ts";
import { withRoom } from "./key-index.ts";

/** An entry for each origin and each component that it reaches. The columns may be shared, so they must not be changed. */
export interface Stops {
  /** Where each origin's entries begin, and where the last one's end. An origin's are in the order of their keys. */
  offsets: Int32Array;
  components: Float64Array;
  /** Where each entry's spans begin, and where the last one's end, counted in spans. */
  spanOffsets: Int32Array;
  /** The `from` and `to` of each span. An entry's are normalized, and never none. */
  spans: Float64Array;
}

/** Each origin at itself, during a range that is not empty. */
export function stopsAt(origins: Float64Array, { from, to }: Range): Stops {
  const [offsets, spans] = [new Int32Array(origins.length + 1), new Float64Array(2 * origins.length)];
  for (let i = 0; i < origins.length; i++) {
    offsets[i + 1] = i + 1;
    spans[2 * i] = from;
    spans[2 * i + 1] = to;
  }
  return { offsets, components: origins, spanOffsets: offsets, spans };
}

/** Each entry, from its first span to its last. */
function nodesOf({ components, spanOffsets, spans }: Stops): Nodes {
  const [froms, tos] = [new Float64Array(components.length), new Float64Array(components.length)];
  for (let i = 0; i < components.length; i++) {
    froms[i] = spans[2 * (spanOffsets[i] as number)] as number;
    tos[i] = spans[2 * (spanOffsets[i + 1] as number) - 1] as number;
  }
  return { components, froms, tos };
}

/** The first of some spans that ends after a time. */
function spanEndingAfter(spans: Float64Array, first: number, end: number, time: number): number {
  let low = first;
  for (let high = end; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((spans[2 * middle + 1] as number) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

const FEW_PIECES = 24;

/** The parts of edges that one origin crosses, with the cells of edges. */
class Pieces {
  cells: Float64Array = new Float64Array(FEW_PIECES * EDGE_CELLS);
  used = 0;
  private isSorted = true;

  private isAfter(at: number, far: number, from: number): boolean {
    const other = this.cells[at + FAR] as number;
    return other > far || (other === far && (this.cells[at + FROM] as number) > from);
  }

  /** The first few are kept in order as they come, since most origins have no more. */
  add(far: number, from: number, to: number): void {
    if (this.used === this.cells.length) this.cells = withRoom(this.cells, this.used + EDGE_CELLS);
    const { cells } = this;
    let at = this.used;
    for (; at > 0 && this.isAfter(at - EDGE_CELLS, far, from); at -= EDGE_CELLS) {
      if (this.used >= FEW_PIECES * EDGE_CELLS) {
        this.isSorted = false;
        break;
      }
      for (let field = 0; field < EDGE_CELLS; field++) cells[at + field] = cells[at + field - EDGE_CELLS] as number;
    }
    cells[at + FAR] = far;
    cells[at + FROM] = from;
    cells[at + TO] = to;
    this.used += EDGE_CELLS;
  }

  /** By component, and then by time. */
  sort(): void {
    if (this.isSorted) return;
    const old = this.cells.slice(0, this.used);
    const compare = (a: number, b: number, field: number) => (old[a + field] as number) - (old[b + field] as number);
    const order = Array.from({ length: this.used / EDGE_CELLS }, (_, i) => i * EDGE_CELLS);
    order.sort((a, b) => compare(a, b, FAR) || compare(a, b, FROM) || 0);
    order.forEach((at, i) => {
      for (let field = 0; field < EDGE_CELLS; field++) this.cells[i * EDGE_CELLS + field] = old[at + field] as number;
    });
    this.isSorted = true;
  }
}

function gather(pieces: Pieces, { spanOffsets, spans }: Stops, entry: number, { starts, ends, cells }: Edges): void {
  const first = spanOffsets[entry] as number;
  const end = spanOffsets[entry + 1] as number;
  for (let at = starts[entry] as number; at < (ends[entry] as number); at += EDGE_CELLS) {
    const from = cells[at + FROM] as number;
    const to = cells[at + TO] as number;
    for (let i = spanEndingAfter(spans, first, end, from); i < end && (spans[2 * i] as number) < to; i++) {
      const spanFrom = spans[2 * i] as number;
      const spanTo = spans[2 * i + 1] as number;
      pieces.add(cells[at + FAR] as number, Math.max(from, spanFrom), Math.min(to, spanTo));
    }
  }
}

function cross(here: Stops, edges: Edges): Stops {
  const origins = here.offsets.length - 1;
  const most = countEdges(edges);
  const [offsets, components, spanOffsets] = [
    new Int32Array(origins + 1),
    new Float64Array(most),
    new Int32Array(most + 1),
  ];
  let spans: Float64Array = new Float64Array(2 * most);
  const pieces = new Pieces();
  let entries = 0;
  let cellsOfSpans = 0;
  for (let origin = 0; origin < origins; origin++) {
    pieces.used = 0;
    for (let i = here.offsets[origin] as number; i < (here.offsets[origin + 1] as number); i++)
      gather(pieces, here, i, edges);
    pieces.sort();
    const { cells, used } = pieces;
    spans = withRoom(spans, cellsOfSpans + (2 * used) / EDGE_CELLS);
    for (let at = 0; at < used; at += EDGE_CELLS) {
      const isNew = at === 0 || cells[at + FAR] !== components[entries - 1];
      if (isNew) components[entries++] = cells[at + FAR] as number;
      if (isNew || (cells[at + FROM] as number) > (spans[cellsOfSpans - 1] as number)) {
        spans[cellsOfSpans++] = cells[at + FROM] as number;
        spans[cellsOfSpans++] = cells[at + TO] as number;
      } else spans[cellsOfSpans - 1] = Math.max(spans[cellsOfSpans - 1] as number, cells[at + TO] as number);
      spanOffsets[entries] = cellsOfSpans >> 1;
    }
    offsets[origin + 1] = entries;
    if (entries > MAX_REACHED && origins > 1) throw new TooWide();
  }
  return {
    offsets,
    components: components.subarray(0, entries),
    spanOffsets: spanOffsets.subarray(0, entries + 1),
    spans: spans.subarray(0, cellsOfSpans),
  };
}

/** Throws `TooWide` if fewer origins must be walked at a time. */
export async function follow(tx: Transaction, path: readonly Hop[], start: Stops): Promise<Stops> {
  let here = start;
  for (const hop of path) {
    if (here.components.length > 0) here = cross(here, await edgesOf(tx, hop, nodesOf(here)));
  }
  return here;
}
