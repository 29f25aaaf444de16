// Which values a column takes.
import type { Column } from "../../language/definitions.ts";
import type { ValueType } from "../../language/value-types.ts";
import { readInstant } from "../../time/instants.ts";
import { isJson, JSON_RULE } from "./json.ts";
import { ID_RULE, isId, shown } from "./names.ts";

export interface ValueRule {
  wanted: string;
  /** The value as it is stored, a number or text; undefined if it does not fit. */
  read(value: unknown): number | string | undefined;
  /** Whether `read` takes it, where that is found far faster than its text is made. */
  fits?(value: unknown): boolean;
}

export type Constraints = Pick<Column, "type" | "min" | "max" | "values"> & { references: unknown };

function readLong(value: unknown): number | string | undefined {
  if (Number.isSafeInteger(value)) return (value as number) + 0;
  if (typeof value !== "string" || !/^(0|-?[1-9]\d{0,18})$/.test(value)) return undefined;
  const long = BigInt(value);
  if (BigInt.asIntN(64, long) !== long) return undefined;
  return Number.isSafeInteger(Number(long)) ? Number(long) : String(long);
}

const finite = (value: unknown) => (Number.isFinite(value) ? (value as number) : undefined);

const SCALAR_RULES = {
  BOOLEAN: { wanted: "true or false", read: (value) => (typeof value === "boolean" ? Number(value) : undefined) },
  INTEGER: {
    wanted: "a whole number from -2147483648 to 2147483647",
    read: (value) => (typeof value === "number" && (value | 0) === value ? value | 0 : undefined),
  },
  LONG: { wanted: "a whole number of 64 bits, as a decimal string from 2^53 on", read: readLong },
  FLOAT: {
    wanted: "a number within the range of 32 bits",
    read: (value) => (typeof value === "number" ? finite(Math.fround(value)) : undefined),
  },
  DOUBLE: { wanted: "a finite number", read: finite },
  STRING: { wanted: "text", read: (value) => (typeof value === "string" ? value : undefined) },
  DATETIME: { wanted: "RFC 3339 with an offset, or epoch milliseconds, in the years 1 to 9999", read: readInstant },
  JSON: {
    wanted: `JSON with ${JSON_RULE}`,
    read: (value) => (isJson(value) ? JSON.stringify(value) : undefined),
    fits: (value) => isJson(value),
  },
} satisfies Partial<Record<ValueType, ValueRule>>;

const STRING_LINK: ValueRule = {
  wanted: `a component's id, or null for none (${ID_RULE})`,
  read: (value) => (typeof value === "string" && isId(value) ? value : undefined),
};

function listOf(item: ValueRule): ValueRule {
  return {
    wanted: `a list in which each item is ${item.wanted}`,
    read(value) {
      const items = Array.isArray(value) ? value.map(item.read) : [undefined];
      return items.includes(undefined) ? undefined : JSON.stringify(items);
    },
    fits: (value) => Array.isArray(value) && value.every((each) => item.read(each) !== undefined),
  };
}

function bounded(rule: ValueRule, { type, min, max }: Constraints): ValueRule {
  if (min === null && max === null) return rule;
  // A FLOAT's bounds are rounded as its values are, so that `MAX 0.1` takes 0.1.
  const round = type === "FLOAT" ? Math.fround : Number;
  const [lowest, highest] = [round(min ?? -Infinity), round(max ?? Infinity)];
  const bounds = [min !== null && `at least ${min}`, max !== null && `at most ${max}`].filter(Boolean);
  return {
    wanted: `${rule.wanted} that is ${bounds.join(" and ")}`,
    read(value) {
      const cell = rule.read(value);
      const size = typeof cell === "string" ? BigInt(cell) : cell;
      return size !== undefined && size >= lowest && size <= highest ? cell : undefined;
    },
  };
}

function listed(rule: ValueRule, { values }: Constraints): ValueRule {
  if (!values) return rule;
  const cells = new Set(values.map(({ value }) => rule.read(value)));
  const byName = new Map<unknown, unknown>(values.flatMap(({ value, name }) => (name === null ? [] : [[name, value]])));
  const choices = values.map(({ value, name }) => (name === null ? shown(value) : `${value} or ${shown(name)}`));
  return {
    wanted: `one of ${choices.join(", ")}`,
    read(value) {
      const cell = rule.read(byName.get(value) ?? value);
      return cells.has(cell) ? cell : undefined;
    },
  };
}

export function ruleOf(column: Constraints): ValueRule {
  const { type } = column;
  if (type === "FLOAT[]") return listOf(ruleOf({ ...column, type: "FLOAT" }));
  if (type === "DOUBLE[]") return listOf(ruleOf({ ...column, type: "DOUBLE" }));
  return listed(bounded(column.references && type === "STRING" ? STRING_LINK : SCALAR_RULES[type], column), column);
}
