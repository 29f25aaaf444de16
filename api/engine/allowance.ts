// What all the reads of one request have taken, since aliases and lists multiply the limit on a page.
import { cite, Refusal } from "../errors.ts";
import { MAX_SAMPLES_PER_REQUEST, MAX_TEXT_PER_REQUEST } from "../limits.ts";

export interface Taken {
  samples: number;
  /** Characters in their values. */
  text: number;
}

export function take(taken: Taken | undefined, samples: number, text = 0): void {
  if (!taken) return;
  taken.samples += samples;
  taken.text += text;
  if (taken.samples <= MAX_SAMPLES_PER_REQUEST && taken.text <= MAX_TEXT_PER_REQUEST) return;
  const excess =
    taken.text > MAX_TEXT_PER_REQUEST
      ? `text than ${cite({ MAX_TEXT_PER_REQUEST })}`
      : `samples than ${cite({ MAX_SAMPLES_PER_REQUEST })}`;
  throw new Refusal("LIMIT_EXCEEDED", `the request reads more ${excess}; ask for fewer streams or a smaller \`first\``);
}
