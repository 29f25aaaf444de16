// Three bytes of JSON can make an object of sixty, so a body that is within its size could still fill the heap.
import { cite, Refusal } from "../errors.ts";
import { MAX_BODY_ITEMS, MAX_BODY_OBJECTS } from "../limits.ts";

const QUOTE = 0x22;
const COMMA = 0x2c;
const BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const BRACE = 0x7b;

export function refuseCrowdedJson(bytes: Uint8Array): void {
  const { length } = bytes;
  if (length <= 2 * MAX_BODY_OBJECTS) return;
  let objects = 0;
  let commas = 0;
  for (let at = 0; at < length; at++) {
    const byte = bytes[at];
    if (byte === COMMA) commas++;
    else if (byte === BRACKET || byte === BRACE) objects++;
    else if (byte === QUOTE) for (at++; at < length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
  }
  if (objects <= MAX_BODY_OBJECTS && commas < MAX_BODY_ITEMS) return;
  const excess =
    objects > MAX_BODY_OBJECTS
      ? `lists and objects than ${cite({ MAX_BODY_OBJECTS })}`
      : `items than ${cite({ MAX_BODY_ITEMS })}`;
  throw new Refusal("LIMIT_EXCEEDED", `The request's JSON has more ${excess}. Send it in parts.`);
}
