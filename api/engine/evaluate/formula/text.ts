// The text functions. Positions and counts are in code points.
import { readRegex } from "../../../language/formula/patterns.ts";
import { MAX_REGEX_WORK, MAX_TEXT_LENGTH } from "../../../limits.ts";
import { FAULT, numberIn, perDistinct, type Value } from "./cells.ts";
import type { HostStep } from "./host-step.ts";

const SURROGATE = /[\ud800-\udfff]/;

/** Without surrogates, a string is its own list of code points. */
const characters = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text);

function substring(text: string, start: number, count = Infinity): Value {
  if (start < 1 || count < 0) return FAULT;
  const from = Math.trunc(start) - 1;
  const part = characters(text).slice(from, from + Math.trunc(count));
  return typeof part === "string" ? part : part.join("");
}

const GROUP_REFERENCE = /(\$[\d&$])/;

function replace(text: string, pattern: string, replacement: string, all: boolean): Value {
  const regex = readRegex(pattern);
  if (typeof regex === "string") return FAULT;
  const matcher = regex.matcher(text);
  const pieces = replacement.split(GROUP_REFERENCE);
  const expand = (reference: string): string => {
    if (reference === "$$") return "$";
    const group = reference === "$&" ? 0 : Number(reference[1]);
    return group <= regex.groupCount() ? (matcher.group(group) ?? "") : reference;
  };

  let result = "";
  let copied = 0;
  let work = 0;
  do {
    // One search is linear, but each may read to the end of the text before it settles for an early match.
    work += (text.length - copied) * regex.programSize() + pieces.length;
    if (work > MAX_REGEX_WORK) return FAULT;
    if (!matcher.find()) break;
    result += text.slice(copied, matcher.start());
    copied = matcher.end();
    for (const [position, piece] of pieces.entries()) {
      result += position % 2 === 0 ? piece : expand(piece);
      if (result.length > MAX_TEXT_LENGTH) return FAULT;
    }
  } while (all);
  return result + text.slice(copied);
}

const parseNumber = perDistinct(numberIn);

export const TEXT_STEPS = {
  join: perDistinct((left: string, right: string) => left + right),
  textLess: perDistinct((left: string, right: string) => left < right),
  textLessOrEqual: perDistinct((left: string, right: string) => left <= right),
  textGreater: perDistinct((left: string, right: string) => left > right),
  textGreaterOrEqual: perDistinct((left: string, right: string) => left >= right),
  len: perDistinct((text: string) => characters(text).length),
  substr: perDistinct(substring),
  mid: perDistinct(substring),
  left: perDistinct((text: string, count: number) => substring(text, 1, count)),
  right: perDistinct((text: string, count: number) =>
    substring(text, Math.max(1, characters(text).length - Math.trunc(count) + 1), count),
  ),
  lower: perDistinct((text: string) => text.toLowerCase()),
  upper: perDistinct((text: string) => text.toUpperCase()),
  trim: perDistinct((text: string) => text.trim()),
  contains: perDistinct((text: string, part: string) => text.includes(part)),
  toNumber: (operands, rows, call) =>
    call.operandTypes[0] === "text" ? parseNumber(operands, rows, call) : (operands[0] ?? Number.NaN),
  toText: perDistinct(String),
  replaceAll: perDistinct((text: string, pattern: string, by: string) => replace(text, pattern, by, true)),
  replaceFirst: perDistinct((text: string, pattern: string, by: string) => replace(text, pattern, by, false)),
} satisfies Record<string, HostStep>;
