// A load is a hash table with a row for each bucket. That is far fewer rows to index than keys, and a key can be any text.
import { crc32 } from "node:zlib";
import { Refusal } from "../../errors.ts";
import { isJson, JSON_RULE, type JsonValue, wasRounded } from "../model/json.ts";
import { shown } from "../model/names.ts";
import { breathe } from "../model/pacing.ts";
import { isTooLarge, tooLarge } from "../model/value-size.ts";

export type { JsonValue };

export interface PackedMap {
  count: number;
  buckets: number;
  /** The buckets that some key fell into, each as a JSON list of pairs. */
  filled: { bucket: number; entries: Uint8Array }[];
}

/** Short enough that Postgres keeps most buckets in their rows, uncompressed. */
const BUCKET_BYTES = 1000;

/** Other requests may get a turn after this many keys. */
const KEYS_PER_PAUSE = 10_000;

export const bucketOf = (key: string, buckets: number): number => crc32(key) % buckets;

export const readBucket = (text: string): Map<string, JsonValue> => new Map(JSON.parse(text));

function pairOf(key: string, entries: Record<string, unknown>): string {
  const value = entries[key];
  const pair = [key, value];
  if (isTooLarge(pair)) throw tooLarge(`the entry of the key ${shown(key)}`);
  if (isJson(value) && !wasRounded(value, entries)) return JSON.stringify(pair);
  throw new Refusal("BAD_VALUE", `the value of the key ${shown(key)} does not fit; give JSON with ${JSON_RULE}`);
}

/** All pairs end to end, outside the heap, each after a comma. Pair `i` begins at `starts[i]`. */
async function pairsOf(entries: Record<string, unknown>, keys: readonly string[]) {
  const parts: Buffer[] = [];
  const starts = new Float64Array(keys.length + 1);
  let text = "";
  for (const [i, key] of keys.entries()) {
    const pair = pairOf(key, entries);
    starts[i + 1] = (starts[i] as number) + 1 + Buffer.byteLength(pair);
    text += `,${pair}`;
    if (text.length < KEYS_PER_PAUSE * 100 && (i + 1) % KEYS_PER_PAUSE > 0) continue;
    parts.push(Buffer.from(text));
    text = "";
    await breathe();
  }
  return { pairs: Buffer.concat([...parts, Buffer.from(text)]), starts };
}

export async function packMap(entries: unknown): Promise<PackedMap> {
  if (typeof entries !== "object" || entries === null || Array.isArray(entries)) {
    throw new Refusal("BAD_VALUE", `${shown(entries)} is not a map; give a JSON object of keys and values`);
  }
  const keys = Object.keys(entries);
  const { pairs, starts } = await pairsOf(entries as Record<string, unknown>, keys);
  const buckets = Math.max(1, Math.min(keys.length, Math.ceil(pairs.length / BUCKET_BYTES)));
  const homes = new Uint32Array(keys.length);
  const sizes = new Float64Array(buckets);
  for (const [i, key] of keys.entries()) {
    const bucket = bucketOf(key, buckets);
    homes[i] = bucket;
    sizes[bucket] = (sizes[bucket] as number) + (starts[i + 1] as number) - (starts[i] as number);
    if (i % KEYS_PER_PAUSE === 0) await breathe();
  }
  // Each is filled from its end. Its first comma then becomes the opening bracket.
  const lists = Array.from(sizes, (size) => (size > 0 ? Buffer.allocUnsafe(size + 1).fill("]", size) : null));
  for (let i = keys.length - 1; i >= 0; i--) {
    const [bucket, from, to] = [homes[i] as number, starts[i] as number, starts[i + 1] as number];
    sizes[bucket] = (sizes[bucket] as number) - (to - from);
    pairs.copy(lists[bucket] as Buffer, sizes[bucket], from, to);
    if (i % KEYS_PER_PAUSE === 0) await breathe();
  }
  const filled = lists.flatMap((list, bucket) => (list ? [{ bucket, entries: list.fill("[", 0, 1) }] : []));
  return { count: keys.length, buckets, filled };
}
