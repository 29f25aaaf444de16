import { meanLengthMs } from "../../time/cycles.ts";
import type { Column, RollupFunction } from "../definitions.ts";
import { formulaTypeOf } from "../formula/formula.ts";
import { Mistake } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";
import type { CalendarNames } from "./scope.ts";
import { oneOf } from "./words.ts";

interface Rollup {
  takes: "anything" | "numbers" | "intervals";
  /** Only a function that gives one of its input's values can be skipped for an input as long as its window. */
  gives: "value" | "count" | "time" | "change";
  /** An amount adds up over time, so it is not filled by default. */
  amount: boolean;
}

export const ROLLUPS: Record<RollupFunction, Rollup> = {
  SUM: { takes: "numbers", gives: "value", amount: true },
  AVG: { takes: "numbers", gives: "value", amount: false },
  MIN: { takes: "numbers", gives: "value", amount: false },
  MAX: { takes: "numbers", gives: "value", amount: false },
  FIRST: { takes: "anything", gives: "value", amount: false },
  LAST: { takes: "anything", gives: "value", amount: false },
  NONGAPCOUNT: { takes: "anything", gives: "count", amount: true },
  INTVLCOUNT: { takes: "intervals", gives: "count", amount: true },
  GAPCOUNT: { takes: "intervals", gives: "count", amount: true },
  TWA: { takes: "numbers", gives: "value", amount: false },
  INTEGRAL: { takes: "numbers", gives: "change", amount: true },
  DELTA: { takes: "numbers", gives: "change", amount: true },
  MIN_TIME: { takes: "numbers", gives: "time", amount: false },
  MAX_TIME: { takes: "numbers", gives: "time", amount: false },
};

export type StatedRollup = Pick<Column, "rollup" | "rollupPerMs">;

/** The function that the word names, if it can roll the input up. The input's cycle must be settled. */
export function rollupOf(scope: CalendarNames, word: Word, per: Word | undefined, input: Column): StatedRollup {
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
  if (name === "INTEGRAL" && !per) {
    throw new Mistake("INTEGRAL needs a unit of time; INTEGRAL PER 'hour' turns kW into kWh", word.offset);
  }
  if (name !== "INTEGRAL" && per) throw new Mistake(`PER goes with INTEGRAL, not ${name}; remove it`, per.offset);
  return { rollup: name, rollupPerMs: per ? unitMs(scope, per) : null };
}

export function unitMs(scope: CalendarNames, per: Word): number {
  const cycle = scope.cycle(per);
  if (cycle.unit !== "MONTH" && cycle.unit !== "YEAR") return meanLengthMs(cycle);
  throw new Mistake(`a '${cycle.name}' has no fixed length; write 'second', 'minute', 'hour' or 'day'`, per.offset);
}
