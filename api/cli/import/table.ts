// Where the table is in a file: its delimiter, and its header below any title rows.
import Papa from "papaparse";
import { Refusal } from "../../errors.ts";
import type { Source } from "./source.ts";
import { looksLikeTime } from "./spellings.ts";

const DELIMITERS = ["\t", ";", ",", "|"];
/** The line breaks in a quoted cell say nothing about those of the file. */
const QUOTED = /(?<=^|[\n\r\t;,|"])"[^"]*("|$)/g;
const HEAD_ROWS = 200;
const HEAD_CHARACTERS = 200_000;

export interface Table extends Pick<Source, "isConverted"> {
  delimiter: string;
  /** Rows that end in both are split at the line feed, so that the two kinds may be mixed. */
  newline: "\n" | "\r";
  /** In a file that has none, the columns' numbers. */
  header: string[];
  titles: string[][];
  /** The title rows and the header. Blank rows do not count. */
  rowsAboveData: number;
  /** The first rows of data. */
  sample: string[][];
}

export const foldHeading = (text: string) => text.toLowerCase().replace(/[\s_]+/g, "");

const isNumber = (text: string) => /^\d+$/.test(text);

/** The first row with a time in the column that has most, and how many that has. */
function firstTimedRow(rows: string[][]): { index: number; times: number } {
  const timed = rows.map((row) => row.slice(0, 50).map(looksLikeTime));
  const counts: number[] = [];
  for (const row of timed) for (const [at, is] of row.entries()) counts[at] = (counts[at] ?? 0) + Number(is);
  const times = Math.max(0, ...counts);
  const column = counts.indexOf(times);
  const width = rows.findLast((_, at) => timed[at]?.[column])?.length;
  let index = rows.findIndex((row, at) => timed[at]?.[column] && row.length >= (width ?? 0));
  // A first row whose time is mistyped must be refused, not taken for the header.
  while (/^\s*\d/.test(rows[index - 1]?.[column] ?? "")) index--;
  return { index, times };
}

function candidate(head: string, delimiter: string, names: string[]) {
  const bare = head.replace(QUOTED, "");
  const newline: Table["newline"] = bare.split(/\r(?!\n)/).length > bare.split("\n").length ? "\r" : "\n";
  const rows = Papa.parse<string[]>(head, { delimiter, newline, preview: HEAD_ROWS, skipEmptyLines: "greedy" }).data;
  const matches = rows.map((row) => {
    const cells = new Set(row.map(foldHeading));
    return names.filter((name) => cells.has(name)).length;
  });
  const named = Math.max(0, ...matches);
  const { index, times } = firstTimedRow(rows);
  const aboveTimes = index < 0 ? 0 : index - 1;
  const at = named === 0 || matches[aboveTimes] === named ? aboveTimes : matches.indexOf(named);
  const header = rows[at] ?? (rows[0] ?? []).map((_, column) => String(column + 1));
  const table = {
    delimiter,
    newline,
    header: header.map((cell) => cell.trim()),
    titles: rows.slice(0, Math.max(at, 0)),
    rowsAboveData: at + 1,
    sample: rows.slice(at + 1),
  };
  return { table, named, times };
}

/** The header is the row with most of the headings asked for, or else the row above the first time. */
export async function findTable(source: Source, headings: readonly string[]): Promise<Table> {
  let head = "";
  for await (const piece of source.text()) {
    head += piece;
    if (head.length > HEAD_CHARACTERS && head.split(/[\r\n]+/, 4).length === 4) break;
  }
  const names = headings.filter((heading) => !isNumber(heading)).map(foldHeading);
  // Whatever the texts in it look like, a file from `export` has commas.
  const delimiters = source.isConverted || head.startsWith("time,") ? [","] : DELIMITERS;
  const [best] = delimiters
    .map((delimiter) => candidate(head, delimiter, names))
    .sort((a, b) => b.named - a.named || b.times - a.times || b.table.header.length - a.table.header.length);
  if (!best || best.table.header.length === 0) throw new Refusal("BAD_VALUE", `${source.name} is empty.`);
  return { ...best.table, isConverted: source.isConverted };
}

/** By name, else by number from 1. Letter case and spaces matter only where they tell two columns apart. */
export function indexOfHeading(header: readonly string[], heading: string): number {
  const matching = (fold: (text: string) => string) =>
    header.flatMap((cell, index) => (fold(cell.trim()) === fold(heading.trim()) ? [index] : []));
  const exact = matching(String);
  const found = exact.length > 0 ? exact : matching(foldHeading);
  if (found.length > 1) {
    const numbers = found.map((index) => index + 1).join(" or ");
    throw new Refusal(
      "BAD_VALUE",
      `At least two columns are called "${heading}". Give its number instead: ${numbers}.`,
    );
  }
  if (found[0] !== undefined) return found[0];
  if (isNumber(heading) && Number(heading) >= 1 && Number(heading) <= header.length) return Number(heading) - 1;
  const listed = header.slice(0, 50).map((cell) => JSON.stringify(cell.slice(0, 60)));
  throw new Refusal("BAD_VALUE", `There is no column "${heading}". The header has ${listed.join(", ")}.`);
}
