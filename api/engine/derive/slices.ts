// A target's history is rolled up a slice at a time, so that no window is too long for a step.
import { endsOf, lastMillisecondsOf, startsOf } from "../../../core-wasm/grid.ts";
import { foldHolds, type Holds, holdEnds } from "../../../core-wasm/holds.ts";
import { concatenate, type Samples, samplesInRanges, shifted } from "../../../core-wasm/samples.ts";
import { findSteps, type Neighbours } from "../../../core-wasm/steps.ts";
import { foldWindows, type Windows } from "../../../core-wasm/windows.ts";
import { passingRanges } from "../../time/filters.ts";
import { ceilTo, INSTANTS } from "../../time/grid.ts";
import { clip, intersect, normalize, type Range } from "../../time/ranges.ts";
import type { Run } from "../storage/reader.ts";
import type { Binding } from "./bindings.ts";
import type { Cause } from "./faults.ts";
import { type Input, sampleBefore, sampleFrom, samplesOf, valueOtherThan } from "./input.ts";
import { noteFaults, type Page } from "./page.ts";
import { ROLLUPS } from "./rollups.ts";
import { readsHolds } from "./traits.ts";

/** Folds what counts during some normalized ranges into the windows so far. */
export type Folder = (sofar: Windows, during: readonly Range[]) => Windows;

export interface Slice {
  /** It holds all that counts before this time. A sample counts at its last millisecond. */
  to: number;
  /** Decodes it in the caller's scratch. See `samplesOf` for `keep`. */
  open(keep?: boolean): Folder;
}

const emptySlice = ({ to }: Range): Slice => ({ to, open: () => (sofar) => sofar });

/** The parts of the ranges in which an input's last millisecond belongs to a sample that passes the filter. */
export function passing(
  { variable, filterZone }: Binding,
  { grid }: Input,
  during: readonly Range[],
  within: Range,
): Range[] {
  const ranges = clip(during, within);
  if (!variable.filter || ranges.length === 0) return ranges;
  const starts = passingRanges(variable.filter, filterZone, { from: grid.startOf(within.from), to: within.to });
  return intersect(
    ranges,
    normalize(starts.map(({ from, to }) => ({ from: ceilTo(grid, from), to: ceilTo(grid, to) }))),
  );
}

async function neighboursOf({ pool }: Page, input: Input, { from, to }: Run): Promise<Neighbours> {
  const previous = (await sampleBefore(input, from, pool))?.value ?? NaN;
  if (!input.variable.input.counter) return { older: NaN, previous, next: NaN };
  const older = (await sampleBefore(input, from, pool, previous))?.value ?? NaN;
  const last = (await sampleBefore(input, to, pool))?.value ?? NaN;
  return { older, previous, next: (await sampleFrom(input, to, pool, valueOtherThan(last)))?.value ?? NaN };
}

function sampleFolder(binding: Binding, input: Input, { times, values }: Samples, leadMs: number): Folder {
  const { variable, windows } = binding;
  const { grid } = input;
  const asItIs = variable.function === "LAST" && grid === windows;
  // On a fixed grid the kernels add the shift themselves, which saves a pass.
  const [counted, shift] =
    grid.stepMs || asItIs ? [times, Math.max(0, grid.stepMs - 1) - leadMs] : [lastMillisecondsOf(times, grid), 0];
  return (sofar, during) => {
    if (times.length === 0) return sofar;
    const within = { from: (times[0] as number) - leadMs, to: grid.endOf(times.at(-1) as number) };
    const kept = samplesInRanges({ times: counted, values }, passing(binding, input, during, within), shift);
    if (asItIs && sofar.starts.length === 0) {
      const lasts = variable.maxAgeMs === null ? kept.times : lastMillisecondsOf(kept.times, grid);
      return { starts: kept.times, values: kept.values, extras: kept.times, lasts };
    }
    const timed = asItIs && !grid.stepMs ? { times: lastMillisecondsOf(kept.times, grid), values: kept.values } : kept;
    const folded = foldWindows(ROLLUPS[variable.function].fold, sofar, timed, shift, windows);
    return ROLLUPS[variable.function].givesTime && !grid.stepMs
      ? { ...folded, extras: startsOf(folded.extras, grid) }
      : folded;
  };
}

