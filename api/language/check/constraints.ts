// The clauses that say which values a column takes, and how they behave.
import type { Column, Counter } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import type { Choice, Literal } from "../syntax/tree.ts";
import type { ValueType } from "../value-types.ts";
import { expected, numberOf, textOf, wholeNumberOf } from "./literals.ts";
import { unitMs } from "./rollups.ts";
import type { Scope } from "./scope.ts";

const NUMBER_TYPES: ValueType[] = ["INTEGER", "LONG", "FLOAT", "DOUBLE"];

type Constraints = Pick<Column, "min" | "max" | "values" | "counter">;

export function constraintsOf(scope: Scope, type: ValueType): Constraints {
  const { name, clauses } = scope.syntax;
  const { MIN, MAX, VALUES, COUNTER } = clauses;
  for (const [keyword, clause] of Object.entries({ MIN, MAX, COUNTER, VALUES: type !== "STRING" && VALUES })) {
    if (!clause || NUMBER_TYPES.includes(type)) continue;
    const needs = keyword === "VALUES" ? "numbers or a STRING" : "numbers";
    throw new Mistake(`${keyword} needs ${needs}, but \`${name.text}\` is ${type}; remove it`, clause.offset);
  }
  const min = MIN ? numberOf(MIN.value) : null;
  const max = MAX ? numberOf(MAX.value) : null;
  if (MAX && min !== null && numberOf(MAX.value) < min) {
    throw new Mistake(`no value is both at least ${min} and at most ${max}; swap MIN and MAX`, MAX.offset);
  }
  if (VALUES?.value.length === 0) throw new Mistake("VALUES is empty; fill it, or remove it", VALUES.offset);
  return {
    min,
    max,
    values: VALUES ? valuesOf(VALUES.value, type) : null,
    counter: COUNTER ? counterOf(scope) : null,
  };
}

function aboveZero(literal: Literal): number {
  if (numberOf(literal) <= 0) throw expected("a number above zero", literal);
  return numberOf(literal);
}

function counterOf(scope: Scope): Counter {
  const { WRAPS, RESTARTS, MAX_RATE } = scope.syntax.clauses;
  return {
    wraps: WRAPS ? aboveZero(WRAPS.value) : null,
    restarts: Boolean(RESTARTS),
    maxRate: MAX_RATE ? { amount: aboveZero(MAX_RATE.value.amount), perMs: unitMs(scope, MAX_RATE.value.per) } : null,
  };
}

function valuesOf(choices: Choice[], type: ValueType): Column["values"] {
  const seen = new Set<number | string>();
  const once = <Key extends number | string>(key: Key, offset: number): Key => {
    if (seen.has(key)) throw new Mistake(`\`${key}\` is given twice; keep one`, offset);
    seen.add(key);
    return key;
  };
  return choices.map(({ value, name }) => {
    if (name && type !== "INTEGER") {
      throw new Mistake("only an INTEGER's values have names; remove them, or make the column INTEGER", name.offset);
    }
    return { value: once(valueIn(type, value), value.offset), name: name ? once(name.text, name.offset) : null };
  });
}

function valueIn(type: ValueType, literal: Literal): number | string {
  if (type === "STRING") return textOf(literal).text;
  if (type === "INTEGER") return wholeNumberOf(literal, -(2 ** 31), 2 ** 31 - 1);
  if (type === "LONG") return wholeNumberOf(literal, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  return numberOf(literal);
}
