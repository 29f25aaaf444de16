// From a path, or standard input, to text that can be read more than once.
import { isAscii, isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import iconv from "iconv-lite";
import { Refusal } from "../../errors.ts";

const PIECE_BYTES = 256 * 1024;
/** Few enough that their rows are gone before the garbage collector would have to copy them. */
const TEXT_BYTES = 64 * 1024;
const GZIP_MAGIC = 0x1f8b;
const ZIP_MAGIC = 0x504b0304;

export interface Source {
  name: string;
  bytes: number;
  /** Set if its text is made from JSON Lines: a header, and then a row for each line of the file. */
  isConverted?: boolean;
  text(onProgress?: (bytesRead: number) => void): AsyncGenerator<string>;
  close(): Promise<void>;
}

/** A pipe can be read only once, so it is copied to a file that has no name. */
async function openRereadable(file: string): Promise<FileHandle> {
  const given = file === "-" ? null : await open(file);
  if (given && (await given.stat()).isFile()) return given;
  const path = join(tmpdir(), `headrace-input-${randomUUID()}`);
  const copy = await open(path, "wx+", 0o600);
  await unlink(path);
  await writeFile(copy, given?.createReadStream() ?? process.stdin);
  return copy;
}

/** A piece may end inside a character. */
function mayBeUtf8(piece: Buffer): boolean {
  const starts = [0, 1, 2, 3].map((cut) => piece.subarray(0, piece.length - cut));
  return starts.some((start) => isUtf8(start) && (piece.length === PIECE_BYTES || !isAscii(start)));
}

const isUtf16 = (start: Buffer) => start[0] === 0 || start[1] === 0 || /^(fffe|feff)/.test(start.toString("hex", 0, 2));

function decoderFor(piece: Buffer, named: string | undefined, isFirst: boolean): (bytes?: Buffer) => string {
  const encoding = named ?? (isFirst && isUtf16(piece) ? "utf-16" : mayBeUtf8(piece) ? "utf-8" : "windows-1252");
  if (/^utf-?8$/i.test(encoding)) {
    const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: !isFirst });
    return (bytes) => strict.decode(bytes, { stream: bytes !== undefined });
  }
  const decoder = iconv.getDecoder(encoding as Parameters<typeof iconv.getDecoder>[0]);
  return (bytes) => (bytes ? decoder.write(bytes) : (decoder.end() ?? ""));
}

/** ASCII is the same in UTF-8 and Windows-1252, so the first piece that holds anything else decides. */
async function* decode(pieces: AsyncIterable<Buffer>, encoding: string | undefined): AsyncGenerator<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let isFirst = true;
  for await (const piece of pieces) {
    if (encoding || !isAscii(piece) || (isFirst && isUtf16(piece))) decoder ??= decoderFor(piece, encoding, isFirst);
    isFirst = false;
    for (let from = 0; from < piece.length; from += TEXT_BYTES) {
      const part = piece.subarray(from, from + TEXT_BYTES);
      yield decoder ? decoder(part) : part.toString("latin1");
    }
  }
  const rest = decoder?.();
  if (rest) yield rest;
}

export async function openSource(file: string, encoding?: string): Promise<Source> {
  const name = file === "-" ? "standard input" : file;
  function refuse({ code, message }: NodeJS.ErrnoException): never {
    const isMixed = code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    const cause = isMixed ? "not all of it is UTF-8. Name its encoding, as in --encoding windows-1252." : message;
    throw new Refusal("BAD_VALUE", `Cannot read ${name}: ${cause}`);
  }
  const handle = await openRereadable(file).catch(refuse);
  const { buffer: magic } = await handle.read(Buffer.alloc(4), 0, 4, 0);
  if (magic.readUInt32BE() === ZIP_MAGIC) refuse(new Error("it is a workbook or a zip archive. Save it as CSV."));

  async function* stored(onProgress?: (bytesRead: number) => void): AsyncGenerator<Buffer> {
    for (let position = 0; ; ) {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(PIECE_BYTES), 0, PIECE_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      onProgress?.(position);
      yield buffer.subarray(0, bytesRead);
    }
  }

  return {
    name,
    bytes: (await handle.stat()).size,
    async *text(onProgress) {
      const pieces = stored(onProgress);
      const isGzip = magic.readUInt16BE() === GZIP_MAGIC;
      try {
        // A pipeline's error also reaches whoever reads its last stream.
        yield* decode(isGzip ? pipeline(pieces, createGunzip({ chunkSize: PIECE_BYTES }), () => {}) : pieces, encoding);
      } catch (error) {
        refuse(error as Error);
      }
    },
    close: () => handle.close(),
  };
}
