import { inspect } from "node:util";
import { type GraphQLScalarLiteralParser, print, valueFromASTUntyped } from "graphql";
import { noteRounding } from "../engine/model/json.ts";
import { Refusal } from "../errors.ts";
import { isTime, readInstant } from "../time/instants.ts";
import { writeStamp } from "../time/stamps.ts";
import { builder } from "./builder.ts";

const show = (value: unknown) => inspect(value, { depth: 0, maxArrayLength: 3, maxStringLength: 60 });

function parseInstant(value: unknown): number {
  const time = readInstant(value);
  if (time !== undefined) return time;
  throw new Refusal(
    "BAD_VALUE",
    `${show(value)} is not a time. Give RFC 3339 with an offset, such as "2025-06-01T10:30:00Z", or a number of epoch ` +
      "milliseconds: whole milliseconds, on a real date in the years 1 to 9999.",
  );
}

const valueOfLiteral: GraphQLScalarLiteralParser<unknown> = (node, variables) =>
  noteRounding(valueFromASTUntyped(node, variables), () => print(node));

function parseColumn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw new Refusal("BAD_VALUE", `${show(value)} is not a list. Put even a single item in brackets.`);
}

/** A column of epoch milliseconds is passed on as it is, without a copy. */
function parseTimes(value: unknown): number[] {
  const column = parseColumn(value);
  return column.every(isTime) ? column : column.map(parseInstant);
}

function parseIds(value: unknown): string[] {
  const column = parseColumn(value);
  if (column.every((id) => typeof id === "string")) return column;
  throw new Refusal(
    "BAD_VALUE",
    `${show(column.find((id) => typeof id !== "string"))} is not an id. Put it in quotes.`,
  );
}

builder.scalarType("Instant", {
  description: "In: RFC 3339 with an offset, or epoch milliseconds. Out: RFC 3339 in UTC.",
  parseValue: parseInstant,
  serialize: writeStamp,
});

// As scalars, columns are one value to the executor, which would otherwise complete every item of a list.
builder.scalarType("Times", {
  description: "A column of times as one JSON array. In: each as an Instant. Out: epoch milliseconds, ascending.",
  parseValue: parseTimes,
  serialize: (times) => times,
});

builder.scalarType("Ids", {
  description: "A column of component ids as one JSON array.",
  parseValue: parseIds,
  serialize: (ids) => ids,
});

builder.scalarType("Values", {
  description:
    "A column of values as one JSON array. A LONG beyond 2^53 is a decimal string, and a DATETIME is an Instant.",
  parseValue: parseColumn,
  parseLiteral: (node, variables) => parseColumn(valueOfLiteral(node, variables)),
  serialize: (values) => values,
});

builder.scalarType("JSON", {
  description: "Any JSON value.",
  parseValue: (value) => value,
  parseLiteral: valueOfLiteral,
  serialize: (value) => value,
});
