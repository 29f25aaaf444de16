// Works out the hidden streams that hold the times of a stream's samples that are left out. It stores nothing.
import { HEAD, HEAD_CELLS } from "../../../../core-wasm/heads.ts";
import { scratch } from "../../../../core-wasm/host.ts";
import { concatenate, dropGaps, timesInRanges, timesWithin } from "../../../../core-wasm/samples.ts";
import { type ComponentRow, componentsByKey } from "../../../../db/queries/components.ts";
import type { Head } from "../../../../db/queries/heads.ts";
import { componentsWithFaults } from "../../../../db/queries/notices.ts";
import { type Grid, gridIfKnown, longestLengthMs } from "../../../time/grid.ts";
import { clip, hull, isEmpty, NO_TIME, type Range } from "../../../time/ranges.ts";
import { type Break, breaksAlong } from "../../graph/breaks.ts";
import { nameOfPath } from "../../graph/edges.ts";
import { holesAlong } from "../../graph/holes.ts";
import { distinctKeys } from "../../graph/key-index.ts";
import type { Context } from "../../model/context.ts";
import { type Cause, faultColumn } from "../../model/faults.ts";
import { zoneOf } from "../../model/names.ts";
import { Damage } from "../../storage/damage.ts";
import { loadHeadTable } from "../../storage/head-table.ts";
import { loadHeads } from "../../storage/heads.ts";
import { timeBefore, timeFrom } from "../../storage/neighbours.ts";
import { Prefetcher } from "../../storage/prefetcher.ts";
import { FEWEST_CHUNKS, type Run, StreamReader } from "../../storage/reader.ts";
import { type Rewrite, rewrite } from "../../storage/rewrite.ts";
import { decode } from "../../storage/typed-chunks.ts";
import { distinctPaths, type Routed } from "./routes.ts";
import { type BrokenRoute, faultyBreaks, rangesLeftOut } from "./samples.ts";

/** A stream that has a notice, or whose route is broken somewhere among its samples. */
export interface Doubtful {
  component: ComponentRow;
  head: Head;
  grid: Grid;
  broken: BrokenRoute[];
}

/** The heads of the streams that are `noted`, or whose routes have a hole somewhere among their samples. */
async function headsInDoubt(
  context: Context,
  { column, routes }: Routed,
  components: Float64Array,
  noted: Promise<Set<number>>,
) {
  const [open, withNotices] = await Promise.all([loadHeadTable(context, column.id, components), noted]);
  const [froms, tos] = [new Float64Array(components.length), new Float64Array(components.length)];
  const earliest = Math.min(...routes.map(({ from }) => from));
  const longestMs = column.cycle ? longestLengthMs(column.cycle) : 1;
  scratch(() => {
    const { cells } = open();
    for (let i = 0; i < components.length; i++) {
      if (cells[i * HEAD_CELLS + HEAD.count] === 0) continue;
      froms[i] = Math.max(cells[i * HEAD_CELLS + HEAD.first] as number, earliest);
      tos[i] = (cells[i * HEAD_CELLS + HEAD.last] as number) + longestMs;
    }
  });
  const holes: Uint8Array[] = [];
  for (const hops of distinctPaths(routes)) holes.push(await holesAlong(context.tx, hops, { components, froms, tos }));
  const inDoubt: number[] = [];
  for (let i = 0; i < components.length; i++) {
    if (holes.some((each) => each[i]) || withNotices.has(components[i] as number)) inDoubt.push(i);
  }
  if (inDoubt.length === 0) return [];
  return scratch(() => {
    const table = open();
    return inDoubt.map((i) => table.headAt(i));
  });
}

export async function doubtfulAmong(context: Context, routed: Routed, keys: readonly number[]): Promise<Doubtful[]> {
  const { tx } = context;
  const { column, routes, causes } = routed;
  const hidden = causes.map((cause) => faultColumn(column.id, cause));
  const noting = componentsWithFaults(tx, hidden, keys);
  const [inDoubt, noted] = await Promise.all([
    headsInDoubt(context, routed, distinctKeys(new Float64Array(keys)), noting),
    noting,
  ]);
  const heads = new Map(inDoubt.map((head) => [head.component, head]));
  if (heads.size === 0) return [];
  const components = await componentsByKey(tx, [...heads.keys()]);
  const existing = components.map(({ key }) => key);
  // Routes that differ only in how their samples count have the same breaks.
  const walks = new Map<string, Break[][]>();
  const breaks: Break[][][] = [];
  for (const { hops } of routes) {
    const links = nameOfPath(hops);
    if (!walks.has(links)) walks.set(links, await breaksAlong(tx, hops, existing));
    breaks.push(walks.get(links) as Break[][]);
  }
  return components.flatMap((component, i) => {
    const head = heads.get(component.key) as Head;
    const grid = gridIfKnown(column.cycle, zoneOf(column.template, component.zone));
    const broken = routes.map((route, at) => ({ route, breaks: breaks[at]?.[i] ?? [] }));
    const isDoubtful = noted.has(component.key) || broken.some((each) => faultyBreaks(each, head, grid).length > 0);
    return isDoubtful ? [{ component, head, grid, broken }] : [];
  });
}

