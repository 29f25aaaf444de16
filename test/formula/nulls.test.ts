import { expect, test } from "vitest";
import { isNullWithout } from "../../api/language/formula/nulls.ts";
import { evaluate } from "./evaluating.ts";
import { compile } from "./slicing.ts";

const isSkipped = (text, allowNulls) =>
  isNullWithout(compile(text, { a: "number", b: "number" }), new Set([0]), allowNulls);

test.each([
  ["a + b", true],
  ["len(toText(a))", true],
  ["if(a > 0, b, b)", true],
  ["if(b > 0, a, null)", true],
  ["if(!isNull(a) && true, b, a)", true],
  ["b", false],
  ["coalesce(a, b)", false],
  ["isNull(a)", false],
  ["if(b > 0, a, b)", false],
  ["if(isNull(a), b, a)", false],
  ["prev(a)", false],
])("with ALLOW_NULLS, %s is null wherever `a` is: %s", async (text, expected) => {
  expect(isSkipped(text, true)).toBe(expected);
  const [, ...withoutA] = await evaluate(text, { a: [1, null, null, null], b: [1, -1, 1, null] });
  expect(withoutA.every((value) => value === null)).toBe(expected);
});

test("without ALLOW_NULLS, a row is skipped unless a history needs it", () => {
  const texts = ["b", "coalesce(a, b)", "runningSum(a)", "a + runningSum(b)", "prev(coalesce(a, 0))"];
  expect(texts.map((text) => isSkipped(text, false))).toEqual([true, true, true, false, false]);
});
