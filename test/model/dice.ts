// Choices drawn from a stream of random numbers.
import fc from "fast-check";

export type Dice = ReturnType<typeof diceFrom>;

const RANGE = 2 ** 30;

function diceFrom(numbers: Iterator<number>) {
  const below = (count: number) => Math.floor((numbers.next().value / RANGE) * count);
  const chance = (probability: number) => below(1000) < probability * 1000;
  const pick = <const T>(items: readonly T[]): T => items[below(items.length)];
  return {
    below,
    chance,
    pick,
    maybe: <const T>(probability: number, items: readonly T[]) => (chance(probability) ? pick(items) : undefined),
    some: <T>(least: number, most: number, draw: (index: number) => T) =>
      Array.from({ length: least + below(most - least + 1) }, (_, index) => draw(index)),
  };
}

/** Each has its own stream, so a run does not depend on those before it. */
export const diceFor = (seed: number, runs: number): Dice[] =>
  fc.sample(fc.infiniteStream(fc.nat(RANGE - 1)), { seed, numRuns: runs, unbiased: true }).map(diceFrom);
