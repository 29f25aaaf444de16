// How far a stream is calculated, and which rows it has.
import { type Cycle, intervalAt, intervalsThrough } from "./cycles.ts";
import type { Derivation } from "./definitions.ts";
import { isLinkedAt, memberChanges } from "./links.ts";
import type { Input, Reach, Row, Target } from "./variable.ts";

export const upTo = (reach: Reach) => reach.last + Number(reach.isEnd);

const nearestFirst = (reaches: (Reach | undefined)[]) =>
  reaches.filter((reach) => reach !== undefined).sort((a, b) => a.last - b.last || upTo(a) - upTo(b));

const isStillLinked = (target: Target) => target.spans.some(({ to }) => to === Infinity);

function targetReach(target: Target): Reach | undefined {
  const linkEnd = Math.max(...target.spans.map(({ to }) => to));
  return target.reach && nearestFirst([target.reach, { last: linkEnd - 1, isEnd: true }])[0];
}

function inputReach(input: Input, cycle: Cycle | undefined): Reach | undefined {
  const changes = !cycle && input.fill ? memberChanges(input.targets) : [];
  return nearestFirst([...input.targets.map(targetReach), ...changes.map((last) => ({ last, isEnd: false }))]).at(-1);
}

export function progressOf(derivation: Derivation, inputs: Input[], cycle: Cycle | undefined) {
  const isAwaited = (input: Input) => !input.fill && input.targets.some(isStillLinked);
  const awaited = derivation.arrival === "ANY_ARRIVE" ? [] : inputs.filter(isAwaited);
  const reachesOf = (some: Input[]) => nearestFirst(some.map((input) => inputReach(input, cycle)));
  if (awaited.length === 0) return { reach: reachesOf(inputs).at(-1), isWaiting: false };

  const reaches = reachesOf(awaited);
  if (reaches.length < awaited.length) return { reach: undefined, isWaiting: true };
  const distinct = new Set(reaches.map((reach) => (cycle ? reach.last : upTo(reach))));
  return { reach: reaches[0], isWaiting: distinct.size > 1 };
}

/** Infinite for a target that never starts. */
function startOf({ samples, spans }: Target): number {
  const first = samples[0]?.time ?? Infinity;
  return Math.min(...spans.filter(({ to }) => first < to).map(({ from }) => Math.max(from, first)));
}

/** The times at which a variable gives a regular output a row. */
function rowTimes(input: Input): number[] {
  const sampled = input.targets.flatMap((target) =>
    target.samples.flatMap(({ last }) => {
      const time = input.cycle ? intervalAt(input.cycle, last).to : last;
      return isLinkedAt(target, input.splits ? last : time) ? [time] : [];
    }),
  );
  return input.fill ? [...sampled, ...memberChanges(input.targets)] : sampled;
}

export function rowsOf(inputs: Input[], cycle: Cycle | undefined, reach: Reach | undefined): Row[] {
  const start = Math.min(...inputs.flatMap((input) => input.targets.map(startOf)));
  if (!reach || start === Infinity) return [];
  if (cycle) {
    return intervalsThrough(cycle, start, reach.last).map(({ from, to }) => ({
      time: from,
      last: to - 1,
      isInterval: true,
    }));
  }
  return [...new Set(inputs.flatMap(rowTimes))]
    .filter((time) => start <= time && time <= upTo(reach))
    .sort((a, b) => a - b)
    .map((time) => ({ time, last: time, isInterval: false }));
}
