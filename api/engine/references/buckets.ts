// A load is a hash table with a row for each bucket. That is far fewer rows to index than keys, and a key can be any text.
import { crc32 } from "node:zlib";

export type JsonValue = boolean | number | string | null | JsonValue[] | { [key: string]: JsonValue };

/** Short enough that Postgres keeps most buckets in their rows, uncompressed. */
const BUCKET_BYTES = 1000;

export const bucketOf = (key: string, buckets: number): number => crc32(key) % buckets;

export const bucketsFor = (count: number, bytes: number): number =>
  Math.max(1, Math.min(count, Math.ceil(bytes / BUCKET_BYTES)));

export const readBucket = (text: string): Map<string, JsonValue> => new Map(JSON.parse(text));
