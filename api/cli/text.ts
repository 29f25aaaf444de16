import { createReadStream } from "node:fs";
import { Refusal } from "../errors.ts";

/** A file's text in pieces, without a byte-order mark. Bytes that are not UTF-8 are refused, never replaced. */
export async function* readText(file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const bytes of createReadStream(file, { highWaterMark: 64 * 1024 })) {
      yield decoder.decode(bytes, { stream: true });
    }
    decoder.decode();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? "it is not UTF-8 text. Save it as UTF-8." : message;
    throw new Refusal("BAD_VALUE", `Cannot read ${file}: ${cause}`);
  }
}

export { counted } from "../counted.ts";
