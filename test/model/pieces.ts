// What a function rolls up: a target's samples, steps or holds, as far as they pass the filter.
import { stepsOf } from "./counters.ts";
import { isHeld } from "./defaults.ts";
import type { Value } from "./definitions.ts";
import { passes, passingSpans } from "./filters.ts";
import type { Input, Sample, Target } from "./inputs.ts";
import { cut, type Span } from "./spans.ts";

/** Its span places it in windows and under links: one millisecond, except for a hold that lasts or a spread step. */
export interface Piece extends Span {
  value: Value;
  lasts: boolean;
  /** The length of time over which the value is spread. */
  spreadMs?: number;
  /** For a step, the later one. */
  sample: Sample;
}

export interface Source extends Target {
  /** In time order. */
  pieces: Piece[];
}

/** A variable that is ready to be read. */
export interface Feed extends Input {
  targets: Source[];
  /** It stands in for a row's last millisecond that is later. Infinite unless the stream says `UNTIL NOW`. */
  clock: number;
}

const instant = (sample: Sample, at: number, value = sample.value): Piece => ({
  from: at,
  to: at + 1,
  value,
  lasts: false,
  sample,
});

function stepPieces(input: Input, { samples, grid }: Target): Piece[] {
  const readings = samples.map(({ time, last, value }, number) => ({
    time: grid ? last + 1 : time,
    value: Number(value),
    number,
  }));
  return stepsOf(input.input, readings).flatMap(({ from, to, amount, isRestart }) => {
    const sample = samples[to.number];
    const lengthMs = to.time - from.time;
    if (input.spreadsSteps && !isRestart && lengthMs <= (input.maxAgeMs ?? Infinity)) {
      const step = { from: from.time, to: to.time, value: amount, lasts: true, spreadMs: lengthMs, sample };
      return cut(step, passingSpans(input.filter, step));
    }
    const filteredAt = grid && !input.spreadsSteps ? sample.time : to.time - 1;
    return passes(input.filter, filteredAt) ? [instant(sample, to.time - 1, amount)] : [];
  });
}

/** What is left of a piece's value, if it is spread, once its span has been cut. */
export const shareOf = ({ from, to, value, spreadMs = to - from }: Piece): Value =>
  spreadMs === to - from ? value : (Number(value) * (to - from)) / spreadMs;

function sharesOf(sample: Sample, { spans }: Target): Piece[] {
  const { time, last, value } = sample;
  const whole = { from: time, to: last + 1, value, lasts: true, spreadMs: last + 1 - time, sample };
  return cut(whole, spans).map((part) => instant(sample, part.to - 1, shareOf(part)));
}

function holdsOf(input: Input, { samples, grid }: Target, calculatedUpTo: number): Piece[] {
  return samples.flatMap((sample, i) => {
    const { time, last, value } = sample;
    const next = samples[i + 1]?.time ?? (input.fill ? Infinity : time);
    const to = grid ? last + 1 : Math.min(next, time + (input.maxAgeMs ?? Infinity), calculatedUpTo);
    if (to <= time) return passes(input.filter, time) ? [instant(sample, time)] : [];
    const hold = { from: time, to, value, lasts: true, sample };
    return cut(hold, passingSpans(input.filter, hold));
  });
}

function piecesOf(input: Input, target: Target, calculatedUpTo: number): Piece[] {
  if (input.function === "DELTA") return stepPieces(input, target);
  if (isHeld(input.function)) return holdsOf(input, target, calculatedUpTo);
  const passing = target.samples.filter(({ time }) => passes(input.filter, time));
  return passing.flatMap((each) => (input.sharesIntervals ? sharesOf(each, target) : instant(each, each.last)));
}

export const feedOf = (input: Input, calculatedUpTo: number, clock = Infinity): Feed => ({
  ...input,
  clock,
  targets: input.targets.map((target) => ({ ...target, pieces: piecesOf(input, target, calculatedUpTo) })),
});
