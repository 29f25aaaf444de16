// What all the reads of one request have taken, since aliases and lists multiply the limit on a page.
import { cite, Refusal } from "../../errors.ts";
import { weighJsonText, weighText } from "../../json-weight.ts";
import type { ValueType } from "../../language/value-types.ts";
import { isJsonText } from "../../language/value-types.ts";
import { MAX_SAMPLES_PER_REQUEST, MAX_TEXT_PER_REQUEST } from "../../limits.ts";
import type { Hold } from "../../memory.ts";

export interface Taken {
  samples: number;
  /** Characters in their values. */
  text: number;
  /** The heap that they take. */
  bytes: number;
  hold: Hold;
}

/** A time and a number, in lists that have room to grow. */
const SAMPLE_BYTES = 24;

function refuse(excess: string): never {
  throw new Refusal("LIMIT_EXCEEDED", `the request reads more ${excess}; ask for fewer streams or a smaller \`first\``);
}

/** Refused reads give their room back at once. Otherwise requests that read side by side would all be refused. */
function takeBytes(taken: Taken, bytes: number): void {
  const { hold } = taken;
  hold.tryToGrow(bytes);
  if (!hold.refusal) {
    taken.bytes += bytes;
    return;
  }
  hold.tryToGrow(-taken.bytes);
  taken.bytes = 0;
  throw hold.refusal;
}

/** Also throws if the request is past a limit already. `bytes` is the heap that each value takes beyond a number's. */
export function take(taken: Taken | undefined, samples: number, bytes = 0): void {
  if (!taken) return;
  taken.samples += samples;
  if (taken.text > MAX_TEXT_PER_REQUEST) refuse(`text than ${cite({ MAX_TEXT_PER_REQUEST })}`);
  if (taken.samples > MAX_SAMPLES_PER_REQUEST) refuse(`samples than ${cite({ MAX_SAMPLES_PER_REQUEST })}`);
  takeBytes(taken, samples * (SAMPLE_BYTES + bytes));
}

/** Call it before the text of a JSON value is parsed. */
export function takeText(taken: Taken | undefined, text: string, type: ValueType): void {
  if (!taken) return;
  taken.text += text.length;
  take(taken, 0);
  takeBytes(taken, isJsonText(type) ? weighJsonText(text) : weighText(text));
}
