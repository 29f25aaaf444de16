import type { Chunk } from "../../db/chunks.ts";
import { type Head, loadHeads } from "../../db/heads.ts";
import { Refusal } from "../errors.ts";
import type { ValueType } from "../language/definitions.ts";
import { overlap, type Range } from "../time/ranges.ts";
import { writeStamp } from "../time/stamps.ts";
import type { SamplePage, SamplesRequest } from "./api.ts";
import type { Context } from "./context.ts";
import { Prefetcher } from "./storage/prefetcher.ts";
import { isExactAsDouble, promotionsOf } from "./storage/promotion.ts";
import { FEWEST_CHUNKS, StreamReader } from "./storage/reader.ts";
import { forEachCell, isJsonText, typeOf } from "./storage/typed-chunks.ts";

function valueOfCell(cell: number | string, type: ValueType): unknown {
  if (typeof cell === "string") return isJsonText(type) ? JSON.parse(cell) : cell;
  if (type === "BOOLEAN") return cell === 1;
  return type === "DATETIME" ? writeStamp(cell) : cell;
}

/** Appends a chunk's values in a range to the page, up to `limit` in all. Gives the types they can be read as, if any were added. */
function append(page: SamplePage, chunk: Chunk, range: Range, limit: number): ValueType[] | null {
  const { times, values } = page;
  const before = times.length;
  const type = typeOf(chunk);
  let exact = true;
  forEachCell(chunk, range, (time, cell) => {
    if (cell === null) return;
    if (times.length === limit) {
      page.next ??= time;
      return;
    }
    if (type === "LONG" && typeof cell === "string") exact &&= isExactAsDouble(cell);
    times.push(time);
    values.push(valueOfCell(cell, type));
  });
  if (times.length === before) return null;
  return exact ? promotionsOf(type) : [type];
}

const shared = (types: ValueType[] | null, others: ValueType[]) =>
  types?.filter((type) => others.includes(type)) ?? others;

async function incompatibleTypes(reader: StreamReader, range: Range): Promise<Refusal> {
  const windows: (Range & { types: ValueType[] })[] = [];
  for await (const chunk of reader.chunksIn(range)) {
    const page: SamplePage = { times: [], values: [], next: null };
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
  { range, first }: SamplesRequest,
  chunkSize: number,
): Promise<SamplePage> {
  const page: SamplePage = { times: [], values: [], next: null };
  let types: ValueType[] | null = null;
  for await (const chunk of reader.chunksIn(range, Math.ceil(first / chunkSize) + FEWEST_CHUNKS)) {
    const added = append(page, chunk, range, first);
    if (added) types = shared(types, added);
    if (types?.length === 0) throw await incompatibleTypes(reader, range);
    if (page.next !== null) break;
  }
  if (types?.[0] === "DOUBLE" && page.values.some((value) => typeof value === "string"))
    page.values = page.values.map(Number);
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

/** A derived point stores all its rows, but holds only the value of the last. */
function visiblePart(request: SamplesRequest, { last }: Head): SamplesRequest {
  const { kind, derivation } = request.stream.column;
  if (kind !== "POINT" || !derivation || last === -Infinity) return request;
  return { ...request, range: overlap(request.range, { from: last, to: last + 1 }) };
}

export async function readSamples(
  context: Context,
  requests: readonly SamplesRequest[],
): Promise<(SamplePage | Error)[]> {
  const heads = await loadHeads(
    context.tx,
    requests.map(({ stream }) => ({ component: stream.component.key, column: stream.column.id })),
  );
  const prefetcher = new Prefetcher(context);
  const reads = requests.map((asked, i) => {
    const reader = new StreamReader(context, heads[i] as Head);
    const request = visiblePart(asked, reader.head);
    const { from, to } = likelyRange(reader.head, request);
    return { request, reader, batch: prefetcher.add(reader, { from, to: Math.ceil(to) }) };
  });
  const pages: (SamplePage | Error)[] = [];
  for (const { request, reader, batch } of reads) {
    await prefetcher.ready(batch);
    pages.push(await readPage(reader, request, context.sizes.chunk).catch((error: Error) => error));
    reader.release();
  }
  return pages;
}
