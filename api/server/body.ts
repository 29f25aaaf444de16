import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { Refusal } from "../errors.ts";
import { MAX_BODY_BYTES } from "../limits.ts";

function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // The rest is read and dropped: closing on a client that is still sending would lose it the answer.
    const refuse = () => {
      request.off("data", collect).resume();
      chunks.length = 0;
      reject(new Refusal("LIMIT_EXCEEDED", `The request has over ${MAX_BODY_BYTES} bytes. Send it in parts.`));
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

export async function readJsonBody(request: IncomingMessage): Promise<unknown> {
  const bytes = await readBytes(request);
  if (!isUtf8(bytes)) throw new Refusal("BAD_VALUE", "The request is not UTF-8 text. Send uncompressed JSON in UTF-8.");
  try {
    return JSON.parse(bytes.toString());
  } catch (error) {
    throw new Refusal("BAD_VALUE", `The request is not JSON: ${(error as Error).message}`);
  }
}
