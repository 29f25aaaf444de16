// The text that one page of rows holds in the heap, whether it was read or computed.
import type { TextPool } from "../../../../core-wasm/pool.ts";
import { cite, Refusal } from "../../../errors.ts";
import { MOST_HEAP_PER_BYTE, weighJsonText, weighText } from "../../../json-weight.ts";
import { MAX_PAGE_HEAP_PERCENT } from "../../../limits.ts";
import { MORE_HEAP, shareOfHeap } from "../../../memory.ts";

const ROOM_BYTES = shareOfHeap(MAX_PAGE_HEAP_PERCENT);

/** What a pool takes for an entry, beside its text. */
const ENTRY_BYTES = 56;

export class TooMuchText extends Refusal {
  /** Where a page of fewer rows would end, if there can be one. */
  shorterEnd?: number;

  constructor(message: string) {
    super("LIMIT_EXCEEDED", message);
  }
}

const noRoom = () =>
  new TooMuchText(
    `one page of rows holds more text than ${cite({ MAX_PAGE_HEAP_PERCENT })}; take fewer at a time, or ${MORE_HEAP}`,
  );

/** Less than 0 gives some back. */
export function takeRoom(pool: TextPool, bytes: number): void {
  pool.heapBytes += bytes;
  if (pool.heapBytes > ROOM_BYTES) throw noRoom();
}

/** The text's number in a page's pool. */
export function pooled(text: string, pool: TextPool): number {
  const known = pool.all().length;
  const cell = pool.numberOf(text);
  if (cell === known) takeRoom(pool, ENTRY_BYTES + weighText(text));
  return cell;
}

export function checkRoomToParse(json: string): void {
  if (json.length * MOST_HEAP_PER_BYTE > ROOM_BYTES && weighJsonText(json) > ROOM_BYTES) throw noRoom();
}
