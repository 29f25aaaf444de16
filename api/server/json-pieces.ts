// JSON in pieces, so that a long answer is never one string in the heap.
import { roughLength } from "../json-weight.ts";

/** Characters in a piece, roughly. */
const PIECE_LENGTH = 64 * 1024;

export const isLong = (value: unknown): boolean => roughLength(value, PIECE_LENGTH) > PIECE_LENGTH;

const withoutEnds = (json: string) => json.slice(1, -1);

function* partsOfList(list: readonly unknown[]): Generator<string> {
  for (let from = 0, to = 0; from < list.length; from = to) {
    for (let length = 0; to < list.length; to++) {
      length += roughLength(list.at(to), PIECE_LENGTH);
      if (length > PIECE_LENGTH) break;
    }
    yield from === 0 ? "[" : ",";
    if (to > from) yield withoutEnds(JSON.stringify(list.slice(from, to)));
    else yield* partsOf(list.at(to++));
  }
  yield "]";
}

function* partsOfObject(object: Record<string, unknown>): Generator<string> {
  let separator = "";
  yield "{";
  for (const key in object) {
    if (object[key] === undefined) continue;
    yield `${separator}${JSON.stringify(key)}:`;
    yield* partsOf(object[key]);
    separator = ",";
  }
  yield "}";
}

/** A surrogate pair that is cut in two becomes two escapes, which JSON reads as the pair. */
function* partsOfText(text: string): Generator<string> {
  yield '"';
  for (let from = 0; from < text.length; from += PIECE_LENGTH) {
    yield withoutEnds(JSON.stringify(text.slice(from, from + PIECE_LENGTH)));
  }
  yield '"';
}

function partsOf(value: unknown): Iterable<string> {
  if (!isLong(value)) return [JSON.stringify(value)];
  if (typeof value === "string") return partsOfText(value);
  return Array.isArray(value) ? partsOfList(value) : partsOfObject(value as Record<string, unknown>);
}

export interface Piece {
  text: string;
  isLast: boolean;
}

/** The JSON of plain data, with a text before it and one after. */
export function* jsonPieces(value: unknown, before = "", after = ""): Generator<Piece> {
  let text = before;
  for (const part of partsOf(value)) {
    if (text.length >= PIECE_LENGTH / 2) {
      yield { text, isLast: false };
      text = "";
    }
    text += part;
  }
  yield { text: text + after, isLast: true };
}
