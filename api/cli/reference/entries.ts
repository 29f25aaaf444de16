// A map's file as the JSON text of an object.
import { extname } from "node:path";
import { text } from "node:stream/consumers";
import { shown } from "../../engine/model/names.ts";
import { Refusal } from "../../errors.ts";
import { readRows } from "../import/rows.ts";
import { counted, readText } from "../text.ts";

export interface CsvOptions {
  header: boolean;
  text?: boolean;
}

/** A leading zero marks a code, such as 007, and so do more digits than a double keeps. */
const NUMBER = /^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d+)?$/;
const BOOLEAN = /^(true|false)$/i;

/** The file's own text is sent, since parsing and printing it would turn 1e999 into null. */
async function jsonEntries(file: string): Promise<string> {
  const json = await text(readText(file));
  try {
    JSON.parse(json);
  } catch (error) {
    throw new Refusal("BAD_VALUE", `${file} is not JSON: ${(error as Error).message}`);
  }
  return json;
}

async function readPairs(file: string, { header }: CsvOptions): Promise<Map<string, string>> {
  const pairs = new Map<string, string>();
  let isHeader = header;
  await readRows(file, (cells) => {
    const [key = "", value = ""] = cells;
    if (cells.length !== 2) {
      throw new Refusal("BAD_VALUE", `it has ${counted(cells.length, "cell")}. Give a key and a value in each row.`);
    }
    if (isHeader && NUMBER.test(value.trim())) {
      throw new Refusal("BAD_VALUE", "the first row looks like an entry. Add a header, or say --no-header.");
    }
    if (pairs.has(key)) throw new Refusal("BAD_VALUE", `the key ${shown(key)} comes twice. Keep one.`);
    if (!isHeader) pairs.set(key, value);
    isHeader = false;
  });
  return pairs;
}

/** One type for all values, so that a column of codes never turns partly into numbers. */
async function csvEntries(file: string, options: CsvOptions): Promise<string> {
  const pairs = await readPairs(file, options);
  const filled = Array.from(pairs.values(), (cell) => cell.trim()).filter(Boolean);
  const areLiterals = !options.text && [NUMBER, BOOLEAN].some((form) => filled.every((cell) => form.test(cell)));
  function jsonOf(cell: string): string {
    if (cell.trim() === "") return "null";
    return areLiterals ? cell.toLowerCase().trim() : JSON.stringify(cell);
  }
  return `{${Array.from(pairs, ([key, cell]) => `${JSON.stringify(key)}:${jsonOf(cell)}`).join(",")}}`;
}

export const readEntries = (file: string, options: CsvOptions): Promise<string> =>
  extname(file).toLowerCase() === ".json" ? jsonEntries(file) : csvEntries(file, options);
