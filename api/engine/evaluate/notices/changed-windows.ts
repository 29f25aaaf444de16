// Finds the rows that take one value for a window in which the input had several, although nobody asked for the last.
import { scratch } from "../../../../core-wasm/host.ts";
import { lowerBound } from "../../../../core-wasm/samples.ts";
import { type Grid, widen } from "../../../time/grid.ts";
import { clip, isEmpty, type Range } from "../../../time/ranges.ts";
import type { StreamReader } from "../../storage/reader.ts";
import type { Binding, Target } from "../bindings.ts";
import { sampleBefore, samplesOf } from "../inputs/input.ts";
import { type Page, readsEndedWindows, windowLag, windowsRead } from "../page.ts";
import { type RowWindows, rowWindowsOf } from "../row-windows.ts";

/** A link's null is NaN, and equals itself here. */
const differ = (a: number, b: number) => a !== b && !Object.is(a, b);

/** The starts of the windows in a range in which a sample, other than at the start, differs from the one before it. */
async function findChanges({ pool, prefetcher }: Page, windows: Grid, target: Target, range: Range): Promise<number[]> {
  await prefetcher.ready(target.batch);
  const starts: number[] = [];
  let previous = (await sampleBefore(target, range.from, pool))?.value;
  let seenUpTo = -Infinity;
  for (let { from } = range; from < range.to; ) {
    const piece = await target.reader.piece({ from, to: range.to });
    scratch(() => {
      const { times, values } = samplesOf(target, piece, pool);
      for (let i = 0; i < times.length; previous = values[i++]) {
        const time = times[i] as number;
        if (time < seenUpTo || previous === undefined || !differ(previous, values[i] as number)) continue;
        const start = windows.startOf(time);
        if (start === time) continue;
        starts.push(start);
        seenUpTo = windows.endOf(time);
      }
    });
    from = piece.to;
  }
  target.reader.release();
  return starts;
}

/** Many streams of a run read the same price. One that is short is looked through once, for all of them. */
const lastFound = new WeakMap<StreamReader, Range & { windows: Grid; starts: number[] }>();

async function changesIn(page: Page, { windows }: Binding, target: Target, read: Range): Promise<number[]> {
  const { first, last, tailFrom } = target.reader.head;
  const range = first === tailFrom ? { from: first, to: last + 1 } : read;
  const known = lastFound.get(target.reader);
  if (known?.windows === windows && known.from === range.from && known.to === range.to) return known.starts;
  const starts = await findChanges(page, windows, target, range);
  lastFound.set(target.reader, { ...range, windows, starts });
  return starts;
}

function rowsReadingAny(rowWindows: RowWindows, { spans }: Target, starts: readonly number[]): number[] {
  const rows: number[] = [];
  for (const { from, to } of rowWindows.rowsDuring(spans)) {
    const earliest = rowWindows.starts[from] as number;
    for (const start of starts) {
      if (start < earliest) continue;
      let row = Math.max(from, lowerBound(rowWindows.starts, start));
      if (row >= to) break;
      while (row < to && rowWindows.starts[row] === start) rows.push(row++);
    }
  }
  return rows;
}

/** The starts of the rows inside which a link moves from one target to another whose value differs. */
async function movesIn({ grid, range, pool }: Page, { variable, targets, windows }: Binding): Promise<number[]> {
  // A row that is shorter than its window has its own member, so a move takes effect in it as it should.
  if (variable.fan !== "NONE" || variable.lag > 0 || windows !== grid) return [];
  const rows = widen(grid, range);
  const starts: number[] = [];
  for (const former of targets) {
    for (const { to } of clip(former.spans, rows)) {
      if (grid.startOf(to) === to) continue;
      const end = grid.endOf(to);
      const member = targets.find(({ spans }) => clip(spans, { from: end - 1, to: end }).length > 0);
      const [before, after] = [await sampleBefore(former, to, pool), member && (await sampleBefore(member, end, pool))];
      if (before && after && differ(before.value, after.value)) starts.push(grid.startOf(to));
    }
  }
  return starts;
}

/** The positions of those rows, each once. */
export async function rowsWithChanges(page: Page, times: Float64Array): Promise<number[]> {
  const rows = new Set<number>();
  for (const binding of page.bindings) {
    if (!binding.variable.lastByDefault) continue;
    // A regular row between the ends of windows only repeats the value of the last end.
    const isOwn = (time: number) => !readsEndedWindows(page, binding) || binding.windows.startOf(time) === time;
    for (const start of binding.targets.length > 1 ? await movesIn(page, binding) : []) {
      const row = lowerBound(times, start);
      if (times[row] === start) rows.add(row);
    }
    const readsOwnWindow = binding.windows === page.grid && binding.variable.lag === 0;
    let rowWindows: RowWindows | undefined;
    for (const target of binding.targets) {
      const { count, last } = target.reader.head;
      if (count < 2 || (readsOwnWindow && last <= page.range.from)) continue;
      const read = windowsRead(page, binding, target, page.range, windowLag(binding));
      const starts = isEmpty(read) || last <= read.from ? [] : await changesIn(page, binding, target, read);
      if (starts.length === 0) continue;
      rowWindows ??= rowWindowsOf(page, binding, times);
      for (const row of rowsReadingAny(rowWindows, target, starts)) if (isOwn(times[row] as number)) rows.add(row);
    }
  }
  return [...rows];
}
