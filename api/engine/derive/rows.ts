// The times of a page's rows.
import { boundariesIn, endsOf, lastMillisecondsOf, startsOf } from "../../../core-wasm/grid.ts";
import { inCore, scratch } from "../../../core-wasm/host.ts";
import { concatenate, sortDistinct, timesInRanges, timesWithin } from "../../../core-wasm/samples.ts";
import { ceilTo, INSTANTS } from "../../time/grid.ts";
import { clip, type Range } from "../../time/ranges.ts";
import { estimateSamples, type Run } from "../storage/reader.ts";
import type { Binding, Target } from "./bindings.ts";
import { samplesOf } from "./input.ts";
import { type Page, timesRead } from "./page.ts";
import { alwaysHasValue } from "./rollups.ts";

/** Every row before `to` that can have a value. A page ends early when it would hold more than a step. */
export interface Rows {
  times: Float64Array;
  to: number;
}

/** Merging the times of many targets costs more than this many rows that turn out to be gaps. */
const ROWS_PER_MERGED_SAMPLE = 8;

/** The variables whose samples give the rows, or null when every interval is a row. Empty time then costs nothing. */
export function rowGivers(page: Page): Binding[] | null {
  const { grid, bindings, range } = page;
  if (grid === INSTANTS) return bindings;
  if (page.column.derivation.allowNulls) return null;
  let best: Binding | null = null;
  let leastCost = (range.to - range.from) / grid.meanLengthMs + 1;
  for (const binding of bindings) {
    const { variable, targets, windows } = binding;
    if (variable.fillForward || alwaysHasValue(variable) || windows !== grid) continue;
    const samples = targets.reduce((sum, { reader }) => sum + estimateSamples(reader.head, range), 0);
    const cost = samples * (targets.length > 1 ? ROWS_PER_MERGED_SAMPLE : 1);
    if (cost <= leastCost) [best, leastCost] = [binding, cost];
  }
  return best && [best];
}

/** The range cut to a step's worth of intervals. */
export function denseRange({ grid, range, sizes }: Page): Range {
  return {
    from: range.from,
    to: Math.min(range.to, ceilTo(grid, range.from) + Math.ceil(sizes.step * grid.meanLengthMs)),
  };
}

function rowsOfSamples(page: Page, { variable, windows }: Binding, target: Target, times: Float64Array, piece: Run) {
  if (page.grid !== INSTANTS && target.grid === windows) return times;
  const lasts = lastMillisecondsOf(times, target.grid);
  if (page.grid !== INSTANTS) return sortDistinct(startsOf(lasts, windows));
  const spans = clip(target.spans, { from: piece.from, to: windows.endOf(target.grid.endOf(piece.to)) + 1 });
  if (windows === INSTANTS) return timesInRanges(lasts, spans);
  if (variable.splits) return sortDistinct(endsOf(timesInRanges(lasts, spans), windows));
  return timesInRanges(sortDistinct(endsOf(lasts, windows)), spans);
}

/** No sample from `time` on gives an earlier row. */
function firstRowFrom({ grid }: Page, { windows }: Binding, time: number): number {
  return grid === INSTANTS && windows !== INSTANTS ? windows.endOf(time) : windows.startOf(time);
}

function changesOfMembers({ variable, targets }: Binding, range: Range): number[] {
  if (!variable.fillForward) return [];
  const around = { from: range.from - 1, to: range.to };
  const edges = targets.flatMap(({ spans }) => clip(spans, around).flatMap(({ from, to }) => [from, to]));
  return edges.filter((time) => time >= range.from && time < range.to);
}

async function sampledRows(page: Page, givers: readonly Binding[]): Promise<Rows> {
  const range = { ...page.range };
  const { step } = page.sizes;
  let found: Float64Array[] = [];
  let foundCount = 0;
  function merged(): Float64Array {
    const times = timesWithin(sortDistinct(concatenate(found)), range);
    range.to = times[step] ?? range.to;
    return times.subarray(0, step);
  }
  function add(times: Float64Array): void {
    found.push(times);
    foundCount += times.length;
    if (foundCount > 2 * step) [found, foundCount] = [[scratch(() => merged().slice())], step];
  }

  for (const binding of page.grid === INSTANTS ? givers : []) {
    const changes = changesOfMembers(binding, range);
    if (changes.length > 0) add(new Float64Array(changes));
  }
  const sole = found.length === 0 && givers.reduce((sum, { targets }) => sum + targets.length, 0) === 1;
  for (const binding of givers) {
    for (const target of binding.targets) {
      const read = timesRead(page, binding, target, range);
      for (let { from } = read; from < read.to; ) {
        await page.prefetcher.ready(target.batch);
        const piece = await target.reader.piece({ from, to: read.to });
        const complete = piece.to === read.to ? range.to : firstRowFrom(page, binding, piece.to);
        const enough = complete > range.from;
        if (enough) range.to = Math.min(range.to, complete);
        const rowsOf = (times: Float64Array) => timesWithin(rowsOfSamples(page, binding, target, times, piece), range);
        if (sole && enough && from === read.from) {
          // The usual case: the rows are one stream's times, and its values are already in line with them.
          target.decoded = { from, to: piece.to, ...samplesOf(target, piece, page.pool) };
          return { times: inCore(rowsOf(target.decoded.times)), to: range.to };
        }
        add(scratch(() => rowsOf(samplesOf(target, piece, page.pool).times).slice()));
        from = enough ? read.to : piece.to;
      }
      target.reader.release();
    }
  }
  return { times: merged(), to: range.to };
}

export async function findRows(page: Page, givers: readonly Binding[] | null): Promise<Rows> {
  return givers ? sampledRows(page, givers) : { times: boundariesIn(page.grid, page.range), to: page.range.to };
}
