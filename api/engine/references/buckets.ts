// A load is a hash table with a row for each bucket. That is far fewer rows to index than keys, and a key can be any text.
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { Refusal } from "../../errors.ts";
import { isJson, JSON_RULE, type JsonValue } from "../json.ts";
import { shown } from "../names.ts";

export type { JsonValue };

export interface PackedMap {
  count: number;
  buckets: number;
  /** The buckets that some key fell into, each as a JSON list of pairs. */
  filled: { bucket: number; entries: Uint8Array }[];
}

/** Short enough that Postgres keeps most buckets in their rows, uncompressed. */
const BUCKET_BYTES = 1000;

/** Other requests get a turn after this many keys. */
const KEYS_PER_PAUSE = 50_000;

export const bucketOf = (key: string, buckets: number): number => crc32(key) % buckets;

export const readBucket = (text: string): Map<string, JsonValue> => new Map(JSON.parse(text));

function pairOf(key: string, value: unknown): string {
  if (isJson(value)) return JSON.stringify([key, value]);
  throw new Refusal("BAD_VALUE", `the value of the key ${shown(key)} does not fit; give JSON with ${JSON_RULE}`);
}

export async function packMap(entries: unknown): Promise<PackedMap> {
  if (typeof entries !== "object" || entries === null || Array.isArray(entries)) {
    throw new Refusal("BAD_VALUE", `${shown(entries)} is not a map; give a JSON object of keys and values`);
  }
  const keys = Object.keys(entries);
  const pairs: string[] = [];
  let bytes = 0;
  for (const key of keys) {
    const pair = pairOf(key, (entries as Record<string, unknown>)[key]);
    bytes += pair.length;
    if (pairs.push(pair) % KEYS_PER_PAUSE === 0) await setImmediate();
  }
  const buckets = Math.max(1, Math.min(keys.length, Math.ceil(bytes / BUCKET_BYTES)));
  const contents = Array.from({ length: buckets }, (): string[] => []);
  for (let i = 0; i < keys.length; i++) {
    contents[bucketOf(keys[i] as string, buckets)]?.push(pairs[i] as string);
    if ((i + 1) % KEYS_PER_PAUSE === 0) await setImmediate();
  }
  const filled = contents.flatMap((held, bucket) =>
    held.length > 0 ? [{ bucket, entries: Buffer.from(`[${held.join(",")}]`) }] : [],
  );
  return { count: keys.length, buckets, filled };
}
