// Samples keep the type that they were written in. These rules say which can stand for, or beside, which.
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { ValueType } from "../../language/value-types.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { type Cell, forEachCell, typeOf } from "./typed-chunks.ts";

/** The widest first. */
const NUMBER_TYPES: readonly ValueType[] = ["DOUBLE", "LONG", "FLOAT", "INTEGER"];

/** The types that hold every value of another. */
const WIDER: Partial<Record<ValueType, ValueType[]>> = {
  INTEGER: ["LONG", "DOUBLE"],
  FLOAT: ["DOUBLE"],
  "FLOAT[]": ["DOUBLE[]"],
};

/** Which of the values that were written as `from` promote to `to`. With "some", `holdsExactly` decides for each. */
export function promotionOf(from: ValueType, to: ValueType): "all" | "some" | "none" {
  if (from === to || WIDER[from]?.includes(to)) return "all";
  return NUMBER_TYPES.includes(from) && NUMBER_TYPES.includes(to) ? "some" : "none";
}

/** For a type of number, and the cell of any type of number. A link's null fits them all. */
export function holdsExactly(type: ValueType, cell: Cell): boolean {
  if (cell === null) return true;
  const value = Number(cell);
  if (typeof cell === "string" && BigInt(value) !== BigInt(cell)) return type === "LONG";
  if (type === "INTEGER") return (value | 0) === value;
  if (type === "LONG") return Number.isInteger(value) && value >= -(2 ** 63) && value < 2 ** 63;
  return type === "DOUBLE" || Math.fround(value) === value;
}

/** The times of a chunk's samples that do not promote to a type. */
export function unpromotedTimes(chunk: Chunk, type: ValueType): number[] {
  const promotion = promotionOf(typeOf(chunk), type);
  const times: number[] = [];
  if (promotion === "all") return times;
  forEachCell(chunk, ALL_TIME, (time, cell) => {
    if (promotion === "none" || !holdsExactly(type, cell)) times.push(time);
  });
  return times;
}

/** The types, the widest first, that some values which were written as `type` can all be read as. */
export function typesHolding(type: ValueType, values: readonly unknown[]): ValueType[] {
  if (!NUMBER_TYPES.includes(type)) return [type, ...(WIDER[type] ?? [])];
  return NUMBER_TYPES.filter(
    (other) => promotionOf(type, other) === "all" || values.every((value) => holdsExactly(other, value as Cell)),
  );
}
