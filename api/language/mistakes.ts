import { distance } from "fastest-levenshtein";

/** Something wrong in the text being parsed, at an offset into that text. The message says how to fix it. */
export class Mistake extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Text that is too long or nests too deep. The message names the limit. */
export class OverLimit extends Mistake {}

/** The end of a message, "; did you mean `kwh`?", or "" when no candidate is close to the name. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  let closest: string | null = null;
  let bound = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) >= bound) continue;
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    // Replacing every character is no resemblance.
    if (edits >= bound || edits >= Math.max(name.length, candidate.length)) continue;
    closest = candidate;
    bound = edits;
  }
  return closest === null ? "" : `; did you mean \`${closest}\`?`;
}

/** "a, b or c" */
export const alternatives = (choices: readonly string[]): string =>
  choices.length > 1 ? `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}` : choices.join("");