export interface Checked {
  /** Of the hidden streams that differ. */
  rewrites: Rewrite[];
  /** What did not fit in a step. */
  rest: Range;
}

async function check(
  { sizes }: Context,
  { grid, broken }: Doubtful,
  reader: StreamReader,
  hidden: ReadonlyMap<Cause, StreamReader>,
  range: Range,
): Promise<Checked> {
  const leftOut = await rangesLeftOut(broken, reader, grid);
  // Whether a sample is left out can hang on its neighbours, so those of the range are checked too.
  // A range that begins inside an interval has two before it: that interval's, and the one that would fill into it.
  const previous = await timeBefore(reader, range.from);
  const isInside = previous > -Infinity && grid.endOf(previous) > range.from;
  const earliest = isInside ? await timeBefore(reader, previous) : previous;
  const end = (await timeFrom(reader, range.to)) + 1;
  let to = end;
  for (const each of hidden.values()) to = (await each.run({ from: range.from, to })).to;
  const read = [...leftOut.values()].flatMap((ranges) => clip(ranges, { from: range.from, to })).reduce(hull, NO_TIME);
  const piece = isEmpty(read) ? null : await reader.piece(read);
  if (piece && piece.to < read.to) to = piece.to;
  const pieces: Run[] = [];
  for (const from of new Set([earliest, previous].filter(Number.isFinite))) {
    pieces.push(await reader.piece({ from, to: from + 1 }, FEWEST_CHUNKS));
  }
  if (piece) pieces.push(piece);
  // A link's null is no sample that a fan could take.
  const timesOf = (run: Run) => timesWithin(dropGaps(decode(run.chunks)).times, run);
  const candidates = scratch(() => concatenate(pieces.map(timesOf)).slice());

  const cleared = { from: earliest, to };
  const rewrites: Rewrite[] = [];
  for (const [cause, each] of hidden) {
    const times = scratch(() => timesInRanges(candidates, leftOut.get(cause) ?? []).slice());
    if (times.length === 0 && each.head.count === 0) continue;
    const values = new Float64Array(times.length).fill(1);
    rewrites.push(await rewrite(each, { times, values, type: "BOOLEAN", pool: null, cleared, removes: false }, sizes));
  }
  return { rewrites: rewrites.filter(({ changed }) => changed.length > 0), rest: { from: to, to: end } };
}

/** The fan that reads a damaged chunk reports it, as `verify` does. Here it must only not stop the other streams. */
function unlessDamage(error: unknown): Checked {
  if (error instanceof Damage) return { rewrites: [], rest: NO_TIME };
  throw error;
}

/** Gives for each stream the function that checks the first step of its range. They are to be called in order. */
export async function checksOf(
  context: Context,
  { column, causes }: Routed,
  streams: readonly (Doubtful & { range: Range })[],
): Promise<(() => Promise<Checked>)[]> {
  const heads = await loadHeads(
    context.tx,
    streams.flatMap(({ head }) => causes.map((cause) => ({ ...head, column: faultColumn(column.id, cause) }))),
  );
  const prefetcher = new Prefetcher(context);
  return streams.map((stream, i) => {
    const readerOf = (head: Head | undefined) => new StreamReader(context, head as Head);
    const reader = readerOf(stream.head);
    const hidden = new Map(causes.map((cause, at) => [cause, readerOf(heads[i * causes.length + at])]));
    const batch = Math.max(...[reader, ...hidden.values()].map((each) => prefetcher.add(each, stream.range)));
    return () =>
      prefetcher
        .ready(batch)
        .then(() => check(context, stream, reader, hidden, stream.range))
        .catch(unlessDamage);
  });
}
