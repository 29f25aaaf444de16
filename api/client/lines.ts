import type { Block } from "./blocks.ts";
import type { Format } from "./formats.ts";

/** Characters in one write. */
const PIECE_LENGTH = 64 * 1024;

/** A line for each time at which a block has a sample, in pieces of whole lines. */
export function* linesOf(blocks: Block[], format: Format): Generator<string> {
  const { open, stamp, cells, absent, close } = format;
  let piece = "";
  for (const { component, columns } of blocks) {
    const afterTime = format.afterTime(component);
    const cursors = columns.map(({ times, values }, i) => ({
      times,
      values,
      at: 0,
      cell: cells[i] as Format["cells"][0],
    }));
    let time = columns.reduce((least, { times }) => Math.min(least, times[0] ?? Infinity), Infinity);
    while (time < Infinity) {
      let line = open + stamp(time) + afterTime;
      let next = Infinity;
      for (const cursor of cursors) {
        const { times } = cursor;
        line +=
          cursor.at < times.length && times[cursor.at] === time ? cursor.cell(cursor.values[cursor.at++]) : absent;
        if (cursor.at < times.length) next = Math.min(next, times[cursor.at] as number);
      }
      piece += line + close;
      time = next;
      if (piece.length >= PIECE_LENGTH) {
        yield piece;
        piece = "";
      }
    }
  }
  if (piece) yield piece;
}
