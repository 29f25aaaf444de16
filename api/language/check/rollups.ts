import type { Column, RollupFunction } from "../definitions.ts";
import { formulaTypeOf } from "../formula/formula.ts";
import { Mistake } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";
import { oneOf } from "./words.ts";

interface Rollup {
  takes: "anything" | "numbers" | "intervals";
  /** A count is a number whatever it counts, and applies even to an input as long as its window. */
  counts: boolean;
  /** An amount adds up over time, so it is not filled by default. */
  amount: boolean;
}

export const ROLLUPS: Record<RollupFunction, Rollup> = {
  SUM: { takes: "numbers", counts: false, amount: true },
  AVG: { takes: "numbers", counts: false, amount: false },
  MIN: { takes: "numbers", counts: false, amount: false },
  MAX: { takes: "numbers", counts: false, amount: false },
  FIRST: { takes: "anything", counts: false, amount: false },
  LAST: { takes: "anything", counts: false, amount: false },
  NONGAPCOUNT: { takes: "anything", counts: true, amount: true },
  INTVLCOUNT: { takes: "intervals", counts: true, amount: true },
  GAPCOUNT: { takes: "intervals", counts: true, amount: true },
};

/** The function that the word names, if it can roll the input up. The input's cycle must be settled. */
export function rollupOf(word: Word, input: Column): RollupFunction {
  const name = oneOf("function", word, Object.keys(ROLLUPS) as RollupFunction[]);
  const { takes } = ROLLUPS[name];
  if (takes === "numbers" && formulaTypeOf(input.type) !== "number") {
    const message = `${name} needs numbers, but \`${input.name}\` is ${input.type}; use FIRST, LAST or NONGAPCOUNT`;
    throw new Mistake(message, word.offset);
  }
  if (takes === "intervals" && !input.cycle) {
    const message = `${name} counts intervals, but \`${input.name}\` is regular; NONGAPCOUNT counts its samples`;
    throw new Mistake(message, word.offset);
  }
  return name;
}
