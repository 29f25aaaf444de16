import { scratch } from "../../core-wasm/host.ts";
import { samplesWithin } from "../../core-wasm/samples.ts";
import type { Chunk } from "../../db/chunks.ts";
import type { Head } from "../../db/heads.ts";
import { Refusal } from "../errors.ts";
import type { ValueType } from "../language/definitions.ts";
import type { Range } from "../time/ranges.ts";
import { writeStamp } from "../time/stamps.ts";
import { type Taken, take } from "./allowance.ts";
import type { SamplePage, SamplesRequest } from "./api.ts";
import type { Context } from "./context.ts";
import { appendSamples, emptyPage, headsOf, visiblePart } from "./dashboard/cells.ts";
import { rangesOfLast } from "./dashboard/last.ts";
import { explainDamage } from "./storage/damage.ts";
import { Prefetcher } from "./storage/prefetcher.ts";
import { isExactAsDouble, promotionsOf } from "./storage/promotion.ts";
import { FEWEST_CHUNKS, StreamReader } from "./storage/reader.ts";
import { cellOfText, decode, dictionaryOf, typeOf } from "./storage/typed-chunks.ts";

const isInexact = (long: unknown) => typeof long === "string" && !isExactAsDouble(long);

/** Appends a chunk's values in a range to the page, up to `limit` in all. Gives the types they can be read as, if any were added. */
function append(page: SamplePage, chunk: Chunk, range: Range, limit: number, taken?: Taken): ValueType[] | null {
  const before = page.times.length;
  const type = typeOf(chunk);
  const dictionary = dictionaryOf(chunk)?.map((text) => cellOfText(text, type)) ?? null;
  scratch(() =>
    appendSamples(page, samplesWithin(decode([chunk]), range), { type, dictionary, gaps: false, limit, taken }),
  );
  if (page.times.length === before) return null;
  return type === "LONG" && dictionary && page.values.slice(before).some(isInexact) ? [type] : promotionsOf(type);
}

const shared = (types: ValueType[] | null, others: ValueType[]) =>
  types?.filter((type) => others.includes(type)) ?? others;

async function incompatibleTypes(reader: StreamReader, range: Range): Promise<Refusal> {
  const windows: (Range & { types: ValueType[] })[] = [];
  for await (const chunk of reader.chunksIn(range)) {
    const page = emptyPage();
    const types = append(page, chunk, range, Infinity);
    if (!types) continue;
    const to = (page.times.at(-1) as number) + 1;
    const last = windows.at(-1);
    if (last && shared(last.types, types).length > 0) Object.assign(last, { to, types: shared(last.types, types) });
    else windows.push({ from: page.times[0] as number, to, types });
  }
  const listed = windows.map(({ from, to, types }) => ({ from: writeStamp(from), to: writeStamp(to), type: types[0] }));
  const names = [...new Set(listed.map(({ type }) => type))].join(" and ");
  const message = `the range holds ${names} samples, which cannot be read together; read each of \`windows\` by itself`;
  return new Refusal("INCOMPATIBLE_TYPES", message, { windows: listed });
}

async function readPage(
  reader: StreamReader,
  { range, first, taken }: SamplesRequest,
  chunkSize: number,
): Promise<SamplePage> {
  const page = emptyPage();
  let types: ValueType[] | null = null;
  let hasLongs = false;
  for await (const chunk of reader.chunksIn(range, Math.ceil(first / chunkSize) + FEWEST_CHUNKS)) {
    const added = append(page, chunk, range, first, taken);
    if (added) types = shared(types, added);
    hasLongs ||= added?.[0] === "LONG";
    if (types?.length === 0) throw await incompatibleTypes(reader, range);
    if (page.next !== null) break;
  }
  if (hasLongs && types?.[0] === "DOUBLE") page.values = page.values.map(Number);
  return page;
}

/** The part of the range that would fill the page if the samples were evenly spread. */
function likelyRange({ first, last, count }: Head, request: SamplesRequest): Range {
  const { from, to } = request.range;
  return {
    from,
    to:
      count > request.first
        ? Math.min(to, Math.max(from, first) + ((last - first) / count) * (request.first + 1) + 1)
        : to,
  };
}

export async function readSamples(
  context: Context,
  requests: readonly SamplesRequest[],
): Promise<(SamplePage | Error)[]> {
  const heads = await headsOf(
    context,
    requests.map(({ stream }) => stream),
  );
  const ranges = await rangesOfLast(
    context,
    requests.map(({ stream, range, last = null }, i) => {
      const head = heads[i] as Head;
      return { head, range: visiblePart(stream, range, head), last };
    }),
  );
  const prefetcher = new Prefetcher(context);
  const reads = requests.map((asked, i) => {
    const reader = new StreamReader(context, heads[i] as Head);
    const request = { ...asked, range: ranges[i] as Range };
    const { from, to } = likelyRange(reader.head, request);
    return { request, reader, batch: prefetcher.add(reader, { from, to: Math.ceil(to) }) };
  });
  const pages: (SamplePage | Error)[] = [];
  for (const { request, reader, batch } of reads) {
    // Once the request has taken too much, nothing more is fetched for it.
    take(request.taken, 0);
    await prefetcher.ready(batch);
    pages.push(
      await readPage(reader, request, context.sizes.chunk).catch((error: Error) => explainDamage(context, error)),
    );
    reader.release();
  }
  return pages;
}
