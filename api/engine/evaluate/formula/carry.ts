// What a formula remembers of earlier rows, so that a stream can be evaluated a slice at a time.

import type { TextPool } from "../../../../core-wasm/pool.ts";
import { NO_SAMPLES, type Samples } from "../../../../core-wasm/samples.ts";
import { pooled } from "./page-text.ts";

/** On the heap, and never changed. Text is its number in the rows' pool. */
export interface Remembered {
  /** Those of the last values, where a later row needs them. */
  times: Float64Array;
  values: Float64Array;
  isText: boolean;
}

/** An entry for each step or variable that has a past. Its keys hold for one formula only. */
export type Carry = Map<string, Remembered>;

export const recall = (carry: Carry, key: string): Samples => carry.get(key) ?? NO_SAMPLES;

export function remember(carry: Carry, key: string, { times, values }: Samples, isText: boolean): void {
  carry.set(key, { times: times.slice(), values: values.slice(), isText });
}

type WrittenEntry = [key: string, times: string, values: string | string[]];

const toBase64 = ({ buffer, byteOffset, byteLength }: Float64Array) =>
  Buffer.from(buffer, byteOffset, byteLength).toString("base64");

const fromBase64 = (text: string) => new Float64Array(new Uint8Array(Buffer.from(text, "base64")).buffer);

/** Equal carries give equal text, whatever their pools. */
export function carryToText(carry: Carry, pool: TextPool): string {
  const entries = [...carry].sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify(
    entries.map(
      ([key, { times, values, isText }]): WrittenEntry => [
        key,
        toBase64(times),
        isText ? Array.from(values, (value) => pool.textOf(value)) : toBase64(values),
      ],
    ),
  );
}

export function carryFromText(text: string, pool: TextPool): Carry {
  return new Map(
    (JSON.parse(text) as WrittenEntry[]).map(([key, times, written]) => {
      const isText = typeof written !== "string";
      const values = isText ? Float64Array.from(written, (value) => pooled(value, pool)) : fromBase64(written);
      return [key, { times: fromBase64(times), values, isText }];
    }),
  );
}

/** In samples. */
export function carrySize(carry: Carry): number {
  let size = 0;
  for (const { values } of carry.values()) size += values.length;
  return size;
}
