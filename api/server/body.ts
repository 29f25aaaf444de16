import { isAscii, isUtf8 } from "node:buffer";
import type { IncomingMessage, ServerResponse } from "node:http";
import { finished, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { noteRounding } from "../engine/model/json.ts";
import { busy, cite, Refusal } from "../errors.ts";
import { MOST_HEAP_PER_BYTE, mostHeapOfColumns, weighJson } from "../json-weight.ts";
import {
  MAX_BODY_BYTES,
  MAX_BODY_BYTES_AT_ONCE,
  MAX_BODY_ITEMS,
  MAX_BODY_OBJECTS,
  MAX_REQUESTS_HEAP_PERCENT,
  SMALL_BODY_BYTES,
  SMALL_REQUEST_BYTES,
} from "../limits.ts";
import { Hold, shareOfHeap } from "../memory.ts";
import { withoutNumberLists } from "./number-lists.ts";

const UNZIPPED_PIECE_BYTES = 256 * 1024;

const tooLarge = () =>
  new Refusal("LIMIT_EXCEEDED", `The request has more bytes than ${cite({ MAX_BODY_BYTES })}. Send it in parts.`);

/** Over the whole process, since that is whose memory it is. */
let bytesHeld = 0;

const holds = new WeakMap<ServerResponse, Hold>();

/** A request's room in the heap. The handler releases it once the work has ended, which may be after the client has left. */
export function holdOf(response: ServerResponse): Hold {
  const hold = holds.get(response) ?? new Hold();
  holds.set(response, hold);
  return hold;
}

/** Counts a body's bytes, which lie outside the heap, as they come and until it is answered. */
function roomFor(response: ServerResponse) {
  let held = 0;
  function hold(bytes: number): void {
    bytesHeld += bytes - held;
    held = bytes;
  }
  return (bytes: number): Refusal | null => {
    if (bytes <= Math.max(held, SMALL_BODY_BYTES)) return null;
    if (held === 0) finished(response, () => hold(0));
    hold(bytes);
    if (bytes <= MAX_BODY_BYTES && bytesHeld <= MAX_BODY_BYTES_AT_ONCE && !response.closed) return null;
    hold(0);
    if (bytes > MAX_BODY_BYTES) return tooLarge();
    return busy(`The requests under way have more bytes than ${cite({ MAX_BODY_BYTES_AT_ONCE })}.`);
  };
}

function collect(source: Readable, room: ReturnType<typeof roomFor>, broken: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    function add(chunk: Buffer): void {
      chunks.push(chunk);
      bytes += chunk.length;
      const refusal = room(bytes);
      if (!refusal) return;
      // The rest is read and dropped: closing on a client that is still sending would lose it the answer.
      source.off("data", add).resume();
      chunks.length = 0;
      reject(refusal);
    }
    source.on("data", add).on("end", () => resolve(Buffer.concat(chunks.splice(0))));
    source.on("error", ({ message }) => reject(new Refusal("BAD_VALUE", `${broken}: ${message}`)));
  });
}

/** What the body parser of a host such as Express has left of a body that it read and unzipped. */
function bytesReadByHost({ body = "", headers }: IncomingMessage & { body?: unknown }): Buffer {
  if (Buffer.isBuffer(body)) return body;
  // Express's JSON parser makes `{}` of an empty body.
  if (headers["content-length"] === "0") return Buffer.alloc(0);
  return Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
}

/** Unzips it if need be. The limits on size hold before and after. */
async function receive(request: IncomingMessage, response: ServerResponse): Promise<Buffer> {
  if (request.readableEnded) return bytesReadByHost(request);
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) {
    request.resume();
    throw tooLarge();
  }
  const room = roomFor(response);
  const bytes = await collect(request, room, "The request broke off before its end");
  if (bytes.length === 0 || request.headers["content-encoding"]?.toLowerCase() !== "gzip") return bytes;
  const unzipped = createGunzip({ chunkSize: UNZIPPED_PIECE_BYTES }).end(bytes);
  const notGzip = "The request is not gzip, though its Content-Encoding says so";
  return collect(unzipped, room, notGzip).finally(() => unzipped.destroy());
}

function refuseCrowded(objects: number, commas: number): void {
  if (objects <= MAX_BODY_OBJECTS && commas < MAX_BODY_ITEMS) return;
  const excess =
    objects > MAX_BODY_OBJECTS
      ? `lists and objects than ${cite({ MAX_BODY_OBJECTS })}`
      : `items than ${cite({ MAX_BODY_ITEMS })}`;
  throw new Refusal("LIMIT_EXCEEDED", `The request's JSON has more ${excess}. Send it in parts.`);
}

/** What `parseJson` would take of the heap. Refuses JSON that has too many parts. */
export function heapForJson(bytes: Buffer): number {
  const most = bytes.length * MOST_HEAP_PER_BYTE;
  if (most <= SMALL_REQUEST_BYTES / 8) return most;
  // A loose bound will do while it is a small part of the heap, and the body too short to have too many items.
  const loose = bytes.length <= MAX_BODY_ITEMS ? mostHeapOfColumns(bytes) : Infinity;
  if (loose <= shareOfHeap(MAX_REQUESTS_HEAP_PERCENT) / 8) return loose;
  const { objects, commas, heapBytes, longestBytes } = weighJson(bytes);
  refuseCrowded(objects, commas);
  // A string that is in the wrong place is copied into the error.
  return heapBytes + 2 * longestBytes + (isAscii(bytes) ? 0 : 2 * bytes.length);
}

/** Gives a body only once there is room to parse it. */
export async function readBody(request: IncomingMessage, response: ServerResponse): Promise<Buffer> {
  const bytes = await receive(request, response);
  holdOf(response).grow(heapForJson(bytes));
  return bytes;
}

export const readJsonBody = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> =>
  parseJson(await readBody(request, response));

function parseText(bytes: Buffer): unknown {
  // Node keeps a long string of Latin-1 outside the heap.
  const text = bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
  return noteRounding(JSON.parse(text), () => text);
}

function errorOfParsing(bytes: Buffer): unknown {
  try {
    parseText(bytes);
  } catch (error) {
    return error;
  }
}

export function parseJson(bytes: Buffer): unknown {
  if (!isUtf8(bytes)) {
    throw new Refusal(
      "BAD_VALUE",
      'The request is not UTF-8 text. Send JSON, with "Content-Encoding: gzip" if zipped.',
    );
  }
  const { rest, restore } = withoutNumberLists(bytes);
  try {
    return restore(parseText(rest));
  } catch (error) {
    // The message must count positions in the request itself.
    const { message } = (rest === bytes ? error : errorOfParsing(bytes)) as Error;
    throw new Refusal("BAD_VALUE", `The request is not JSON: ${message}`);
  }
}
