import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Refusal } from "../errors.ts";
import { MAX_BODY_BYTES } from "../limits.ts";

const tooLarge = () => new Refusal("LIMIT_EXCEEDED", `The request has over ${MAX_BODY_BYTES} bytes. Send it in parts.`);

/** What the body parser of a host such as Express has left of a body that it read and unzipped. */
function bytesReadByHost({ body = "", headers }: IncomingMessage & { body?: unknown }): Buffer {
  if (Buffer.isBuffer(body)) return body;
  // Express's JSON parser makes `{}` of an empty body.
  if (headers["content-length"] === "0") return Buffer.alloc(0);
  return Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
}

function readBytes(request: IncomingMessage): Promise<Buffer> {
  if (request.readableEnded) return Promise.resolve(bytesReadByHost(request));
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // The rest is read and dropped: closing on a client that is still sending would lose it the answer.
    const refuse = () => {
      request.off("data", collect).resume();
      chunks.length = 0;
      reject(tooLarge());
    };
    const collect = (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) refuse();
      else chunks.push(chunk);
    };
    request.on("data", collect).on("end", () => resolve(Buffer.concat(chunks.splice(0))));
    request.on("error", () => reject(new Refusal("BAD_VALUE", "The request broke off before its end.")));
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) refuse();
  });
}

/** The limit on size holds before and after. */
export async function readUnzippedBody(request: IncomingMessage): Promise<Buffer> {
  const isZipped = !request.readableEnded && request.headers["content-encoding"]?.toLowerCase() === "gzip";
  const bytes = await readBytes(request);
  if (bytes.length === 0 || !isZipped) return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: MAX_BODY_BYTES }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    throw new Refusal("BAD_VALUE", `The request is not gzip, though its Content-Encoding says so: ${error.message}`);
  });
}

export const readJsonBody = async (request: IncomingMessage): Promise<unknown> => parseJson(await readBytes(request));

export function parseJson(bytes: Buffer): unknown {
  if (!isUtf8(bytes)) throw new Refusal("BAD_VALUE", "The request is not UTF-8 text. Send uncompressed JSON in UTF-8.");
  try {
    return JSON.parse(bytes.toString());
  } catch (error) {
    throw new Refusal("BAD_VALUE", `The request is not JSON: ${(error as Error).message}`);
  }
}
