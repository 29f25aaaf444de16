// A backup is gzip around frames. A frame is two lengths of 4 bytes, big-endian, then a part as JSON, then its rows.
import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { constants, createGunzip, createGzip } from "node:zlib";
import { UnusableDatabase } from "../connection/unusable.ts";

export const BACKUP_FORMAT = 1;

const MAGIC = Buffer.from("HEADRACE");
const LENGTHS_BYTES = 8;
const BUFFER_BYTES = 256 * 1024;

export interface Header {
  format: number;
  /** The migrations that the database had. They say which tables and columns follow. */
  migrations: number[];
  takenAt: number;
}

export type Part =
  | ({ kind: "header" } & Header)
  /** `rows` are in COPY's binary format, without its header and trailer. */
  | { kind: "rows"; table: string; columns: string[]; count: number; rows: Buffer }
  | { kind: "sequence"; name: string; value: number; isCalled: boolean }
  | { kind: "end" };

export class UnusableBackup extends UnusableDatabase {}

export function frameOf(part: Part): Buffer {
  const rows = part.kind === "rows" ? part.rows : Buffer.alloc(0);
  const json = Buffer.from(JSON.stringify({ ...part, rows: undefined }));
  const lengths = Buffer.alloc(LENGTHS_BYTES);
  lengths.writeUInt32BE(rows.length, lengths.writeUInt32BE(json.length));
  return Buffer.concat([...(part.kind === "header" ? [MAGIC] : []), lengths, json, rows]);
}

/** Most bytes are chunks, which no effort would shrink. A failure of either stream destroys the other. */
export const compressed = (frames: Readable): Readable =>
  pipeline(frames, createGzip({ strategy: constants.Z_RLE, chunkSize: BUFFER_BYTES }), () => {});

const unzipped = (file: string): Readable =>
  pipeline(
    createReadStream(file, { highWaterMark: BUFFER_BYTES }),
    createGunzip({ chunkSize: BUFFER_BYTES }),
    () => {},
  );

const damaged = (file: string, cause: string) =>
  new UnusableBackup(`${file} is cut off, damaged or not a Headrace backup (${cause}). Use another copy.`);

/** Gives the way to take a stream's next bytes, which are fewer than asked for only at its end. */
function takerOf(stream: Readable) {
  const source: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  return async (length: number): Promise<Buffer> => {
    const pieces = [rest];
    for (let held = rest.length; held < length; ) {
      const { done, value } = await source.next();
      if (done) break;
      pieces.push(value);
      held += value.length;
    }
    const bytes = pieces.length > 1 ? Buffer.concat(pieces) : rest;
    rest = bytes.subarray(length);
    return bytes.subarray(0, length);
  };
}

/** The parts of a file that `checkBackup` has passed. */
export async function* readParts(file: string): AsyncGenerator<Part> {
  const stream = unzipped(file);
  const takeUpTo = takerOf(stream);
  async function take(length: number): Promise<Buffer> {
    const bytes = await takeUpTo(length);
    if (bytes.length < length) throw damaged(file, "it ends too soon");
    return bytes;
  }
  try {
    if (!MAGIC.equals(await takeUpTo(MAGIC.length))) throw damaged(file, "it does not begin like one");
    for (;;) {
      const lengths = await take(LENGTHS_BYTES);
      const part: Part = JSON.parse((await take(lengths.readUInt32BE(0))).toString());
      const rows = await take(lengths.readUInt32BE(4));
      if (part.kind === "end") return;
      yield part.kind === "rows" ? { ...part, rows } : part;
    }
  } finally {
    stream.destroy();
  }
}

/** Reads the whole file against gzip's checksum and length, so that nothing in it is trusted before that. */
export async function checkBackup(file: string): Promise<Header> {
  await finished(unzipped(file).resume()).catch(({ code, message }: NodeJS.ErrnoException) => {
    throw code?.startsWith("Z_") ? damaged(file, message) : new UnusableBackup(`Cannot read ${file}: ${message}`);
  });
  for await (const part of readParts(file)) if (part.kind === "header") return part;
  throw damaged(file, "it has no header");
}
