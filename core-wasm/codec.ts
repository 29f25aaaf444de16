import assert from "node:assert";
import { crc32 } from "node:zlib";
import { kernels, newBytes, newColumn, pointerTo, scratch } from "./host.ts";

const core = kernels<{
  encodeColumns(times: number, values: number, count: number, output: number): number;
  decodeColumns(bytes: number, length: number, count: number, times: number, values: number): number;
}>();

/** The most samples in a chunk. Part of the format: see docs/storage-format.md. */
export const CHUNK_SAMPLES = 1024;

const FORMAT_VERSION = 1;
const TAG_AT = 1;
const COUNT_AT = 2;
const EXTRA_START_AT = 4;
const HEADER_BYTES = 6;
const CHECKSUM_BYTES = 4;

/** The CRC-32 of any bytes followed by their own CRC-32. */
const INTACT_CHECKSUM = 0x2144df1c;

/** Stored bytes that are not a chunk this version can read. */
export class DamagedChunk extends Error {
  override name = "DamagedChunk";
}

/**
 * Times must be strictly ascending whole milliseconds in the years 1 to 9999; values come back bit for bit.
 * `tag` (a byte) and `extra` are the caller's own. The result lies outside the core's memory.
 */
export function encodeChunk(times: Float64Array, values: Float64Array, tag: number, extra?: Uint8Array): Buffer {
  const count = times.length;
  assert(count >= 1 && count <= CHUNK_SAMPLES && values.length === count, "a chunk holds 1 to 1024 samples");
  assert(tag === (tag & 0xff), "a chunk's tag is one byte");
  return scratch(() => {
    const staging = newBytes(HEADER_BYTES + 64 * count + 256 + (extra?.length ?? 0));
    const columnsAt = staging.byteOffset + HEADER_BYTES;
    const columnsEnd = HEADER_BYTES + core.encodeColumns(pointerTo(times), pointerTo(values), count, columnsAt);
    staging[0] = FORMAT_VERSION;
    staging[TAG_AT] = tag;
    writeUint16(staging, COUNT_AT, count);
    writeUint16(staging, EXTRA_START_AT, extra ? columnsEnd : 0);
    if (extra) staging.set(extra, columnsEnd);
    const content = staging.subarray(0, columnsEnd + (extra?.length ?? 0));
    const chunk = Buffer.allocUnsafe(content.length + CHECKSUM_BYTES);
    chunk.set(content);
    chunk.writeUInt32LE(crc32(content), content.length);
    return chunk;
  });
}

/** Reads the header without verifying the checksum. `extra` is a view of `chunk`. */
export function describeChunk(chunk: Uint8Array): { tag: number; count: number; extra: Uint8Array | null } {
  const count = countOf(chunk);
  const hasExtra = readUint16(chunk, EXTRA_START_AT) !== 0;
  const extra = hasExtra ? chunk.subarray(columnsEndOf(chunk), -CHECKSUM_BYTES) : null;
  return { tag: chunk[TAG_AT] ?? 0, count, extra };
}

export function verifyChunk(chunk: Uint8Array): void {
  countOf(chunk);
  if (crc32(chunk) !== INTACT_CHECKSUM) throw damaged(chunk, "its checksum does not match");
}

/** Decodes the chunks, in order, into two columns of the caller's scratch. Checksums need verifying only once. */
export function decodeChunks(
  chunks: readonly Uint8Array[],
  areVerified = false,
): { times: Float64Array; values: Float64Array } {
  let total = 0;
  let longest = 0;
  for (const chunk of chunks) {
    total += countOf(chunk);
    longest = Math.max(longest, chunk.length);
  }
  const times = newColumn(total);
  const values = newColumn(total);
  scratch(() => {
    const staging = newBytes(longest);
    const columnsAt = staging.byteOffset + HEADER_BYTES;
    let timesAt = times.byteOffset;
    let valuesAt = values.byteOffset;
    for (const chunk of chunks) {
      staging.set(chunk);
      if (!areVerified) verifyChunk(chunk);
      const count = readUint16(chunk, COUNT_AT);
      if (!core.decodeColumns(columnsAt, columnsEndOf(chunk) - HEADER_BYTES, count, timesAt, valuesAt)) {
        throw damaged(chunk, "its columns are malformed");
      }
      timesAt += count * Float64Array.BYTES_PER_ELEMENT;
      valuesAt += count * Float64Array.BYTES_PER_ELEMENT;
    }
  });
  return { times, values };
}

function countOf(chunk: Uint8Array): number {
  if (chunk.length < HEADER_BYTES + CHECKSUM_BYTES) throw damaged(chunk, "it is cut short");
  if (chunk[0] !== FORMAT_VERSION) {
    throw new DamagedChunk(
      `A stored chunk has format version ${chunk[0]}, but this Headrace reads only version ${FORMAT_VERSION}. ` +
        "It is damaged, or a newer Headrace wrote it.",
    );
  }
  const count = readUint16(chunk, COUNT_AT);
  if (count < 1 || count > CHUNK_SAMPLES) throw damaged(chunk, `it claims to hold ${count} samples`);
  return count;
}

function columnsEndOf(chunk: Uint8Array): number {
  const contentEnd = chunk.length - CHECKSUM_BYTES;
  const end = readUint16(chunk, EXTRA_START_AT) || contentEnd;
  if (end < HEADER_BYTES || end > contentEnd) throw damaged(chunk, "its extra bytes start outside it");
  return end;
}

function damaged(chunk: Uint8Array, reason: string): DamagedChunk {
  return new DamagedChunk(`A stored chunk of ${chunk.length} bytes is damaged: ${reason}.`);
}

// A DataView for each chunk would cost more than decoding a small one.
function readUint16(bytes: Uint8Array, offset: number): number {
  return (bytes[offset] ?? 0) | ((bytes[offset + 1] ?? 0) << 8);
}

function writeUint16(bytes: Uint8Array, offset: number, value: number): void {
  bytes[offset] = value;
  bytes[offset + 1] = value >> 8;
}
