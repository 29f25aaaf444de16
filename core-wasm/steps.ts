import { kernels, newColumn, pointerTo } from "./host.ts";
import { concatenate, dropGaps, NO_CELLS, type Samples } from "./samples.ts";

const wasm = kernels<{ findSteps(...parameters: number[]): number }>();

// In the order of the kernel's enum.
const GLITCH = 1;
const CORRECTION = 2;

/** The values around some samples; NaN where there is none. */
export interface Neighbours {
  /** The last value before `previous` that differs from it. */
  older: number;
  previous: number;
  /** The first value after the samples that differs from their last. */
  next: number;
}

/** Each step, at the time of its later sample, and the times of a counter's falls that deserve a notice. */
export function findSteps({ times, values }: Samples, around: Neighbours, counter: { wraps: number | null } | null) {
  const [steps, falls] = [newColumn(times.length), newColumn(times.length)];
  const notices = wasm.findSteps(
    pointerTo(values),
    times.length,
    around.older,
    around.previous,
    around.next,
    Number(counter !== null),
    counter?.wraps ?? NaN,
    steps.byteOffset,
    falls.byteOffset,
  );
  const timesOf = (fall: number) => (notices === 0 ? NO_CELLS : times.filter((_, i) => falls[i] === fall));
  return {
    steps: dropGaps({ times: concatenate([times]), values: steps }),
    glitches: timesOf(GLITCH),
    corrections: timesOf(CORRECTION),
  };
}
