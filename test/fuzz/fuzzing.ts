// Seeded mutation of sound inputs. FUZZ_RUNS multiplies the number of inputs, and FUZZ_SEED gives other ones.
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { Refusal } from "../../api/errors.ts";
import { seeded } from "../support/random.ts";

const RUNS = Number(process.env.FUZZ_RUNS || 1);
const SEED = Number(process.env.FUZZ_SEED || 1);

export type Random = ReturnType<typeof seeded>;

export const pick = <T>(random: Random, choices: readonly T[]) => choices[random(choices.length)] as T;

export const AWKWARD_TEXTS = [
  ...["", " ", "\n", "\r", "\t", "\0", "\ud800", "\udfff", "😀", "é", "İ", "\ufeff", "\u2028", "٣"],
  ...["'", '"', "\\", "(", ")", "[", "]", "{", "}", ",", ";", ".", ":", "/", "-", "--", "+", "$$", "%", "*", "@"],
  ...["0", "-0", "-1", "1", "00", "24", "60", "0.5", "1e308", "1e999", "1e-999", "2147483648", "9007199254740993"],
  ...["99999999999999999999", "0x10", "NaN", "Infinity", "null", "true", "__proto__", "constructor", "toString"],
];

const wordsOf = (text: string) => text.match(/\w+|\s+|./gsu) ?? [];

/** Mostly a word is swapped for one of its kind, so that many inputs get past the syntax. */
export function mutatorOf(corpus: readonly string[]) {
  const kindOf = (word: string) => (/^\d/.test(word) ? 0 : /^[A-Z_]+$/.test(word) ? 1 : /^\w/.test(word) ? 2 : 3);
  const vocabulary = [...new Set(corpus.flatMap(wordsOf))];
  const kinds = [0, 1, 2, 3].map((kind) => [...vocabulary.filter((word) => kindOf(word) === kind), "1"]);
  kinds[0].push(...AWKWARD_TEXTS.filter((text) => /\d/.test(text)));
  return (random: Random, text = pick(random, corpus)) => {
    const words = wordsOf(text);
    for (let edits = 1 + random(2) * random(4); edits > 0; edits--) {
      const at = random(words.length + 1);
      const other = () => wordsOf(pick(random, corpus));
      pick(random, [
        () => words.splice(at, 1, pick(random, kinds[kindOf(words[at] ?? "")])),
        () => words.splice(at, 1, pick(random, kinds[kindOf(words[at] ?? "")])),
        () => words.splice(at, random(2), pick(random, AWKWARD_TEXTS)),
        () => words.splice(at, 1 + random(6)),
        () =>
          words.splice(
            at,
            random(4),
            ...other()
              .slice(random(40))
              .slice(0, 1 + random(8)),
          ),
        () =>
          words.splice(
            at,
            0,
            words
              .slice(at, at + 1 + random(4))
              .join("")
              .slice(0, 50)
              .repeat(pick(random, [1, 2, 300])),
          ),
        () => words.splice(at, 1, (words[at] ?? "").slice(1)),
      ])();
    }
    return words.join("");
  };
}

const AWKWARD_VALUES = [
  null,
  true,
  0,
  -1,
  0.5,
  1e308,
  2 ** 53,
  [],
  {},
  [[]],
  [null],
  { toString: 1 },
  ...AWKWARD_TEXTS,
];

/** A copy with one part replaced, dropped, renamed or wrapped. */
export function mutatedJson(random: Random, value: unknown): unknown {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0 || random(8) === 0) return random(4) ? pick(random, AWKWARD_VALUES) : [value, value];
  const at = random(entries.length);
  const [key, inner] = entries[at];
  if (random(8) > 0) entries[at] = [key, mutatedJson(random, inner)];
  else entries.splice(at, 1, ...(random(2) ? [] : [[pick(random, AWKWARD_TEXTS), inner] as [string, unknown]]));
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** `take` must return, or throw a `refusal`. Both must happen, or the inputs are too tame or too wild to show anything. */
export function fuzz<Input>(
  name: string,
  count: number,
  make: (random: Random) => Input,
  take: (input: Input) => unknown,
  refusal: new (...args) => Error = Refusal,
) {
  test(name, { timeout: 120_000 * Math.ceil(RUNS) }, async () => {
    const random = seeded(SEED);
    const inputs = Math.ceil(count * RUNS);
    const faults = new Map<string, string>();
    let refused = 0;
    for (let i = 0; i < inputs; i++) {
      const input = make(random);
      try {
        await take(input);
      } catch (error) {
        const place = String(error.stack).replace(String(error.message), "").split("\n", 3).join();
        if (error instanceof refusal && error.code !== "INTERNAL_SERVER_ERROR") refused++;
        else if (!faults.has(place)) faults.set(place, `input ${i}: ${inspect(input, { depth: 9 })}\n${error.stack}`);
      }
    }
    if (process.env.FUZZ_RUNS) console.info(`${name}: ${inputs} inputs, ${refused} refused, ${faults.size} faults`);
    expect([...faults.values()].join("\n\n"), `with FUZZ_SEED=${SEED}`).toBe("");
    expect(refused).toBeGreaterThan(0);
    expect(refused).toBeLessThan(inputs);
  });
}
