// Whether a counter's reading is kept depends on the readings around it, and theirs on others. That chain ends at a
// steady stretch: one whose middle is kept whatever lies outside it. So no step on one side depends on the other side.
import { READINGS_IN_SIGHT } from "../../../../core-wasm/counters.ts";
import type { TextPool } from "../../../../core-wasm/pool.ts";
import type { Counter } from "../../../language/definitions.ts";
import { type Input, sampleBefore, sampleFrom } from "./input.ts";

/** Three values at either end of a climb may be bad. The three rises between them are all that the rules remember. */
const STEADY_RISES = 9;
/** The same for a counter that stands still, as no rule looks further than the readings in sight. */
const STEADY_READINGS = 4 * READINGS_IN_SIGHT;

/** A step depends on no reading that is this much later, steady or not. */
const READINGS_THAT_JUDGE = 5 * READINGS_IN_SIGHT;

/** With `RESTARTS`, a reading that is this far from its neighbours is kept: twice the fall that is ignored. */
const CLEAR_MOVE = 1.02;

/** Takes the readings one by one, later ones for 1 and earlier ones for -1. True once they hold a steady stretch. */
function steadiness(counter: Counter | null, direction: 1 | -1): (value: number) => boolean {
  if (!counter) return () => true;
  let [first, previous, rises, readings] = [NaN, NaN, 0, 0];
  const isClearMove = (a: number, b: number) => Math.max(a, b) >= CLEAR_MOVE * Math.min(a, b);
  return (value) => {
    const isFall = direction * (value - previous) < 0;
    if (counter.restarts && (value <= 0 || isClearMove(value, isFall ? previous : first))) return true;
    if (isFall || readings === 0) [first, rises, readings] = [value, 0, 0];
    else if (value !== previous) rises++;
    readings++;
    previous = value;
    return !counter.restarts && (rises >= STEADY_RISES || readings >= STEADY_READINGS);
  };
}

/** The time of the first reading of the last steady stretch before `time`, or of one that is not after `earliest`. */
export async function steadyBefore(input: Input, time: number, pool: TextPool, earliest: number): Promise<number> {
  const isSteady = steadiness(input.variable.input.counter, -1);
  const found = await sampleBefore(input, time, pool, ({ times, values }) =>
    values.findLastIndex((value, i) => (times[i] as number) <= earliest || isSteady(value)),
  );
  return found?.time ?? -Infinity;
}

/** The time of the last reading whose step can depend on those before `time`. */
export async function steadyAfter(input: Input, time: number, pool: TextPool): Promise<number> {
  const isSteady = steadiness(input.variable.input.counter, 1);
  return (await sampleFrom(input, time, pool, ({ values }) => values.findIndex(isSteady)))?.time ?? Infinity;
}

function judging({ variable }: Input, direction: 1 | -1): (value: number) => boolean {
  const isSteady = steadiness(variable.input.counter, direction);
  let readings = 0;
  return (value) => isSteady(value) || ++readings >= READINGS_THAT_JUDGE;
}

/** The time of the last reading on which a step that begins before `time` can depend. */
export async function lastJudge(input: Input, time: number, pool: TextPool): Promise<number> {
  const isLast = judging(input, 1);
  return (await sampleFrom(input, time, pool, ({ values }) => values.findIndex(isLast)))?.time ?? Infinity;
}

/** No step that begins before this reading can depend on the readings from `time` on. -Infinity if any can. */
export async function firstJudged(input: Input, time: number, pool: TextPool): Promise<number> {
  const isFirst = judging(input, -1);
  return (await sampleBefore(input, time, pool, ({ values }) => values.findLastIndex(isFirst)))?.time ?? -Infinity;
}