/** A regular step counts a millisecond before its later sample. */
export const leadMsOf = ({ variable, grid }: Input): number =>
  variable.function === "DELTA" && grid === INSTANTS ? 1 : 0;

async function sampleSlice(page: Page, binding: Binding, input: Input, range: Range): Promise<Slice> {
  const { grid, variable } = input;
  const leadMs = leadMsOf(input);
  const read = { from: grid.startOf(range.from) + leadMs, to: grid.startOf(range.to) + leadMs };
  const piece = await input.reader.piece(read);
  const to = piece.to === read.to ? range.to : ceilTo(grid, piece.to) - leadMs;
  if (piece.chunks.length === 0) return emptySlice({ from: range.from, to });
  const neighbours = variable.function === "DELTA" ? await neighboursOf(page, input, piece) : null;
  const note = (cause: Cause, times: Float64Array) => {
    if (times.length > 0) noteFaults(page, binding, cause, shifted(lastMillisecondsOf(times, grid), -leadMs));
  };
  return {
    to,
    open(keep) {
      const samples = samplesOf(input, piece, page.pool, keep);
      note("unpromoted", samples.unpromoted);
      if (!neighbours) return sampleFolder(binding, input, samples, leadMs);
      const { steps, glitches, corrections } = findSteps(samples, neighbours, variable.input.counter);
      note("counterGlitch", glitches);
      note("counterCorrection", corrections);
      return sampleFolder(binding, input, steps, leadMs);
    },
  };
}

/** No regular sample at this time holds longer. */
export const holdLimit = ({ upTo }: Page, { variable }: Input, time: number): number =>
  Math.max(time, Math.min(time + (variable.maxAgeMs ?? Infinity), upTo));

async function holdSlice(page: Page, binding: Binding, input: Input, range: Range): Promise<Slice> {
  const { grid, variable } = input;
  const { windows } = binding;
  const from = grid.startOf(range.from);
  const first = await sampleFrom(input, from, page.pool);
  const before =
    grid === INSTANTS && (first || variable.fillForward) ? await sampleBefore(input, from, page.pool) : null;
  const held = before && holdLimit(page, input, before.time) > from ? before : null;
  const begin = held ? from : Math.max(range.from, first?.time ?? Infinity);
  if (begin >= range.to) return emptySlice(range);

  const end = Math.min(range.to, windows.startOf(begin + page.sizes.step * windows.meanLengthMs));
  const piece = await input.reader.piece({ from, to: Math.max(end, begin + 1) });
  const next = await sampleFrom(input, piece.to, page.pool);
  // A hold is cut only where a window ends, so that slicing changes no bit of its area.
  const slice = { from: begin, to: Math.min(Math.max(end, windows.endOf(begin)), range.to, next?.time ?? Infinity) };
  function holdsOf(samples: Samples): Holds {
    const times = held ? concatenate([Float64Array.of(held.time), samples.times]) : samples.times;
    const values = held ? concatenate([Float64Array.of(held.value), samples.values]) : samples.values;
    const afterLast = next?.time ?? (variable.fillForward ? Infinity : -Infinity);
    const ends =
      grid === INSTANTS ? holdEnds(times, afterLast, variable.maxAgeMs ?? Infinity, page.upTo) : endsOf(times, grid);
    return { times, values, ends, lasts: lastMillisecondsOf(times, grid) };
  }
  return {
    to: slice.to,
    open(keep) {
      const samples = samplesOf(input, piece, page.pool, keep);
      noteFaults(page, binding, "unpromoted", samples.unpromoted);
      const holds = holdsOf(samples);
      return (sofar, during) =>
        foldHolds(sofar, holds, passing(binding, { ...input, grid: INSTANTS }, during, slice), windows);
    },
  };
}

/** The first slice of a finite range. */
export function nextSlice(page: Page, binding: Binding, input: Input, range: Range): Promise<Slice> {
  return (readsHolds(binding.variable) ? holdSlice : sampleSlice)(page, binding, input, range);
}
