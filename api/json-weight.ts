// How much of the heap JSON takes once it is parsed, found without parsing it: three bytes can make an object of sixty.

export interface JsonWeight {
  /** Lists and objects. */
  objects: number;
  commas: number;
  heapBytes: number;
  /** Of its longest string alone. */
  longestBytes: number;
}

/** What V8 takes for each, in bytes. test/limits/json-weight.test.ts checks the estimates against the heap. */
const BYTES = {
  slot: 8,
  boxedNumber: 16,
  string: 24,
  list: 48,
  emptyList: 32,
  object: 24,
  emptyObject: 56,
  /** Objects that have the same keys in the same order share a shape. Each new one has a cost. */
  shape: 200,
  /** An object with very many keys is a hash table, which has no shape. */
  tableEntry: 80,
  /** Keys that are numbers go into a list or a table of their own. */
  numberKey: 320,
};
const KEYS_IN_A_SHAPE = 127;

/** No JSON takes more heap for each of its bytes. */
export const MOST_HEAP_PER_BYTE = 64;

const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const LETTER_E = 0x65;
const LETTER_U = 0x75;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
/** From this first byte on, a character of UTF-8 is beyond Latin-1, and its whole string takes two bytes a character. */
const FIRST_WIDE = 0xc4;

/** Hashes of the shapes last seen. */
const knownShapes = new Int32Array(1 << 14);

/** The shape so far, and the count of keys, of each open object. Deeper ones share the entries. */
const DEPTHS = 256;
const shapes = new Int32Array(DEPTHS);
const keyCounts = new Int32Array(DEPTHS);

function weighKey(bytes: Uint8Array, from: number, to: number, depth: number, stringBytes: number): number {
  const count = (keyCounts[depth] as number)++;
  if (count >= KEYS_IN_A_SHAPE) return BYTES.tableEntry * (count === KEYS_IN_A_SHAPE ? count : 1) + stringBytes;
  const first = bytes[from] as number;
  if ((first >= ZERO && first <= NINE) || first === BACKSLASH) return BYTES.numberKey + stringBytes;
  let shape = (shapes[depth] as number) + 1;
  for (let at = from; at < to; at++) shape = Math.imul(shape ^ (bytes[at] as number), 0x01000193);
  shapes[depth] = shape;
  const place = (shape ^ (shape >>> 16)) & (knownShapes.length - 1);
  if (knownShapes[place] === shape) return 0;
  knownShapes[place] = shape;
  return BYTES.shape + stringBytes;
}

/** The bytes need not be sound JSON. */
export function weighJson(bytes: Uint8Array): JsonWeight {
  const { length } = bytes;
  let [objects, commas, heapBytes, depth] = [0, 0, 0, 0];
  // A list of nothing but numbers has them boxed only while it is being parsed.
  let [boxed, mostBoxed, hasOnlyNumbers] = [0, 0, false];
  let [itemFrom, stringFrom, stringTo, stringBytes, longestBytes] = [0, 0, 0, 0, 0];
  for (let at = 0; at < length; at++) {
    const byte = bytes[at] as number;
    if (byte > COMMA && byte <= NINE) continue;
    if (byte === COMMA || byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      // A number of one or two characters is whole and needs no box, unless it is -0.
      const isLong = at - itemFrom > 2 || (bytes[itemFrom] === MINUS && bytes[at - 1] === ZERO);
      if (isLong && (bytes[at - 1] as number) <= NINE && bytes[at - 1] !== QUOTE) boxed++;
      itemFrom = at + 1;
      if (byte === COMMA) {
        commas++;
        continue;
      }
      if (hasOnlyNumbers) mostBoxed = Math.max(mostBoxed, boxed);
      else heapBytes += boxed * BYTES.boxedNumber;
      if (byte === CLOSE_OBJECT) {
        heapBytes += keyCounts[depth] === 0 ? BYTES.emptyObject : BYTES.object + BYTES.slot;
        depth = (depth + DEPTHS - 1) % DEPTHS;
      } else heapBytes += bytes[at - 1] === OPEN_LIST ? BYTES.emptyList : BYTES.list + BYTES.slot;
      boxed = 0;
      hasOnlyNumbers = false;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      objects++;
      heapBytes += boxed * BYTES.boxedNumber;
      boxed = 0;
      itemFrom = at + 1;
      hasOnlyNumbers = byte === OPEN_LIST;
      if (byte === OPEN_LIST) continue;
      depth = (depth + 1) % DEPTHS;
      shapes[depth] = keyCounts[depth] = 0;
    } else if (byte === QUOTE) {
      let width = 1;
      for (stringFrom = ++at; at < length && bytes[at] !== QUOTE; at++) {
        if ((bytes[at] as number) >= FIRST_WIDE || (bytes[at] === BACKSLASH && bytes[++at] === LETTER_U)) width = 2;
      }
      stringTo = at;
      stringBytes = BYTES.string + width * (stringTo - stringFrom);
      heapBytes += stringBytes;
      if (stringBytes > longestBytes) longestBytes = stringBytes;
      hasOnlyNumbers = false;
    } else if (byte === COLON) {
      heapBytes += weighKey(bytes, stringFrom, stringTo, depth, stringBytes) - stringBytes;
      stringFrom = stringTo;
      stringBytes = 0;
      itemFrom = at + 1;
    } else if (byte > LETTER_E) hasOnlyNumbers = false;
  }
  heapBytes += commas * BYTES.slot + (boxed + mostBoxed) * BYTES.boxedNumber;
  return { objects, commas, heapBytes, longestBytes };
}

/** What a text takes, at most. */
export const weighText = (text: string): number => BYTES.string + 2 * text.length;

/** What the value of a JSON text takes. */
export const weighJsonText = (text: string): number => weighJson(Buffer.from(text)).heapBytes;

/** About the characters of a number, and of the marks around an item. */
const NUMBER_LENGTH = 12;
const MARKS_LENGTH = 3;

/** How many times too long `roughLength` can be: a digit and its comma are two characters. */
export const ROUGH_EXCESS = NUMBER_LENGTH / 2;

/** Roughly the length of a value's JSON, without making it. Counting stops once that is past `limit`. */
export function roughLength(value: unknown, limit: number, depthLeft = DEPTHS): number {
  if (typeof value === "string") return value.length + MARKS_LENGTH;
  if (typeof value !== "object" || value === null || depthLeft === 0) return NUMBER_LENGTH;
  let length = MARKS_LENGTH;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && length <= limit; i++) {
      // With `value[i]`, V8 would box each number of a list of numbers, so as to treat all lists alike.
      length += roughLength(value.at(i), limit - length, depthLeft - 1);
    }
    return length;
  }
  for (const key in value) {
    length += key.length + roughLength((value as Record<string, unknown>)[key], limit - length, depthLeft - 1);
    if (length > limit) break;
  }
  return length;
}

/** Numbers take at most 8 bytes for each of theirs. A string takes 2, and as much again for each of 3 copies of it. */
const MOST_HEAP_PER_PLAIN_BYTE = 8;

/**
 * A bound on the heap for JSON that is mostly columns of numbers, which is found far faster than its weight: only its
 * brackets and quotes are looked for. Infinity for any other JSON.
 */
export function mostHeapOfColumns(bytes: Buffer): number {
  let marks = 0;
  for (const mark of [QUOTE, OPEN_LIST, OPEN_OBJECT]) {
    for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1)) {
      if (++marks > bytes.length / 256) return Infinity;
    }
  }
  return bytes.length * MOST_HEAP_PER_PLAIN_BYTE + marks * BYTES.numberKey;
}
