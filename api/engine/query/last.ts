// Where the last so many samples of a range begin.
import { scratch } from "../../../core-wasm/host.ts";
import { dropGaps, samplesWithin } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { visitLastChunks } from "../../../db/queries/last-chunks.ts";
import type { Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { FEWEST_CHUNKS } from "../storage/reader.ts";
import { decode } from "../storage/typed-chunks.ts";

interface Search {
  head: Head;
  range: Range;
  /** Samples still to find, all before the time `before`. */
  wanted: number;
  before: number;
}

function takeChunk(search: Search, chunk: Chunk): void {
  if (search.wanted === 0) return;
  chunk.stream = search.head;
  search.before = Math.min(search.before, chunk.first);
  scratch(() => {
    const { times } = dropGaps(samplesWithin(decode([chunk]), search.range));
    if (times.length >= search.wanted) search.range.from = times[times.length - search.wanted] as number;
    search.wanted = Math.max(0, search.wanted - times.length);
  });
}

const goesOn = ({ head, range, wanted, before }: Search) => wanted > 0 && before > Math.max(range.from, head.first);

/** Each range cut to its last samples. A null `last` leaves it whole. All streams go backward together. */
export async function rangesOfLast(
  { tx, sizes }: Context,
  reads: readonly { head: Head; range: Range; last: number | null }[],
): Promise<Range[]> {
  const searches = reads.map(({ head, range, last }): Search => {
    const wanted = last === null || last >= head.count ? 0 : last;
    const search = { head, range: { ...range }, wanted, before: range.to };
    if (head.tail) takeChunk(search, { first: head.tailFrom, last: head.last, data: head.tail });
    return search;
  });
  for (let open = searches.filter(goesOn); open.length > 0; open = open.filter(goesOn)) {
    const requests = open.map(({ head: { component, column }, before, wanted }) => {
      const limit = Math.floor(Math.min(wanted, sizes.step) / sizes.chunk) + FEWEST_CHUNKS;
      return { component, column, to: before, limit };
    });
    await visitLastChunks(tx, requests, (chunk, i) => takeChunk(open[i] as Search, chunk));
  }
  return searches.map(({ range }) => range);
}
