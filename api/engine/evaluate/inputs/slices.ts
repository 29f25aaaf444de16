// A target's history is rolled up a slice at a time, so that no window is too long for a step.

import type { Finding } from "../../../../core-wasm/counters.ts";
import { endsOf, lastMillisecondsOf, startsOf } from "../../../../core-wasm/grid.ts";
import { foldHolds, type Holds, holdEnds } from "../../../../core-wasm/holds.ts";
import { scratch } from "../../../../core-wasm/host.ts";
import {
  concatenate,
  dropGaps,
  filledColumn,
  lowerBound,
  type Samples,
  samplesInRanges,
  samplesWithin,
  shifted,
  timesWithin,
} from "../../../../core-wasm/samples.ts";
import { shareOut } from "../../../../core-wasm/shares.ts";
import { foldWindows, type Windows } from "../../../../core-wasm/windows.ts";
import { passingRanges } from "../../../time/filters.ts";
import { ceilTo, INSTANTS } from "../../../time/grid.ts";
import { ALL_TIME, clip, intersect, normalize, type Range } from "../../../time/ranges.ts";
import type { Cause } from "../../model/faults.ts";
import { readsHolds } from "../../model/traits.ts";
import type { Binding, Target } from "../bindings.ts";
import { noteFaults } from "../notices/input-faults.ts";
import type { Page } from "../page.ts";
import { type Input, type Operands, sampleBefore, sampleFrom, samplesOf } from "./input.ts";
import { ROLLUPS } from "./rollups.ts";
import { leadMsOf, nextSteps, readingsEndingIn, type StepPiece } from "./steps.ts";
import { foldsTexts, textFolder } from "./text-folds.ts";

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

async function sampleSlice(page: Page, binding: Binding, input: Target, range: Range): Promise<Slice> {
  const { grid } = input;
  const read = { from: grid.startOf(range.from), to: grid.startOf(range.to) };
  const piece = await input.reader.piece(read);
  const to = piece.to === read.to ? range.to : ceilTo(grid, piece.to);
  if (piece.chunks.length === 0) return emptySlice({ from: range.from, to });
  return {
    to,
    open(keep) {
      function folderOf(samples: Operands): Folder {
        noteFaults(binding, input, "unpromoted", lastMillisecondsOf(samples.unpromoted, grid));
        return sampleFolder(binding, input, samples, 0);
      }
      if (foldsTexts(binding, input)) return textFolder(input, piece, page.pool, folderOf);
      return folderOf(samplesOf(input, piece, page.pool, keep));
    },
  };
}

/** Where a slice ends whose values may lie in every window from `begin` on: after a step of them, and never inside the first. */
const endOfWindows = ({ sizes }: Page, { windows }: Binding, begin: number): number =>
  Math.max(windows.endOf(begin), windows.startOf(begin + sizes.step * windows.meanLengthMs));

function noteFaultsOfSteps(
  binding: Binding,
  input: Target,
  { times, findings, unpromoted }: StepPiece,
  read: Range,
): void {
  const note = (cause: Cause, own: Float64Array) =>
    noteFaults(
      binding,
      input,
      cause,
      shifted(lastMillisecondsOf(timesWithin(own, read), input.grid), -leadMsOf(input)),
    );
  const timesOf = (finding: Finding) => Float64Array.from(findings.get(finding) ?? [], (at) => times[at] as number);
  if (unpromoted.length > 0) note("unpromoted", unpromoted);
  if (findings.size === 0) return;
  // With RESTARTS, a tiny fall is to be expected.
  if (!input.variable.input.counter?.restarts) note("counterGlitch", timesOf("ignored"));
  note("counterCorrection", timesOf("correction"));
  note("counterExchange", timesOf("exchange"));
}

