import { Readable } from "node:stream";
import Papa from "papaparse";
import { Refusal } from "../../errors.ts";
import { readText } from "../text.ts";

const isBlank = (cell: string) => cell.trim() === "";

/** A refusal may name an earlier line than the one that brought it to light. */
export function placed(error: unknown, file: string, line?: number): unknown {
  if (!(error instanceof Refusal)) return error;
  return new Refusal(error.code, `${file}, line ${error.details.line ?? line}: ${error.message}`);
}

/** For a file that is more than UTF-8 with its header first. */
export interface RowFormat {
  text: AsyncIterable<string>;
  delimiter: string;
  newline: "\n" | "\r";
  rowsAboveData: number;
  /** The file has a line for each row, and none for the header. */
  isConverted?: boolean;
}

/** For text without quotes. Gives what follows its last whole line. */
function splitRows(text: string, { delimiter, newline }: RowFormat, takeRow: (cells: string[]) => void): string {
  let start = 0;
  let next = text.indexOf(delimiter);
  for (let end = text.indexOf(newline); end >= 0; end = text.indexOf(newline, start)) {
    const cells: string[] = [];
    for (; next >= 0 && next < end; next = text.indexOf(delimiter, start)) {
      cells.push(text.slice(start, next));
      start = next + delimiter.length;
    }
    cells.push(text.slice(start, end));
    takeRow(cells);
    start = end + 1;
  }
  return text.slice(start);
}

/** Calls `onRow` with each row that holds anything. What it refuses is passed on with the file and the line. */
export function readRows(
  file: string,
  onRow: (cells: string[], line: number) => void,
  format?: RowFormat,
): Promise<void> {
  let rowsToPass = format?.rowsAboveData ?? 0;
  let line = format?.isConverted ? 0 : 1;
  /** Whether the header has spaces after its separators. Then those in the other rows are not part of the text either. */
  let isPadded: boolean | undefined;

  // Most files have neither, and searching a piece is far quicker than searching its cells.
  let hasQuotes = false;
  let hasReturns = false;

  function takeRow(cells: string[]): void {
    if (!cells.every(isBlank)) {
      if (rowsToPass <= 1) isPadded ??= cells.some((cell) => cell.startsWith(" "));
      // Where line ends are mixed, half of one stays on the last cell.
      if (hasReturns && cells.at(-1)?.endsWith("\r")) cells.push((cells.pop() as string).slice(0, -1));
      if (rowsToPass > 0) rowsToPass--;
      else onRow(isPadded ? cells.map((cell) => cell.trim()) : cells, line);
    }
    line++;
  }

  function take({ data, errors, meta }: Papa.ParseResult<string[]>): void {
    const misquoted = errors.find((error) => error.type === "Quotes")?.row;
    const lineEnd = meta.linebreak.slice(-1);
    for (let index = 0; index < data.length; index++) {
      const cells = data[index] as string[];
      if (index === misquoted && rowsToPass <= 1) {
        throw new Refusal("BAD_VALUE", 'a quoted cell does not end properly. Inside quotes, write " as "".');
      }
      takeRow(cells);
      if (hasQuotes && !format?.isConverted)
        for (const cell of cells) if (cell.includes(lineEnd)) line += cell.split(lineEnd).length - 1;
    }
  }

  /** Takes the rows before the first quote itself, which is twice as fast, and gives the parser the rest. */
  async function* unread(): AsyncGenerator<string> {
    let plain = format;
    let rest = "";
    for await (const piece of format?.text ?? readText(file)) {
      hasQuotes ||= piece.includes('"');
      hasReturns ||= piece.includes("\r");
      if (plain && (hasQuotes || !piece.includes(plain.newline))) plain = undefined;
      try {
        rest = plain ? splitRows(rest + piece, plain, takeRow) : rest + piece;
      } catch (error) {
        throw placed(error, file, line);
      }
      if (plain) continue;
      yield rest;
      rest = "";
    }
    if (rest) yield rest;
  }
  const source = Readable.from(unread());

  return new Promise<void>((resolve, reject) => {
    Papa.parse<string[]>(source, {
      // A blank line would spoil the guess for a short file of two columns.
      delimiter:
        format?.delimiter ?? ((start) => Papa.parse(start, { preview: 1, skipEmptyLines: true }).meta.delimiter),
      newline: format?.newline,
      // Despite its name, it is the slower way.
      fastMode: false,
      chunk(results, parser) {
        try {
          take(results);
        } catch (error) {
          reject(placed(error, file, line));
          parser.abort();
        }
      },
      complete: () => resolve(),
      error: reject,
    });
  }).finally(() => source.destroy());
}
