// Keeps a link's rows, one for each stretch of time with one target, in step with its samples.

import type { Change } from "../../../db/queries/changes.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { insertLinkRows, type LinkRow, takeLinkRows } from "../../../db/queries/links.ts";
import { cite, Refusal } from "../../errors.ts";
import { groupBy } from "../../groups.ts";
import { MAX_MOVES_HEAP_PERCENT } from "../../limits.ts";
import { MORE_HEAP, shareOfHeap } from "../../memory.ts";
import { ALL_TIME, clip, type Range, subtract } from "../../time/ranges.ts";
import { linkChange } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { isId } from "../model/names.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { FEWEST_CHUNKS, StreamReader } from "../storage/reader.ts";
import { forEachCell } from "../storage/typed-chunks.ts";

/** From this time the link holds this target. */
type Move = [time: number, target: string | null];

/** The heap that one takes, as a row, as a change, and in the statements that store them. */
const MOVE_BYTES = 600;
const MAX_MOVES = Math.floor(shareOfHeap(MAX_MOVES_HEAP_PERCENT) / MOVE_BYTES);

function refuseMoves(): never {
  const limit = `the ${MAX_MOVES} of ${cite({ MAX_MOVES_HEAP_PERCENT })}`;
  throw new Refusal("LIMIT_EXCEEDED", `the change spans more moves of links than ${limit}; split it, or ${MORE_HEAP}`);
}

/** The samples in a range, and the range up to the next sample, in which they decide the target. */
async function movesIn(reader: StreamReader, range: Range, room: number) {
  const moves: Move[] = [];
  for await (const chunk of reader.chunksIn(range)) {
    forEachCell(chunk, range, (time, cell) => {
      const target = cell !== null && isId(String(cell)) ? String(cell) : null;
      if (moves.at(-1)?.[1] !== target) moves.push([time, target]);
    });
    if (moves.length > room) refuseMoves();
  }
  const later = { from: range.to, to: Infinity };
  let to = Infinity;
  for await (const chunk of reader.chunksIn(later, FEWEST_CHUNKS)) {
    forEachCell(chunk, later, (time) => {
      to = Math.min(to, time);
    });
    break;
  }
  return { component: reader.head.component, column: reader.head.column, from: range.from, to, moves };
}

type Region = Awaited<ReturnType<typeof movesIn>>;

function rebuilt({ component, column, from, to, moves }: Region, old: readonly LinkRow[]): LinkRow[] {
  const before = old.filter((row) => row.from < from).map((row): Move => [row.from, row.target]);
  const after = old.find((row) => row.to > to);
  const ending: Move[] = after
    ? [
        [to, after.target],
        [after.to, null],
      ]
    : [[to, null]];
  const all = [...before, ...moves, ...ending];
  const rows: LinkRow[] = [];
  all.forEach(([time, target], i) => {
    if (target === null) return;
    const end = (all[i + 1] as Move)[0];
    const last = rows.at(-1);
    if (last?.target === target && last.to === time) last.to = end;
    else rows.push({ component, column, from: time, to: end, target });
  });
  return rows;
}

/** The parts of `rows` in which `others` do not hold the same target. */
function difference(rows: readonly LinkRow[], others: readonly LinkRow[]): LinkRow[] {
  const byTarget = groupBy(others, (row) => row.target);
  return rows.flatMap((row) =>
    subtract([row], clip(byTarget.get(row.target) ?? [], row)).map((range) => ({ ...row, ...range })),
  );
}

/** For link streams whose samples in `range` were just stored. Gives the changes, for old and new targets. */
export async function updateLinkRows(
  context: Context,
  edited: readonly { head: Head; range: Range }[],
): Promise<Change[]> {
  if (edited.length === 0) return [];
  const prefetcher = new Prefetcher(context);
  const reads = edited.map(({ head, range: changed }) => {
    const isPoint = context.catalog.columns.get(head.column)?.kind === "POINT";
    const range = isPoint ? ALL_TIME : changed;
    const reader = new StreamReader(context, head);
    return { reader, range, isPoint, batch: prefetcher.add(reader, { from: range.from, to: range.to + 1 }) };
  });
  const regions: Region[] = [];
  let room = MAX_MOVES;
  for (const { reader, range, isPoint, batch } of reads) {
    await prefetcher.ready(batch);
    const region = await movesIn(reader, range, room);
    room -= region.moves.length;
    // A point's first value also covers all earlier time.
    if (isPoint && region.moves[0]) region.moves[0][0] = -Infinity;
    regions.push(region);
  }

  const keyOf = ({ component, column }: Region | LinkRow) => `${component} ${column}`;
  const taken = groupBy(await takeLinkRows(context.tx, regions), keyOf);
  const updates = regions.map((region) => {
    const old = taken.get(keyOf(region))?.sort((a, b) => a.from - b.from) ?? [];
    return { old, fresh: rebuilt(region, old) };
  });
  await insertLinkRows(
    context.tx,
    updates.flatMap(({ fresh }) => fresh),
  );
  return updates.flatMap(({ old, fresh }) => [...difference(old, fresh), ...difference(fresh, old)]).map(linkChange);
}