async function stepSlice(page: Page, binding: Binding, input: Target, range: Range): Promise<Slice> {
  const read = readingsEndingIn(input, range);
  const steps = await nextSteps(page, input, read);
  const to = Math.min(range.to, steps.complete);
  scratch(() => noteFaultsOfSteps(binding, input, steps, read));
  if (!input.variable.spread) {
    const own = samplesWithin({ times: steps.times, values: steps.amounts }, read);
    const inCore = () => ({ times: concatenate([own.times]), values: concatenate([own.values]) });
    return { to, open: () => sampleFolder(binding, input, dropGaps(inCore()), leadMsOf(input)) };
  }

  let first = lowerBound(steps.times, read.from);
  while (Number.isNaN(steps.amounts[first])) first++;
  const begin = Math.max(range.from, steps.froms[first] ?? Infinity);
  if (begin >= to) return emptySlice({ from: range.from, to });
  // A step is cut only where a window ends, so that slicing changes no bit of its shares.
  const end = Math.min(to, endOfWindows(page, binding, begin));
  const covered = { from: begin, to: Math.min(end, steps.tos.at(-1) as number) };
  return {
    to: covered.to < end ? to : end,
    open: () => (sofar, during) => {
      const ranges = passing(binding, { ...input, grid: INSTANTS }, during, covered);
      return foldWindows("sum", sofar, shareOut(steps, ranges, binding.windows), 0, binding.windows);
    },
  };
}

/** Each interval is shared among the ranges that it is folded for, and a share counts at its own last millisecond. */
async function shareSlice(page: Page, binding: Binding, input: Target, range: Range): Promise<Slice> {
  const { grid, variable } = input;
  const read = { from: grid.startOf(range.from), to: range.to };
  const piece = await input.reader.piece(read);
  const slice = { from: range.from, to: Math.min(range.to, ceilTo(grid, piece.to)) };
  if (piece.chunks.length === 0) return emptySlice(slice);
  return {
    to: slice.to,
    open(keep) {
      const samples = samplesOf(input, piece, page.pool, keep);
      const whole = { from: read.from, to: ceilTo(grid, slice.to) };
      const { times, values } = samplesInRanges(samples, passing(binding, input, [ALL_TIME], whole));
      const sharesOf = (froms: Float64Array, amounts: Float64Array, during: readonly Range[]) =>
        samplesWithin(shareOut({ froms, tos: endsOf(froms, grid), amounts }, clip(during, whole), null), slice);
      return (sofar, during) => {
        const { unpromoted } = samples;
        noteFaults(binding, input, "unpromoted", sharesOf(unpromoted, unpromoted, during).times);
        if (!variable.saysSpread) {
          const parts = sharesOf(times, filledColumn(times.length, 1), during);
          noteFaults(
            binding,
            input,
            "sharedInterval",
            parts.times.filter((_, i) => parts.values[i] !== 1),
          );
        }
        return foldWindows("sum", sofar, sharesOf(times, values, during), 0, binding.windows);
      };
    },
  };
}

/** No regular sample at this time holds longer. */
export const holdLimit = ({ upTo }: Page, { variable }: Input, time: number): number =>
  Math.max(time, Math.min(time + (variable.maxAgeMs ?? Infinity), upTo));

async function holdSlice(page: Page, binding: Binding, input: Target, range: Range): Promise<Slice> {
  const { grid, variable } = input;
  const { windows } = binding;
  const from = grid.startOf(range.from);
  const first = await sampleFrom(input, from, page.pool);
  const before =
    grid === INSTANTS && (first || variable.fillForward) ? await sampleBefore(input, from, page.pool) : null;
  const held = before && holdLimit(page, input, before.time) > from ? before : null;
  const begin = held ? from : Math.max(range.from, first?.time ?? Infinity);
  if (begin >= range.to) return emptySlice(range);

  const end = Math.min(range.to, endOfWindows(page, binding, begin));
  const piece = await input.reader.piece({ from, to: end });
  const next = await sampleFrom(input, piece.to, page.pool);
  // A hold is cut only where a window ends, so that slicing changes no bit of its area.
  const slice = { from: begin, to: Math.min(end, next?.time ?? Infinity) };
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
      noteFaults(binding, input, "unpromoted", lastMillisecondsOf(samples.unpromoted, grid));
      const holds = holdsOf(samples);
      return (sofar, during) =>
        foldHolds(sofar, holds, passing(binding, { ...input, grid: INSTANTS }, during, slice), windows);
    },
  };
}

/** The first slice of a finite range. */
export function nextSlice(page: Page, binding: Binding, input: Target, range: Range): Promise<Slice> {
  const { variable } = binding;
  if (variable.function === "DELTA") return stepSlice(page, binding, input, range);
  if (variable.spread === "intervals") return shareSlice(page, binding, input, range);
  return (readsHolds(variable) ? holdSlice : sampleSlice)(page, binding, input, range);
}
