// What a function rolls up: a target's samples, steps or holds, as far as they pass the filter.
import { isHeld } from "./defaults.ts";
import type { Column, Value } from "./definitions.ts";
import { passes, passingSpans } from "./filters.ts";
import type { Input, Sample, Target } from "./inputs.ts";
import { cut, type Span } from "./spans.ts";

/** Its span places it in windows and under links: one millisecond, except for a hold that lasts. */
export interface Piece extends Span {
  value: Value;
  lasts: boolean;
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
}

const instant = (sample: Sample, at: number, value = sample.value): Piece => ({
  from: at,
  to: at + 1,
  value,
  lasts: false,
  sample,
});

/** Null for a glitch. */
function stepOf({ counter, wraps }: Column, before: number, [value, ...later]: number[]): number | null {
  if (!counter || value >= before) return value - before;
  const nextDifferent = later.find((each) => each !== value);
  if (nextDifferent !== undefined && nextDifferent >= before) return null;
  if (value >= before / 2) return value - before;
  return wraps === undefined ? value : value + wraps - before;
}

function stepsOf(input: Input, { samples, grid }: Target): Piece[] {
  const values = samples.map(({ value }) => Number(value));
  const steps = [];
  let before = values[0];
  for (let i = 1; i < samples.length; i++) {
    const step = stepOf(input.input, before, values.slice(i));
    if (step === null) continue;
    before = values[i];
    const { time, last } = samples[i];
    if (passes(input.filter, grid ? time : time - 1)) steps.push(instant(samples[i], grid ? last : time - 1, step));
  }
  return steps;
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
  if (input.function === "DELTA") return stepsOf(input, target);
  if (isHeld(input.function)) return holdsOf(input, target, calculatedUpTo);
  return target.samples.filter(({ time }) => passes(input.filter, time)).map((each) => instant(each, each.last));
}

export const feedOf = (input: Input, calculatedUpTo: number): Feed => ({
  ...input,
  targets: input.targets.map((target) => ({ ...target, pieces: piecesOf(input, target, calculatedUpTo) })),
});
