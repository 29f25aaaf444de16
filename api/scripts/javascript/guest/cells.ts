// Between a column's cells and a script's values.
import type { Port } from "../../protocol.ts";
import { Misuse } from "./lockdown.ts";

export function readerOf({ kind }: Port, texts: readonly string[]): (cell: number) => unknown {
  if (kind === "number" || kind === "time") return (cell) => (Number.isNaN(cell) ? null : cell);
  if (kind === "boolean") return (cell) => (Number.isNaN(cell) ? null : cell !== 0);
  return (cell) => {
    const text = texts[cell];
    return text === undefined ? null : kind === "json" ? JSON.parse(text) : text;
  };
}

/** What one call's outputs hold beside their cells. */
export class Texts {
  readonly numbers = new Map<string, number>();
  bytes = 0;

  numberOf(text: string): number {
    if (!this.numbers.has(text)) {
      this.numbers.set(text, this.numbers.size);
      this.bytes += text.length;
    }
    return this.numbers.get(text) as number;
  }
}

const WANTED = {
  number: "a number",
  boolean: "true or false",
  time: "milliseconds or a Date",
  text: "text",
  json: "JSON",
};

/** NaN is a fault, as `0 / 0` is in a formula. */
export function writerOf({ name, kind }: Port, texts: Texts): (value: unknown) => number {
  const isNumeric = kind === "number" || kind === "time";
  return (value) => {
    if (typeof value === "number" && isNumeric) return Number.isNaN(value) ? Infinity : value;
    if (typeof value === "boolean" && kind === "boolean") return value ? 1 : 0;
    if (value === undefined || value === null) return NaN;
    if (value instanceof Date && kind === "time") return value.getTime();
    const json = kind === "json" && JSON.stringify(ArrayBuffer.isView(value) ? [...(value as Float64Array)] : value);
    if (json) return texts.numberOf(json);
    if (typeof value === "string" && kind === "text") return texts.numberOf(value);
    const given =
      typeof value === "object" || typeof value === "function"
        ? "an object"
        : `the ${typeof value} ${String(value).slice(0, 40)}`;
    throw new Misuse(`\`${name}\` takes ${WANTED[kind]}, but was given ${given}`);
  };
}
