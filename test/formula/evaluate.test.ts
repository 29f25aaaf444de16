import { expect, test } from "vitest";
import { FUNCTIONS } from "../../api/language/formula/functions.ts";
import { exampleCall } from "../../load-tests/bench/example-calls.ts";
import { evaluate, withEvaluation } from "./evaluating.ts";
import { FAULT } from "./slicing.ts";

test.each([
  ["-v ^ 2 + 2 ^ 3 ^ 2 % 5", -7],
  ["2 ^ -1 * v", 1.5],
  ["10 - v - 2--1", 6],
  ["-7 % v", -1],
  ["v >= 3 && !(v = 4) || false", true],
  ["true || false && v <> 3", true],
  ["ROUND(-v + 0.5) + max(v, 1, 7)", 4],
  ["avg(v, 4, 8) + sum(v) + min(v, 2)", 10],
  ["clamp(v, 0, 2) + log10(1000)", 5],
  ["degrees(pi) + ln(e)", 181],
  ["and(true, v > 1, not(or(false, false)))", true],
  ["round(1.005, 2)", 1.01],
  ["round(1250, -2)", 1300],
  ['"a\\"\\d" + "\\n"', 'a"\\d\n'],
  ['"Z" < "a"', true],
  ["v / 0", FAULT],
  ["v % 0", FAULT],
  ["1 / (v / 0)", FAULT],
  ["sqrt(-v)", FAULT],
  ["null / 0", null],
  ["null ^ 0", null],
  ["null + v / 0", FAULT],
  ["false && null", null],
  ["false && v / 0 > 1", FAULT],
  ["isNull(v / 0)", FAULT],
  ["coalesce(null, v / 0, 1)", FAULT],
  ["coalesce(null, v, v / 0)", 3],
  ["if(v > 0, v, v / 0)", 3],
  ["if(null, 1, 2)", null],
  ['if(v / 0 > 1, "a", "b") + "c"', FAULT],
])("%s is %s", async (text, expected) => {
  expect(await evaluate(text, { v: [3] })).toEqual([expected]);
});

test.each(FUNCTIONS)("$name runs", async (declared) => {
  const columns = { x: [0.5], count: [2], time: [0], label: ["12"], json: ['{"pump":{"flow":1}}'] };
  const references = { lookUp: async (_map, _times, keys) => keys.map(Number) };
  const twice = Object.fromEntries(Object.entries(columns).map(([name, [value]]) => [name, [value, value]]));
  const [, second] = await evaluate(exampleCall(declared), twice, true, { references });
  expect([null, FAULT]).not.toContain(second);
});

test("a variable wins over a keyword", async () => {
  expect(await evaluate("e + pi", { e: [1], pi: [2] })).toEqual([3]);
});

test("formulas read the rows' times", async () => {
  expect(await evaluate("SAMPLE_TIME + v * sample_end", { v: [1, 2] })).toEqual([1000, 5000]);
});

test("text is joined, compared and chosen", async () => {
  const columns = { s: ["b", "b", null, "a"], v: [1, 0, 1, 1] };
  expect(await evaluate('if(v > 0, s, "x") + "!"', columns)).toEqual(["b!", "x!", null, "a!"]);
  expect(await evaluate('s + "c" == "bc"', columns)).toEqual([true, true, null, false]);
  expect(await evaluate('coalesce(s, "z") >= "b"', columns)).toEqual([true, true, true, false]);
  expect(await evaluate('s > "a" || s <= "" || isNull(s)', columns)).toEqual([true, true, null, false]);
});

test.each([
  ["a", [1, null, null, 4]],
  ["7", [7, null, null, 7]],
  ["coalesce(a, 0) + coalesce(b, 0)", [2, null, null, FAULT]],
  ["if(a > 0, a, b)", [1, null, null, 4]],
  ["a / 0", [FAULT, null, null, FAULT]],
])("without ALLOW_NULLS, any null variable makes %s a gap", async (text, expected) => {
  expect(await evaluate(text, { a: [1, null, 3, 4], b: [1, 2, null, FAULT] }, false)).toEqual(expected);
});

test("a formula that is one variable gives that column back", async () => {
  await withEvaluation("a", { a: [1, null], b: [1, 2] }, false, ({ result }, { variables }) => {
    expect(result).toBe(variables[0]);
  });
});

test("no rows give no results", async () => {
  expect(await evaluate("v * 2", { v: [] }, false)).toEqual([]);
});

test("parts give the value of each piece of the text", async () => {
  const text = "(v + 1) * max(v, 5)";
  const parts = await withEvaluation(text, { v: [3] }, false, async (evaluation) =>
    (await evaluation.parts()).map(({ step, values }) => `${text.slice(step.from, step.to)} = ${values[0]}`),
  );
  expect(parts).toEqual(["v = 3", "1 = 1", "v + 1 = 4", "v = 3", "5 = 5", "max(v, 5) = 5", `${text} = 20`]);
});

test("a long flat sum overflows no stack, and is evaluated in slices", async () => {
  const v = Array.from({ length: 1001 }, (_, row) => row);
  const result = await evaluate(`SAMPLE_END${" + v".repeat(20_000)}`, { v }, false);
  expect(result).toEqual(v.map((row) => (row + 1) * 1000 + row * 20_000));
});
