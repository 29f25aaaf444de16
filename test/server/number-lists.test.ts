import { expect, test } from "vitest";
import { wasRounded } from "../../api/engine/model/json.ts";
import { parseJson } from "../../api/server/body.ts";
import { withoutNumberLists } from "../../api/server/number-lists.ts";
import { listOf, seeded } from "../support/random.ts";

const random = seeded(1);
const pick = <T>(choices: T[]) => choices[random(choices.length)];
const digits = (count: number) => listOf(count, () => random(10)).join("");
const decimal = () =>
  pick(["", "-"]) + pick(["0", `${1 + random(9)}${digits(random(7))}`]) + pick(["", `.${digits(1 + random(8))}`]);
const list = (hasNulls = random(2) === 0) => `[${listOf(80, () => (hasNulls && !random(9) ? "null" : decimal()))}]`;

function outcomeOf(parse: () => unknown) {
  try {
    return parse();
  } catch (error) {
    return (error as Error).message.replace("The request is not JSON: ", "");
  }
}

test("long lists of numbers are parsed as JSON.parse would, also after any one change of their text", () => {
  for (let run = 0; run < 1500; run++) {
    const sound = pick([
      list(),
      `{"a":[${list()},{"__proto__":${list()}}],"a\\\\":"\\"${list()}é","b":${list()},"b":${list()}}`,
    ]);
    expect(withoutNumberLists(Buffer.from(sound)).rest.length).toBeLessThan(sound.length / 2);
    const at = random(3) ? random(sound.length) : sound.indexOf("]") - random(2);
    const insert = pick(["", " ", ",", "0", ".", "-", "e", "+", "[", "]", '"', "\\", "n", "12345678901", "null"]);
    for (const text of [sound, sound.slice(0, at) + insert + sound.slice(at + random(2))]) {
      const [ours, theirs] = [outcomeOf(() => parseJson(Buffer.from(text))), outcomeOf(() => JSON.parse(text))];
      // Only `toEqual` tells -0 from 0, and only the text shows `__proto__`.
      expect(ours, text).toEqual(theirs);
      expect(JSON.stringify(ours), text).toBe(JSON.stringify(theirs));
    }
  }
});

test("a rounded number is still noticed beside such a list", () => {
  const parsed = parseJson(Buffer.from(`[9007199254740993,${list()}]`)) as unknown[];
  expect(wasRounded(parsed[0], parsed)).toBe(true);
});
