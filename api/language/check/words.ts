// Words that name one of a fixed set.
import type { Fan } from "../definitions.ts";
import { alternatives, didYouMean, Mistake } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";
import type { ValueType } from "../value-types.ts";

export const VALUE_TYPES: ValueType[] = [
  "BOOLEAN",
  "INTEGER",
  "LONG",
  "FLOAT",
  "DOUBLE",
  "STRING",
  "DATETIME",
  "JSON",
  "FLOAT[]",
  "DOUBLE[]",
];
export const FANS: Fan[] = ["NONE", "SUM", "AVG", "MIN", "MAX", "CARDINALITYCOUNT", "NONNULLCARDINALITYCOUNT"];

function unknownWord(what: string, word: Word, choices: readonly string[]): Mistake {
  const fix = didYouMean(word.text, choices) || `; write ${alternatives(choices)}`;
  return new Mistake(`no ${what} \`${word.text}\`${fix}`, word.offset);
}

/** Ignores case, as for any keyword. */
export function oneOf<Choice extends string>(what: string, word: Word, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each === word.text.toUpperCase());
  if (!choice) throw unknownWord(what, word, choices);
  return choice;
}

export const typeNamed = (word: Word): ValueType => oneOf("type", word, VALUE_TYPES);

export const fanNamed = (word: Word): Fan => oneOf("FAN", word, FANS);
