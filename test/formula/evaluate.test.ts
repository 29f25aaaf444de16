import { expect, test } from "vitest";
import { evaluateFormula } from "../../api/engine/formula/evaluate.ts";
import { compileFormula } from "../../api/language/formula/compile.ts";
import { FUNCTIONS } from "../../api/language/formula/functions.ts";
import { inCore, scratch } from "../../core-wasm/host.ts";
import { TextPool } from "../../core-wasm/pool.ts";

const FAULT = Infinity;

/** Row i runs from 1000 i to 1000 (i + 1). */
function withEvaluation(text, columns, allowNulls, read) {
  const pool = new TextPool();
  const encode = (value) => (typeof value === "string" ? pool.numberOf(value) : (value ?? Number.NaN));
  const typeOf = (values) => (values.some((value) => typeof value === "string") ? "text" : "number");
  const formula = compileFormula(
    text,
    Object.entries(columns).map(([name, values]) => ({ name, type: typeOf(values) })),
  );
  return scratch(() => {
    const variables = Object.values(columns).map((values) => inCore(values.map(encode)));
    const before = variables.map((column) => Buffer.from(column.slice().buffer));
    const times = inCore(Array.from({ length: variables[0]?.length ?? 1 }, (_, row) => row * 1000));
    const ends = () => times.map((time) => time + 1000);
    const evaluation = evaluateFormula(formula, { times, ends, variables, allowNulls, pool });
    expect(variables.every((column, at) => before[at].equals(Buffer.from(column.slice().buffer)))).toBe(true);
    return read(evaluation, { formula, pool, variables });
  });
}

function evaluate(text, columns = {}, allowNulls = true) {
  return withEvaluation(text, columns, allowNulls, ({ result }, { formula, pool }) =>
    Array.from(result, (value) => {
      if (!Number.isFinite(value)) return Number.isNaN(value) ? null : FAULT;
      if (formula.type === "text") return pool.textOf(value);
      return formula.type === "boolean" ? value === 1 : value;
    }),
  );
}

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
])("%s is %s", (text, expected) => {
  expect(evaluate(text, { v: [3] })).toEqual([expected]);
});

test("every declared function runs", () => {
  for (const { name, parameters } of FUNCTIONS) {
    const given = parameters.map(({ type }) => (type === "boolean" ? "v > 0" : "v"));
    expect([null, FAULT], name).not.toContain(evaluate(`${name}(${given})`, { v: [0.5] })[0]);
  }
});

test("a variable wins over a keyword", () => {
  expect(evaluate("e + pi", { e: [1], pi: [2] })).toEqual([3]);
});

test("formulas read the rows' times", () => {
  expect(evaluate("SAMPLE_TIME + v * sample_end", { v: [1, 2] })).toEqual([1000, 5000]);
});

test("text is joined, compared and chosen", () => {
  const columns = { s: ["b", "b", null, "a"], v: [1, 0, 1, 1] };
  expect(evaluate('if(v > 0, s, "x") + "!"', columns)).toEqual(["b!", "x!", null, "a!"]);
  expect(evaluate('s + "c" == "bc"', columns)).toEqual([true, true, null, false]);
  expect(evaluate('coalesce(s, "z") >= "b"', columns)).toEqual([true, true, true, false]);
  expect(evaluate('s > "a" || s <= "" || isNull(s)', columns)).toEqual([true, true, null, false]);
});

test.each([
  ["a", [1, null, null, 4]],
  ["7", [7, null, null, 7]],
  ["coalesce(a, 0) + coalesce(b, 0)", [2, null, null, FAULT]],
  ["if(a > 0, a, b)", [1, null, null, 4]],
  ["a / 0", [FAULT, null, null, FAULT]],
])("without ALLOW_NULLS, any null variable makes %s a gap", (text, expected) => {
  expect(evaluate(text, { a: [1, null, 3, 4], b: [1, 2, null, FAULT] }, false)).toEqual(expected);
});

test("a formula that is one variable gives that column back", () => {
  withEvaluation("a", { a: [1, null], b: [1, 2] }, false, ({ result }, { variables }) => {
    expect(result).toBe(variables[0]);
  });
});

test("no rows give no results", () => {
  expect(evaluate("v * 2", { v: [] }, false)).toEqual([]);
});

test("parts give the value of each piece of the text", () => {
  const text = "(v + 1) * max(v, 5)";
  const parts = withEvaluation(text, { v: [3] }, false, (evaluation) =>
    evaluation.parts().map(({ step, values }) => `${text.slice(step.from, step.to)} = ${values[0]}`),
  );
  expect(parts).toEqual(["v = 3", "1 = 1", "v + 1 = 4", "v = 3", "5 = 5", "max(v, 5) = 5", `${text} = 20`]);
});

test("a long flat sum overflows no stack, and is evaluated in slices", () => {
  const v = Array.from({ length: 1001 }, (_, row) => row);
  const result = evaluate(`SAMPLE_END${" + v".repeat(20_000)}`, { v }, false);
  expect(result).toEqual(v.map((row) => (row + 1) * 1000 + row * 20_000));
});
