// What a variable gives its formula: the type, and the value that stands in for a gap.
import type { Column, Variable } from "../definitions.ts";
import type { Literal } from "../syntax/tree.ts";
import type { ValueType } from "../value-types.ts";
import { booleanOf, expected, numberOf, textOf, timeOf } from "./literals.ts";
import { ROLLUPS } from "./rollups.ts";

export function typeOfVariable({ fan, function: rollup, input }: Variable): ValueType {
  if (fan === "CARDINALITYCOUNT" || fan === "NONNULLCARDINALITYCOUNT") return "LONG";
  const types = { value: input.type, count: "LONG", time: "DATETIME", change: "DOUBLE" } as const;
  return types[ROLLUPS[rollup].gives];
}

export function defaultOf(literal: Literal, variable: Variable, output: Column): number | string {
  const type = typeOfVariable(variable);
  switch (type) {
    case "BOOLEAN":
      return Number(booleanOf(literal));
    case "STRING":
      return textOf(literal).text;
    case "DATETIME":
      return literal.kind === "text" ? timeOf(literal, output.template.zone) : numberOf(literal);
    case "JSON":
    case "FLOAT[]":
    case "DOUBLE[]":
      return jsonOf(literal, type);
    default: {
      const named = variable.input.values?.find(({ name }) => literal.kind === "text" && name === literal.text);
      return named?.value ?? numberOf(literal);
    }
  }
}

function jsonOf(literal: Literal, type: ValueType): string {
  const { text } = textOf(literal);
  try {
    const value: unknown = JSON.parse(text);
    if (type === "JSON") return text;
    if (Array.isArray(value) && value.every(Number.isFinite)) return JSON.stringify(value);
  } catch {
    // Refused below, like JSON of the wrong shape.
  }
  throw expected(type === "JSON" ? "JSON, such as '{}'" : "an array of numbers, such as '[0, 0]'", literal);
}
