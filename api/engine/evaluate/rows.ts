// The times of a page's rows.
import { boundariesIn, endsOf } from "../../../core-wasm/grid.ts";
import { inCore, scratch } from "../../../core-wasm/host.ts";
import { concatenate, sortDistinct, timesInRanges, timesWithin } from "../../../core-wasm/samples.ts";
import { NO_WINDOWS } from "../../../core-wasm/windows.ts";
import { ceilTo, type Grid, INSTANTS, stepped } from "../../time/grid.ts";
import { ALL_TIME, clip, normalize, type Range } from "../../time/ranges.ts";
import { isFilled } from "../model/traits.ts";
import type { Binding, Target } from "./bindings.ts";
import { type Folder, nextSlice } from "./inputs/slices.ts";
import { faultyWindows, hasFaults, noteRegularRows, takeFaults } from "./notices/input-faults.ts";
import { type Page, windowLag, windowsRead } from "./page.ts";
import { unsampledRows } from "./row-sources.ts";
import { steppedStarts } from "./row-windows.ts";

/** Every row before `to` that can have a value. A page ends early when it would hold more than a step. */
export interface Rows {
  times: Float64Array;
  to: number;
}

/** The range cut to so many intervals. */
export function firstIntervals(grid: Grid, { from, to }: Range, count: number): Range {
  return { from, to: Math.min(to, ceilTo(grid, from) + Math.ceil(count * grid.meanLengthMs)) };
}

/** By the clock, a step that ends with its window still fills the row that begins just as it expires. */
const fillMs = ({ variable }: Binding) =>
  variable.fillForward ? (variable.maxAgeMs ?? 0) + Number(variable.agesByClock) : 0;

/** The intervals that read or are filled from windows with these starts. Cuts `range` if they are more than a step. */
function intervalsReading({ grid, sizes }: Page, binding: Binding, starts: Float64Array, range: Range): Float64Array {
  const { windows } = binding;
  const lag = windowLag(binding);
  if (windows === grid && fillMs(binding) === 0) return steppedStarts(starts, windows, lag);
  const readers = Array.from(starts, (start) => ({
    from: grid.startOf(stepped(windows, start, lag)),
    to: stepped(windows, ceilTo(windows, windows.endOf(start) + fillMs(binding)), lag),
  }));
  const parts: Float64Array[] = [];
  let room = sizes.step;
  for (const part of clip(normalize(readers), range)) {
    const { to } = firstIntervals(grid, part, room);
    parts.push(boundariesIn(grid, { from: part.from, to }));
    room -= (parts.at(-1) as Float64Array).length;
    if (to < part.to || room <= 0) {
      range.to = to;
      break;
    }
  }
  return concatenate(parts);
}

function rowsOfSlice(page: Page, binding: Binding, target: Target, fold: Folder, range: Range): Float64Array {
  const { variable, windows } = binding;
  const { spans } = target;
  const startsDuring = (during: readonly Range[]) => fold(NO_WINDOWS, during).starts;
  if (page.grid !== INSTANTS) {
    const starts = startsDuring(variable.spread === "intervals" ? spans : [ALL_TIME]);
    // A row that has only a faulty sample is a gap, but needs its notice.
    const all = hasFaults(target) ? sortDistinct(concatenate([starts, faultyWindows(takeFaults(target))])) : starts;
    return intervalsReading(page, binding, all, range);
  }
  if (hasFaults(target)) noteRegularRows(page, binding, target, takeFaults(target));
  if (windows === INSTANTS) return startsDuring(spans);
  if (variable.splits) return endsOf(startsDuring(spans), windows);
  return timesInRanges(endsOf(startsDuring([ALL_TIME]), windows), clip(spans, range));
}

/** Nothing that counts from `time` on gives an earlier row. */
function firstRowFrom({ grid }: Page, binding: Binding, time: number): number {
  const { windows } = binding;
  if (grid !== INSTANTS) return grid.startOf(stepped(windows, windows.startOf(time), windowLag(binding)));
  return windows === INSTANTS ? time : windows.endOf(time);
}

/** When the members of a filled variable change, in no order. */
export function changesOfMembers({ variable, targets }: Binding, range: Range): number[] {
  if (!isFilled(variable)) return [];
  const around = { from: range.from - 1, to: range.to };
  const edges = targets.flatMap(({ spans }) => clip(spans, around).flatMap(({ from, to }) => [from, to]));
  return edges.filter((time) => time >= range.from && time < range.to);
}

function windowsGivingRows(page: Page, binding: Binding, target: Target, range: Range): Range {
  if (page.grid === INSTANTS) return windowsRead(page, binding, target, range, 0);
  if (fillMs(binding) === 0) return windowsRead(page, binding, target, range, windowLag(binding));
  // A value may fill from before the rows, and from before the link.
  const { from, to } = windowsRead(page, binding, target, range, windowLag(binding));
  return { from: binding.windows.startOf(from - fillMs(binding) - 1), to };
}

/** `others` are more times of rows. With `keep`, the samples of a sole target stay decoded for its values. */
export async function sampledRows(
  page: Page,
  rowSources: readonly Binding[],
  others: readonly number[],
  keep: boolean,
): Promise<Rows> {
  const range = { from: page.range.from, to: page.range.to };
  const { step } = page.sizes;
  let found: Float64Array[] = [];
  let foundCount = 0;
  function merged(): Float64Array {
    const times = timesWithin(sortDistinct(concatenate(found)), range);
    range.to = times[step] ?? range.to;
    return times.subarray(0, step);
  }
  function add(times: Float64Array): void {
    if (times.length > 0) found.push(times);
    foundCount += times.length;
    if (foundCount > 2 * step) [found, foundCount] = [[scratch(() => merged().slice())], step];
  }

  if (others.length > 0) add(new Float64Array(others.filter((time) => time >= range.from && time < range.to)));
  if (page.grid === INSTANTS) for (const binding of rowSources) add(new Float64Array(changesOfMembers(binding, range)));
  const sole = keep && found.length === 0 && rowSources.reduce((sum, { targets }) => sum + targets.length, 0) === 1;
  for (const binding of rowSources) {
    for (const target of binding.targets) {
      const read = windowsGivingRows(page, binding, target, range);
      for (let { from } = read; from < read.to; ) {
        await page.prefetcher.ready(target.batch);
        const slice = await nextSlice(page, binding, target, { from, to: read.to });
        const complete = slice.to === read.to ? range.to : firstRowFrom(page, binding, slice.to);
        const enough = complete > range.from;
        if (enough) range.to = Math.min(range.to, complete);
        const rowsOf = (fold: Folder) => timesWithin(rowsOfSlice(page, binding, target, fold, range), range);
        // The usual case: the rows are one stream's times, and its values are already in line with them.
        if (sole && enough && from === read.from) return { times: inCore(rowsOf(slice.open(true))), to: range.to };
        add(scratch(() => rowsOf(slice.open()).slice()));
        from = enough ? read.to : slice.to;
      }
      target.reader.release();
    }
  }
  return { times: merged(), to: range.to };
}

export async function findRows(page: Page, rowSources: readonly Binding[] | null): Promise<Rows> {
  if (rowSources)
    return sampledRows(
      page,
      rowSources,
      page.grid === INSTANTS ? page.loadTimes : unsampledRows(page, rowSources),
      true,
    );
  return { times: boundariesIn(page.grid, page.range), to: page.range.to };
}
