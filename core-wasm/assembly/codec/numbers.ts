// Reads a whole chunk inside the core. docs/storage-format.md has its header and checksum.
import { checksumOf } from "./checksum";
import { decodeColumns } from "./chunk";
import { CHUNK_SAMPLES } from "./columns";

export const FORMAT_VERSION: u8 = 1;
export const TAG_AT = 1;
export const COUNT_AT = 2;
export const EXTRA_START_AT = 4;
export const HEADER_BYTES: u32 = 6;
export const CHECKSUM_BYTES: u32 = 4;

/** Gives the count, or -1 unless the chunk is intact and holds plain numbers with this tag. */
export function decodeNumbers(chunk: usize, bytes: u32, tag: i32, times: usize, values: usize): i32 {
  if (bytes < HEADER_BYTES + CHECKSUM_BYTES) return -1;
  const length = usize(bytes) - CHECKSUM_BYTES;
  const count = i32(load<u16>(chunk, COUNT_AT));
  const isPlain = i32(load<u8>(chunk, TAG_AT)) === tag && load<u16>(chunk, EXTRA_START_AT) === 0;
  if (load<u8>(chunk) !== FORMAT_VERSION || !isPlain || count < 1 || count > CHUNK_SAMPLES) return -1;
  if (checksumOf(chunk, length) !== load<u32>(chunk + length)) return -1;
  return decodeColumns(chunk + HEADER_BYTES, length - HEADER_BYTES, count, times, values) ? count : -1;
}
