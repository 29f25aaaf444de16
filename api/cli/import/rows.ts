import { Readable } from "node:stream";
import Papa from "papaparse";
import { Refusal } from "../../errors.ts";
import { readText } from "../text.ts";

const isBlank = (cell: string) => cell.trim() === "";

/** Calls `onRow` with each row that holds anything. What it refuses is passed on with the file and the line. */
export function readRows(file: string, onRow: (cells: string[]) => void): Promise<void> {
  const source = Readable.from(readText(file));
  let line = 1;
  /** Whether the header has spaces after its separators. Then those in the other rows are not part of the text either. */
  let isPadded: boolean | undefined;

  function take({ data, errors, meta }: Papa.ParseResult<string[]>): void {
    const misquoted = errors.find((error) => error.type === "Quotes")?.row;
    const lineEnd = meta.linebreak.slice(-1);
    for (const [index, cells] of data.entries()) {
      if (index === misquoted) {
        throw new Refusal("BAD_VALUE", 'a quoted cell does not end properly. Inside quotes, write " as "".');
      }
      if (!cells.every(isBlank)) {
        isPadded ??= cells.some((cell) => cell.startsWith(" "));
        // Where line ends are mixed, half of one stays on the last cell.
        if (cells.at(-1)?.endsWith("\r")) cells.push((cells.pop() as string).slice(0, -1));
        onRow(isPadded ? cells.map((cell) => cell.trim()) : cells);
      }
      line++;
      for (const cell of cells) if (cell.includes(lineEnd)) line += cell.split(lineEnd).length - 1;
    }
  }

  return new Promise<void>((resolve, reject) => {
    Papa.parse<string[]>(source, {
      // A blank line would spoil the guess for a short file of two columns.
      delimiter: (start) => Papa.parse(start, { preview: 1, skipEmptyLines: true }).meta.delimiter,
      // Despite its name, it is the slower way.
      fastMode: false,
      chunk(results, parser) {
        try {
          take(results);
        } catch (error) {
          reject(error instanceof Refusal ? new Refusal(error.code, `${file}, line ${line}: ${error.message}`) : error);
          parser.abort();
        }
      },
      complete: () => resolve(),
      error: reject,
    });
  }).finally(() => source.destroy());
}
