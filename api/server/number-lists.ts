// Parses JSON whose bulk is long lists of short decimals, as a large write is, a few times as fast as `JSON.parse`. The
// lists are read straight from the bytes, and `JSON.parse` gets the rest, with a stand-in for each.
import { randomUUID } from "node:crypto";

const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const LETTER_L = 0x6c;
const LETTER_N = 0x6e;
const LETTER_U = 0x75;

const SHORTEST_LIST_BYTES = 256;

/** With no more, the digits and their power of ten are exact doubles, so one division rounds as `JSON.parse` does. */
const MAX_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: MAX_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

/** Reads the items from `from` up to the bracket at `to`, with NaN for null. Gives their count, or -1 for anything else. */
function readItems(bytes: Uint8Array, from: number, to: number, items: Float64Array): number {
  for (let at = from, count = 0; ; at++) {
    let byte = bytes[at] as number;
    if (byte === LETTER_N) {
      if (bytes[at + 1] !== LETTER_U || bytes[at + 2] !== LETTER_L || bytes[at + 3] !== LETTER_L) return -1;
      items[count++] = NaN;
      at += 4;
    } else {
      const sign = byte === MINUS ? -1 : 1;
      if (sign < 0) byte = bytes[++at] as number;
      const start = at;
      let digits = 0;
      for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at] as number) digits = digits * 10 + (byte - ZERO);
      const wholes = at - start;
      if (wholes === 0 || (wholes > 1 && bytes[start] === ZERO)) return -1;
      let places = 0;
      if (byte === POINT) {
        for (byte = bytes[++at] as number; (byte - ZERO) >>> 0 < 10; byte = bytes[++at] as number) {
          digits = digits * 10 + (byte - ZERO);
          places++;
        }
        if (places === 0) return -1;
      }
      if (wholes + places > MAX_DIGITS) return -1;
      items[count++] = (sign * digits) / (POWERS_OF_TEN[places] as number);
    }
    if (at === to) return count;
    if (bytes[at] !== COMMA) return -1;
  }
}

/** V8 learns from each place in the code whether its lists need boxes, so the two kinds are made apart. */
function numbersOf(items: Float64Array, count: number): number[] {
  const list = new Array<number>(count);
  for (let i = 0; i < count; i++) list[i] = items[i] as number;
  return list;
}

/** Beside a null each number needs a box. Readings repeat, and sharing their boxes spares the collector most of its work. */
const BOX_BITS = 15;
const boxes = new Array<number | null>(1 << BOX_BITS).fill(null);

function numbersAndNullsOf(items: Float64Array, count: number): (number | null)[] {
  const words = new Int32Array(items.buffer);
  const list = new Array<number | null>(count).fill(null);
  for (let i = 0; i < count; i++) {
    const item = items[i] as number;
    if (Number.isNaN(item)) continue;
    const place = Math.imul((words[2 * i] as number) ^ (words[2 * i + 1] as number), 0x9e3779b1) >>> (32 - BOX_BITS);
    if (item === 0 || boxes[place] !== item) boxes[place] = item;
    list[i] = boxes[place] as number;
  }
  return list;
}

/** The position after the string that opens at `at`. */
function pastString(bytes: Uint8Array, at: number): number {
  let end = at + 1;
  while (end < bytes.length && bytes[end] !== QUOTE) end += bytes[end] === BACKSLASH ? 2 : 1;
  return end + 1;
}

/**
 * Gives the JSON without its long lists of numbers, and the function that puts them back into what is parsed of that.
 * The rest is sound JSON only if the whole was.
 */
export function withoutNumberLists(bytes: Buffer): { rest: Buffer; restore(parsed: unknown): unknown } {
  const lists: unknown[] = [];
  const pieces: Buffer[] = [];
  let token = "";
  let items = new Float64Array(0);
  let copied = 0;
  for (let at = 0, end = -1; at < bytes.length - SHORTEST_LIST_BYTES; ) {
    const byte = bytes[at];
    if (byte === QUOTE) at = pastString(bytes, at);
    else at++;
    if (byte !== OPEN_LIST || !((bytes[at] as number) < OPEN_LIST || bytes[at] === LETTER_N) || bytes[at] === QUOTE)
      continue;
    if (end < at) end = bytes.indexOf(CLOSE_LIST, at);
    if (end < 0) break;
    if (end - at < SHORTEST_LIST_BYTES) continue;
    if (2 * items.length < end - at + 1) items = new Float64Array(Math.ceil((end - at + 1) / 2));
    const count = readItems(bytes, at, end, items);
    if (count < 0) continue;
    token ||= randomUUID();
    pieces.push(bytes.subarray(copied, at), Buffer.from(`"${token}",${lists.length}`));
    lists.push((bytes.subarray(at, end).includes(LETTER_N) ? numbersAndNullsOf : numbersOf)(items, count));
    at = copied = end;
  }
  function restore(root: unknown): unknown {
    const top = { root };
    for (const holders: object[] = [top]; holders.length > 0; ) {
      const holder = holders.pop() as Record<string, unknown>;
      const visit = (item: unknown, key: string | number) => {
        if (Array.isArray(item) && item[0] === token) holder[key] = lists[item[1]];
        else if (typeof item === "object" && item !== null) holders.push(item);
      };
      if (Array.isArray(holder)) holder.forEach(visit);
      else for (const key in holder) visit(holder[key], key);
    }
    return top.root;
  }
  if (lists.length === 0) return { rest: bytes, restore: (parsed) => parsed };
  return { rest: Buffer.concat([...pieces, bytes.subarray(copied)]), restore };
}
