import { scratch } from "../../../core-wasm/host.ts";
import { samplesWithin } from "../../../core-wasm/samples.ts";
import type { Chunk } from "../../../db/queries/chunks.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { Refusal } from "../../errors.ts";
import type { ValueType } from "../../language/value-types.ts";
import type { Range } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import { type Taken, take } from "../model/allowance.ts";
import type { Context } from "../model/context.ts";
import type { SamplePage, SamplesRequest } from "../model/nouns.ts";
import { explainDamage } from "../storage/damage.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { typesHolding } from "../storage/promotion.ts";
import { FEWEST_CHUNKS, StreamReader } from "../storage/reader.ts";
import { cellOfText, decode, dictionaryOf, typeOf } from "../storage/typed-chunks.ts";
import { appendSamples, emptyPage, headsOf, visiblePart } from "./cells.ts";
import { rangesOfLast } from "./last.ts";

/** Appends a chunk's values in a range to the page, up to `limit` in all. Gives whether it added any. */
function append(page: SamplePage, chunk: Chunk, range: Range, limit: number, taken?: Taken): boolean {
  const before = page.times.length;
  const type = typeOf(chunk);
  const dictionary = dictionaryOf(chunk)?.map((text) => cellOfText(text, type)) ?? null;
  scratch(() =>
    appendSamples(page, samplesWithin(decode([chunk]), range), { type, dictionary, gaps: false, limit, taken }),
  );
  return page.times.length > before;
}

/** The types that some samples were written in, and those that they can all be read as. */
interface Types {
  written: Set<ValueType>;
  readable: ValueType[];
}

const typesOf = (type: ValueType, values: readonly unknown[]): Types => ({
  written: new Set([type]),
  readable: typesHolding(type, values),
});

const joined = (a: Types, b: Types): Types => ({
  written: new Set([...a.written, ...b.written]),
  readable: a.readable.filter((type) => b.readable.includes(type)),
});

/** A type that some of the samples were written in, if one will do. */
const readAs = ({ written, readable }: Types) => readable.find((type) => written.has(type)) ?? readable[0];

export async function incompatibleTypes(
  reader: StreamReader,
  range: Range,
  action = "read together",
): Promise<Refusal> {
  const windows: (Range & { types: Types })[] = [];
  for await (const chunk of reader.chunksIn(range)) {
    const page = emptyPage();
    if (!append(page, chunk, range, Infinity)) continue;
    const types = typesOf(typeOf(chunk), page.values);
    const to = (page.times.at(-1) as number) + 1;
    const last = windows.at(-1);
    const together = last && joined(last.types, types);
    if (last && together?.readable.length) Object.assign(last, { to, types: together });
    else windows.push({ from: page.times[0] as number, to, types });
  }
  const listed = windows.map(({ from, to, types }) => ({
    from: writeStamp(from),
    to: writeStamp(to),
    type: readAs(types),
  }));
  const names = [...new Set(listed.map(({ type }) => type))].join(" and ");
  const message = `the range holds ${names} samples, which cannot be ${action}; read each of \`windows\` by itself`;
  return new Refusal("INCOMPATIBLE_TYPES", message, { windows: listed });
}

/** From 2^53 on, a LONG travels as a decimal string, and any other number as a number. */
function respelled(values: unknown[], type: ValueType): unknown[] {
  if (type === "DOUBLE" || type === "FLOAT") return values.map(Number);
  if (type !== "LONG") return values;
  return values.map((value) => (Number.isSafeInteger(value) ? value : String(BigInt(value as number | string))));
}

async function readPage(
  reader: StreamReader,
  { range, first, taken }: SamplesRequest,
  chunkSize: number,
): Promise<SamplePage> {
  const page = emptyPage();
  /** Where the samples of each type begin in the page. */
  const runs: { type: ValueType; start: number }[] = [];
  for await (const chunk of reader.chunksIn(range, Math.ceil(first / chunkSize) + FEWEST_CHUNKS)) {
    const [type, start] = [typeOf(chunk), page.times.length];
    if (append(page, chunk, range, first, taken) && type !== runs.at(-1)?.type) runs.push({ type, start });
    if (page.next !== null) break;
  }
  if (runs.length <= 1) return page;
  const types = runs.map(({ type, start }, i) => typesOf(type, page.values.slice(start, runs[i + 1]?.start)));
  const type = readAs(types.reduce(joined));
  if (!type) throw await incompatibleTypes(reader, range);
  page.values = respelled(page.values, type);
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
