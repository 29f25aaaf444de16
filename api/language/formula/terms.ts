// Literals and names: the steps that have no inputs.
import type { IToken } from "chevrotain";
import { checkExact } from "../check/literals.ts";
import { didYouMean, Mistake } from "../mistakes.ts";
import type { Computation, FormulaType } from "./formula.ts";
import { functionNamed, usageOf } from "./functions.ts";

export interface FormulaVariable {
  name: string;
  type: FormulaType;
}

export type Term = Computation & { type: FormulaType };

export const numberTerm = (value: number): Term => ({ kind: "constant", value, type: "number" });

const KEYWORDS: [name: string, term: Term][] = [
  ["true", { kind: "constant", value: 1, type: "boolean" }],
  ["false", { kind: "constant", value: 0, type: "boolean" }],
  ["null", { kind: "constant", value: Number.NaN, type: "null" }],
  ["pi", numberTerm(Math.PI)],
  ["e", numberTerm(Math.E)],
  ["SAMPLE_TIME", { kind: "operation", op: "sampleTime", inputs: [], type: "number" }],
  ["SAMPLE_END", { kind: "operation", op: "sampleEnd", inputs: [], type: "number" }],
];

const ESCAPES: Record<string, string> = { '"': '"', "\\": "\\", n: "\n", t: "\t" };

export function numberLiteral({ image, startOffset }: IToken): Term {
  const value = Number(image);
  if (!Number.isFinite(value)) throw new Mistake(`\`${image}\` is too large; numbers go up to 1.79e308`, startOffset);
  checkExact({ text: image, offset: startOffset });
  return numberTerm(value);
}

/** Any other backslash stays, so that a pattern such as `\d` can be written as it is. */
export function textLiteral({ image }: IToken): Term {
  const value = image.slice(1, -1).replace(/\\(.)/gs, (written, character: string) => ESCAPES[character] ?? written);
  return { kind: "text", value, type: "text" };
}

/** A variable, or else a keyword in any case. */
export function namedTerm({ image: name, startOffset }: IToken, variables: readonly FormulaVariable[]): Term {
  const variable = variables.find((candidate) => candidate.name === name);
  if (variable) return { kind: "variable", index: variables.indexOf(variable), type: variable.type };

  // `E` beside a variable `e` is more likely a slip than Euler's number.
  const names = variables.map((candidate) => candidate.name);
  const resembles = (other: string) => other.toLowerCase() === name.toLowerCase();
  const keyword = KEYWORDS.find(([word]) => resembles(word));
  if (keyword && (keyword[0] === name || !names.some(resembles))) return keyword[1];

  const declared = functionNamed(name);
  if (declared) throw new Mistake(`\`${name}\` is a function; call it as \`${usageOf(declared)}\``, startOffset);
  const fix =
    didYouMean(name, names) ||
    didYouMean(
      name,
      KEYWORDS.map(([word]) => word),
    ) ||
    "; declare it in DEPENDS ON";
  throw new Mistake(`no variable \`${name}\`${fix}`, startOffset);
}
