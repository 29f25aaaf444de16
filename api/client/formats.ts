import type { ValueType } from "../language/value-types.ts";
import { readInstant } from "../time/instants.ts";
import { spellId, spellText } from "./spreadsheet.ts";

/** An `ID` is the text of a link. */
export type CellType = ValueType | "ID";

export const cellTypeOf = (type: ValueType, references: unknown): CellType =>
  references && type === "STRING" ? "ID" : type;

export interface Table {
  namesComponent: boolean;
  /** Of the columns of values, with any id in them as the format spells it. */
  headings: string[];
  types: CellType[];
  stamp(time: number): string;
}

/** The parts that a line is joined from, each with its separators. */
export interface Format {
  header: string;
  open: string;
  stamp(time: number): string;
  afterTime(component: string): string;
  cells: ((value: unknown) => string)[];
  absent: string;
  close: string;
}

/** Other programs split at semicolons or tabs, and trim what is not in quotes. */
const NEEDS_QUOTES = /[",;\t\r\n]|^\s|\s$/;

export const quoted = (text: string) => (NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function inZone(value: unknown, { stamp }: Table): unknown {
  const time = typeof value === "string" ? readInstant(value) : undefined;
  return time === undefined ? value : stamp(time);
}

/** It goes by the value too, because old samples may be of another type than the column is now. */
export function csvCell(value: unknown, type: CellType | undefined): string {
  if (typeof value === "number") return String(value);
  if (value === null) return spellText("");
  if (type === "JSON" || typeof value === "object") return quoted(JSON.stringify(value));
  const text = String(value);
  if (type === "LONG" && /^-?\d+$/.test(text)) return text;
  return quoted(type === "ID" ? spellId(text) : spellText(text));
}

export function csv(table: Table): Format {
  const { namesComponent, headings, types, stamp } = table;
  return {
    header: `${["time", ...(namesComponent ? ["component"] : []), ...headings].map(quoted).join(",")}\n`,
    open: "",
    stamp,
    afterTime: (component) => (namesComponent ? `,${csvCell(component, "ID")}` : ""),
    cells: types.map(
      (type) => (value) =>
        `,${typeof value === "number" ? value : csvCell(type === "DATETIME" ? inZone(value, table) : value, type)}`,
    ),
    absent: ",",
    close: "\n",
  };
}

export function jsonLines(table: Table): Format {
  const { namesComponent, headings, types, stamp } = table;
  return {
    header: "",
    open: '{"time":"',
    stamp,
    afterTime: (component) => (namesComponent ? `","component":${JSON.stringify(component)}` : '"'),
    cells: headings.map((heading, i) => {
      const key = `,${JSON.stringify(heading)}:`;
      if (types[i] === "DATETIME") return (value) => key + JSON.stringify(inZone(value, table));
      return (value) => key + (typeof value === "number" ? value : JSON.stringify(value));
    }),
    absent: "",
    close: "}\n",
  };
}
