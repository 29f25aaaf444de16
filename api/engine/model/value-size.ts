// A value is read, parsed and copied whole, so one alone must be small beside the heap.

import { cite, Refusal } from "../../errors.ts";
import { ROUGH_EXCESS, roughLength } from "../../json-weight.ts";
import { MAX_TEXT_PER_REQUEST, MAX_VALUE_HEAP_PERCENT } from "../../limits.ts";
import { MORE_HEAP, shareOfHeap } from "../../memory.ts";
import { isJson } from "./json.ts";

/** A longer one could never be read. */
const MAX_VALUE_BYTES = Math.min(shareOfHeap(MAX_VALUE_HEAP_PERCENT), MAX_TEXT_PER_REQUEST);

/** JSON can spell one character in six bytes, and a number in 25. */
const SURELY_FITS = MAX_VALUE_BYTES / 6;

/** By the bytes of its JSON, which is made only if the value is near the limit. */
export function isTooLarge(value: unknown): boolean {
  const limit = MAX_VALUE_BYTES * ROUGH_EXCESS;
  const length = roughLength(value, limit);
  if (length <= SURELY_FITS) return false;
  return length > limit || (isJson(value) && Buffer.byteLength(JSON.stringify(value)) > MAX_VALUE_BYTES);
}

export const tooLarge = (subject: string): Refusal =>
  new Refusal(
    "LIMIT_EXCEEDED",
    `${subject} is longer than the ${MAX_VALUE_BYTES} bytes of ${cite({ MAX_VALUE_HEAP_PERCENT })}; split it, or ${MORE_HEAP}`,
  );
