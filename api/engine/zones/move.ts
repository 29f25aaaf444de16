// Moves written interval samples onto a grid that has changed under them.
import { TextPool } from "../../../core-wasm/pool.ts";
import { REMOVED } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { Column } from "../../language/definitions.ts";
import type { ValueType } from "../../language/value-types.ts";
import type { Grid } from "../../time/grid.ts";
import { ALL_TIME, NO_TIME, type Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { breathe } from "../model/pacing.ts";
import { loadHeads } from "../storage/heads.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import type { Edit } from "../storage/rewrite.ts";
import { inTimeOrder } from "../storage/time-order.ts";
import { type Cell, forEachCell, isIntact, typeOf } from "../storage/typed-chunks.ts";
import { applyEdits, type StreamEdit } from "../write/apply.ts";
import { type Displaced, keepDisplaced } from "./displaced.ts";

const CHUNKS_PER_PIECE = 4;

export interface Destination {
  grid: Grid;
  /** Where a sample goes that lies halfway between two boundaries. */
  tiesGoLater: boolean;
}

export interface Holder {
  id: string;
  head: Head;
}

/** A sample that is off the grid, and the boundary that it belongs at. */
interface Stray {
  time: number;
  target: number;
  cell: Cell;
}

function nearestBoundary({ grid, tiesGoLater }: Destination, time: number): number {
  const [start, end] = [grid.startOf(time), grid.endOf(time)];
  const lead = time - start - (end - time);
  return lead > 0 || (lead === 0 && tiesGoLater) ? end : start;
}

const typeUnlessDamaged = (chunk: Chunk | undefined) => (chunk && isIntact(chunk) ? typeOf(chunk) : null);

/** Reads from a time for as long as the chunks have one type, since an edit has one. Passes over damaged chunks. */
async function straysFrom(reader: StreamReader, from: number, destination: Destination) {
  const piece = await reader.piece({ from, to: Infinity }, CHUNKS_PER_PIECE);
  const type = typeUnlessDamaged(piece.chunks[0]);
  const to = piece.chunks.find((chunk) => typeUnlessDamaged(chunk) !== type)?.first ?? piece.to;
  const strays: Stray[] = [];
  for (const chunk of type ? piece.chunks.filter(({ first }) => first < to) : []) {
    forEachCell(chunk, { from, to }, (time, cell) => {
      const target = nearestBoundary(destination, time);
      if (target !== time) strays.push({ time, target, cell });
    });
  }
  return { type, strays, to };
}

/** The samples that are stored in a range, and whether a time lies with a damaged chunk, which cannot be rewritten. */
async function occupantsOf(reader: StreamReader, range: Range) {
  const before = await reader.chunkBefore(range.from);
  const chunks = before ? [before] : [];
  for await (const chunk of reader.chunksIn(range)) chunks.push(chunk);
  const cells = new Map<number, Cell>();
  for (const chunk of chunks.filter(isIntact)) forEachCell(chunk, range, (time, cell) => cells.set(time, cell));
  function isBlocked(time: number): boolean {
    const host = chunks.findLast(({ first }) => first <= time) ?? chunks[0];
    return host !== undefined && !isIntact(host);
  }
  return { cells, isBlocked };
}

function editOf(type: ValueType, leaving: readonly Stray[], arriving: readonly Stray[]): Edit {
  const pool = arriving.some(({ cell }) => typeof cell === "string") ? new TextPool() : null;
  const numberOf = ({ cell }: Stray) => (cell === null ? NaN : pool ? pool.numberOf(String(cell)) : Number(cell));
  return inTimeOrder({
    times: Float64Array.from([...leaving.map(({ time }) => time), ...arriving.map(({ target }) => target)]),
    values: Float64Array.from([...leaving.map(() => REMOVED), ...arriving.map(numberOf)]),
    type,
    pool,
    removes: true,
    cleared: NO_TIME,
  });
}

/** A sample that is at the target already was written under the new rules, and so later. It stays. */
async function planMove(reader: StreamReader, type: ValueType, strays: readonly Stray[]) {
  const targets = { from: (strays[0] as Stray).target, to: (strays.at(-1) as Stray).target + 1 };
  const { cells, isBlocked } = await occupantsOf(reader, targets);
  const leaving = strays.filter(({ target }) => !isBlocked(target));
  const arriving: Stray[] = [];
  const displaced: Displaced[] = [];
  for (const stray of leaving) {
    const { time, target, cell } = stray;
    if (!cells.has(target)) {
      cells.set(target, cell);
      arriving.push(stray);
    } else if (cells.get(target) !== cell) displaced.push({ time, type, cell });
  }
  return { edit: editOf(type, leaving, arriving), displaced, moved: leaving.length };
}

/** Moves each sample that is off the grid to the nearest boundary, a piece of every stream at a time. Gives their count. */
export async function moveOntoGrid(
  context: Context,
  column: Column,
  holders: readonly Holder[],
  destination: Destination,
): Promise<number> {
  let count = 0;
  let unfinished = holders.map((holder) => ({ ...holder, from: -Infinity }));
  while (unfinished.length > 0) {
    const prefetcher = new Prefetcher(context);
    const reads = unfinished.map((stream) => {
      const reader = new StreamReader(context, stream.head);
      return { stream, reader, batch: stream.from === -Infinity ? prefetcher.add(reader, ALL_TIME) : -1 };
    });
    const edits: StreamEdit[] = [];
    for (const { stream, reader, batch } of reads) {
      await prefetcher.ready(batch);
      await breathe();
      const { type, strays, to } = await straysFrom(reader, stream.from, destination);
      stream.from = to;
      if (!type || strays.length === 0) continue;
      const { edit, displaced, moved } = await planMove(reader, type, strays);
      await keepDisplaced(context, column, stream, displaced);
      edits.push({ column, componentId: stream.id, reader, edit });
      count += moved;
    }
    await applyEdits(context, edits);
    const rest = unfinished.filter(({ head, from }) => from <= head.last);
    const heads = await loadHeads(
      context.tx,
      rest.map(({ head }) => head),
    );
    unfinished = rest.map((stream, i) => ({ ...stream, head: heads[i] as Head }));
  }
  return count;
}
