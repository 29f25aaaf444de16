// The small languages that arguments are written in. Each reader gives what the text means, or a message on its flaw.
import { LRUCache } from "lru-cache";
import { RE2JS, RE2JSException } from "re2js";
import { MAX_PATTERN_LENGTH, MAX_REGEX_SIZE } from "../../limits.ts";

const REMEMBERED_PATTERNS = 100;

function remembering<T extends object>(read: (text: string) => T | string): (text: string) => T | string {
  const known = new LRUCache<string, T | string>({ max: REMEMBERED_PATTERNS, memoMethod: read });
  return (text) =>
    text.length > MAX_PATTERN_LENGTH ? `this is over ${MAX_PATTERN_LENGTH} characters; shorten it` : known.memo(text);
}

/** RE2 never backtracks, so a search takes at most the text's length times the expression's size. */
export const readRegex = remembering((text) => {
  try {
    const regex = RE2JS.compile(text);
    return regex.programSize() <= MAX_REGEX_SIZE ? regex : "this regular expression is too large; repeat less in it";
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return `${error.message}; write RE2 syntax, which has no look-around and no back-references`;
  }
});

const PATH_STEP = /\.([^\s."*[\]]+)|\."((?:[^"\\]|\\["\\])*)"|\[(\d+)\]/gy;

/** A key for each object on the way, and an index for each array. */
export const readJsonPath = remembering((text) => {
  const steps = [...text.slice(1).matchAll(PATH_STEP)];
  if (`$${steps.map(([written]) => written).join("")}` !== text) {
    return `\`${text}\` is not a JSON path; write one like \`$.pumps[0].name\``;
  }
  return steps.map(([, key, quoted, index]) => key ?? quoted?.replace(/\\(.)/g, "$1") ?? Number(index));
});

/** Luxon's tokens: quoted text, and runs of one character. */
export const readTimePattern = remembering((text) => text.match(/'[^']*'?|(.)\1*/gs) ?? []);
