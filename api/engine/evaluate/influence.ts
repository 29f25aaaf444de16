// How far a change to a stream's samples reaches into a variable's values.
import { TextPool } from "../../../core-wasm/pool.ts";
import { lowerBound, type Samples, timesInRanges } from "../../../core-wasm/samples.ts";
import type { Variable } from "../../language/definitions.ts";
import type { Cycle } from "../../time/cycles.ts";
import { passingRanges, type TimeFilter } from "../../time/filters.ts";
import { type Grid, INSTANTS, longestLengthMs, stepped, widen } from "../../time/grid.ts";
import type { Range } from "../../time/ranges.ts";
import { fillsWindows, holdsToReach, isCount, readsHolds, readsPoint } from "../model/traits.ts";
import { type Input, sampleBefore, sampleFrom } from "./inputs/input.ts";
import { firstJudged, steadyAfter } from "./inputs/steady.ts";

export const needsNeighbours = (variable: Variable): boolean =>
  fillsWindows(variable) || holdsToReach(variable) || variable.function === "DELTA";

const firstPassing =
  (filter: TimeFilter, zone: string) =>
  ({ times }: Samples): number => {
    if (times.length === 0) return -1;
    const ranges = passingRanges(filter, zone, { from: times[0] as number, to: (times.at(-1) as number) + 1 });
    return lowerBound(times, timesInRanges(times, ranges)[0] ?? Infinity);
  };

/** The time of the last sample whose hold or step can depend on the samples before `time`. */
async function lastTimeAffected(input: Input, time: number, pool: TextPool): Promise<number> {
  if (input.variable.function === "DELTA") return steadyAfter(input, time, pool);
  return (await sampleFrom(input, time, pool))?.time ?? Infinity;
}

/** Whether a change can reach back to an earlier sample, which must then be read. */
export const looksBack = (variable: Variable): boolean =>
  holdsToReach(variable) || (variable.function === "DELTA" && Boolean(variable.spread || variable.input.counter));

/** Gives the way to the earliest time that the samples from `time` on have a say in, in a stream that begins at `first`. */
export function ownStartOf(variable: Variable): (grid: Grid, time: number, first: number) => number {
  const [isPoint, isStep] = [readsPoint(variable), variable.function === "DELTA"];
  // A regular step ends a millisecond before its reading.
  return (grid, time, first) => (isPoint && time <= first ? -Infinity : isStep && grid === INSTANTS ? time - 1 : time);
}

/** The earliest time whose hold or step can change with the samples from `time` on. */
async function firstTimeAffected(input: Input, time: number, pool: TextPool): Promise<number> {
  const { variable, reader, grid } = input;
  const startOf = ownStartOf(variable);
  const own = startOf(grid, time, reader.head.first);
  if (own === -Infinity || !looksBack(variable)) return own;
  if (holdsToReach(variable)) return (await sampleBefore(input, time, pool))?.time ?? time;
  return startOf(grid, Math.max(await firstJudged(input, time, pool), Math.min(time, reader.head.first)), -Infinity);
}

/** The time of a sample whose window ends all filling from `last` and before. */
async function endOfFilling(input: Input, last: number, ownZone: string | null, pool: TextPool): Promise<number> {
  const { cycle, filter, function: rollup } = input.variable;
  // A rolled-up window fills up to the next window with a sample, which may lie past its own later samples.
  const from = last + 1 + (cycle && rollup !== "LAST" ? longestLengthMs(cycle) : 0);
  if (!filter) return lastTimeAffected(input, from, pool);
  const zone = filter.zone ?? ownZone;
  if (zone === null || rollup === "DELTA" || readsHolds(input.variable)) return Infinity;
  return (await sampleFrom(input, from, pool, firstPassing(filter, zone)))?.time ?? Infinity;
}

/** The times that the changed samples have a say in. `ownZone` is the deriving component's, if that is known. */
export async function influenceOf(input: Input, changed: Range, ownZone: string | null): Promise<Range> {
  const { variable } = input;
  const pool = new TextPool();
  const from = await firstTimeAffected(input, changed.from, pool);
  let last = changed.to - 1;
  if (holdsToReach(variable) || variable.function === "DELTA") last = await lastTimeAffected(input, changed.to, pool);
  if (fillsWindows(variable) && last < Infinity) last = await endOfFilling(input, last, ownZone, pool);
  return { from, to: input.grid.endOf(last) };
}

/** A sample this near to a link may share a window with it. */
export const linkSlackMs = ({ cycle }: Variable, regularOutput: boolean): number =>
  cycle ? longestLengthMs(cycle) * (regularOutput ? 2 : 1) : 0;

/** The rows that read the variable in a range of time. A regular output also has a row at the range's end. */
export function rowsReading(output: Grid, variable: Variable, windows: Grid, range: Range): Range {
  const lag = variable.cycle ? variable.lag : 0;
  // A link that changes inside a shared interval moves the shares that end just before that, and with the interval.
  const sharedMs = variable.spread === "intervals" ? longestLengthMs(variable.input.cycle as Cycle) : 0;
  const { from, to } = widen(windows, sharedMs ? { from: range.from - 1, to: range.to + sharedMs } : range);
  if (output !== INSTANTS) return { from: output.startOf(stepped(windows, from, lag)), to: stepped(windows, to, lag) };
  // What an earlier window or a count had at its end fills the rows up to the end of the next.
  const fillsNext = lag > 0 || (variable.fillForward && isCount(variable));
  return { from, to: stepped(windows, to, fillsNext ? lag + 1 : 0) + 1 };
}
