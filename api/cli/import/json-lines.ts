// JSON Lines, as `export` writes them, read as the CSV that it would have written.

import { cellTypeOf, csvCell, quoted } from "../../client/formats.ts";
import type { ColumnFacts, TemplateFacts } from "../../client/operations.ts";
import { exactText, spellId } from "../../client/spreadsheet.ts";
import { isJson, JSON_RULE, parseJsonValue, wasRounded } from "../../engine/model/json.ts";
import { Refusal } from "../../errors.ts";
import { isNumeric } from "./cells.ts";
import { decimalMarkShownBy } from "./decimals.ts";
import { splitAtEquals } from "./layout.ts";
import type { ImportOptions } from "./options.ts";
import { placed } from "./rows.ts";
import type { Source } from "./source.ts";
import { foldHeading, indexOfHeading } from "./table.ts";

type Row = Record<string, unknown>;

export async function isJsonLines(source: Source): Promise<boolean> {
  for await (const piece of source.text()) if (piece.trim()) return /^\s*\{\s*"/.test(piece);
  return false;
}

function rowOf(line: string): Row | null {
  if (line.trim() === "") return null;
  let row: unknown;
  try {
    row = parseJsonValue(line);
  } catch (error) {
    throw new Refusal("BAD_VALUE", `it is not JSON: ${(error as Error).message}. Give one object on each line.`);
  }
  if (typeof row === "object" && row !== null && !Array.isArray(row)) return row as Row;
  throw new Refusal("BAD_VALUE", "it is not a JSON object. Give one object on each line.");
}

/** Gives what `convert` makes of each line, a piece of the file at a time. A blank line stays blank. */
async function* converted(name: string, pieces: AsyncIterable<string>, convert: (row: Row) => string) {
  let [number, rest] = [0, ""];
  function convertLine(line: string): string {
    number++;
    try {
      const row = rowOf(line);
      return row ? `${convert(row)}\n` : "\n";
    } catch (error) {
      throw placed(error, name, number);
    }
  }
  for await (const piece of pieces) {
    const end = piece.lastIndexOf("\n");
    if (end >= 0) yield (rest + piece.slice(0, end)).split("\n").map(convertLine).join("");
    rest = (end >= 0 ? "" : rest) + piece.slice(end + 1);
  }
  yield convertLine(rest);
}

/** The heading that CSV has for a key, and the name of the stream that it goes to. */
function meaningOf(key: string, keys: string[], { wide, stream = [] }: ImportOptions) {
  if (!wide) {
    const mapped = stream
      .map(splitAtEquals)
      .find(([name, heading]) => keys[indexOfHeading(keys, heading || name)] === key);
    return { heading: key, stream: mapped?.[0] ?? key };
  }
  const [only] = stream;
  if (only !== undefined && exactText(key) !== undefined) return { heading: key, stream: only };
  const slash = only === undefined ? key.lastIndexOf("/") : key.length;
  if (slash < 1 || key === "time") return { heading: key, stream: "" };
  const id = key.slice(0, slash);
  return {
    heading: (exactText(id) === undefined ? spellId(id) : id) + key.slice(slash),
    stream: only ?? key.slice(slash + 1),
  };
}

function cellOf(row: Row, key: string, column: ColumnFacts | undefined): string {
  const value = Object.hasOwn(row, key) ? row[key] : undefined;
  if (value === undefined || (value === null && !column?.references)) return "";
  // Only a float is meant to be rounded.
  if (!/^(FLOAT|DOUBLE)/.test(column?.type ?? "") && (!isJson(value) || wasRounded(value, row))) {
    throw new Refusal("BAD_VALUE", `the value of "${key}" does not fit. Give JSON with ${JSON_RULE}.`);
  }
  // What is not a stream's value may be a time, or else an id.
  if (!column && typeof value === "string") return quoted(spellId(value));
  const cell = csvCell(value, column && cellTypeOf(column.type, column.references));
  // In CSV, 1.234 may be over a thousand, but 1.2340 may not.
  const isOpen = typeof value === "number" && column && isNumeric(column) && decimalMarkShownBy(cell) === "open";
  return isOpen ? `${cell}0` : cell;
}

/** The header has every key of the file, in the order in which they first come. */
export async function asCsv(source: Source, template: TemplateFacts | null, options: ImportOptions): Promise<Source> {
  const found = new Set<string>();
  const noteKeys = (row: Row) => {
    for (const key in row) found.add(key);
    return "";
  };
  for await (const _ of converted(source.name, source.text(), noteKeys));
  const fields = [...found].map((key, _, keys) => {
    const { heading, stream } = meaningOf(key, keys, options);
    const isKey =
      key === (options.timeColumn ?? "time") ||
      (!options.wide && key === (options.componentColumn ?? "component") && !options.component);
    const columns = isKey ? [] : (template?.columns ?? []);
    const column =
      columns.find(({ name }) => name === stream) ??
      columns.find(({ name }) => foldHeading(name) === foldHeading(stream));
    return { key, heading, column };
  });
  const lineOf = (row: Row) => fields.map(({ key, column }) => cellOf(row, key, column)).join(",");
  return {
    ...source,
    isConverted: true,
    async *text(onProgress) {
      yield `${fields.map(({ heading }) => quoted(heading)).join(",")}\n`;
      yield* converted(source.name, source.text(onProgress), lineOf);
    },
  };
}
