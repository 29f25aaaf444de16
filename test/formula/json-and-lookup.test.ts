import { expect, test } from "vitest";
import { evaluate, withEvaluation } from "./evaluating.ts";
import { FAULT } from "./slicing.ts";

const DOCUMENT = JSON.stringify({ pumps: [{ flow: 1.5, on: true, name: "p1" }], "a b": "7", none: null });

test.each([
  ['JSON_Value(j, "$.pumps[0].flow") * 2', 3],
  ['JSON_Value(j, "$.pumps[0].flow") + "!"', "1.5!"],
  ['JSON_Value(j, "$.\\"a b\\"") + 1', 8],
  ['!JSON_Value(j, "$.pumps[0].on")', false],
  ['JSON_Value(j, "$.pumps[0].name") + 1', FAULT],
  ['JSON_Value(j, "$.pumps")', null],
  ['JSON_Value(j, "$.pumps.length")', null],
  ['JSON_Query(j, "$.pumps[0]")', '{"flow":1.5,"on":true,"name":"p1"}'],
  ['JSON_Query(j, "$.none")', null],
  ["JSON_Query(j)", DOCUMENT],
  ['JSON_Exists(j, "$.none")', true],
  ['JSON_Exists(j, "$.constructor")', false],
  ['JSON_Exists(j, "$.pumps[1]")', false],
])("%s is %s, and a fault on text that is not JSON", async (text, expected) => {
  expect(await evaluate(text, { j: [DOCUMENT, null, "{"] })).toEqual([expected, null, FAULT]);
});

test("isJSON takes any kind of value", async () => {
  expect(await evaluate("isJSON(j)", { j: ["null", "1", "", "{a:1}"] })).toEqual([true, true, false, false]);
});

const ENTRIES = { n: 2, digits: "10", word: "x", yes: true, list: [1], 7: 70 };
const FIRST_LOAD = 1500;
const loadedAt = (from) => ({
  lookUp: async (_map, times, keys) => keys.map((key, at) => (times[at] < from ? undefined : (ENTRIES[key] ?? null))),
});
const k = ["n", "digits", "word", "yes", "list", "missing", null];

test.each([
  ['lookup("m", k)', "number", [2, 10, FAULT, FAULT, FAULT, null, null]],
  ['lookup("m", k)', "text", ["2", "10", "x", FAULT, "[1]", null, null]],
  ['lookup("m", k)', "boolean", [FAULT, FAULT, FAULT, true, FAULT, null, null]],
  ['lookup("m", k) + lookup("m", "n")', "number", [4, 12, FAULT, FAULT, FAULT, null, null]],
  ['lookup("m", k) + lookup("m", "n")', "text", ["22", "102", "x2", FAULT, "[1]2", null, null]],
  ['coalesce(lookup("m", k), "?")', "number", ["2", "10", "x", FAULT, "[1]", "?", "?"]],
  ['lookup("m", k) > lookup("m", "n")', "boolean", [false, true, FAULT, FAULT, FAULT, null, null]],
  ['lookup("m", k) == lookup("m", "word")', "boolean", [false, false, true, FAULT, false, null, null]],
  ['isNull(lookup("m", k))', "boolean", [false, false, false, false, false, true, true]],
  ['lookup("m", 3 + 4)', "number", k.map(() => 70)],
])("%s in a column of %s", async (text, wanted, expected) => {
  expect(await evaluate(text, { k }, true, { wanted, references: loadedAt(0) })).toEqual(expected);
});

test.each([
  ['lookup("m", k)', [Number.NaN, 2, 2], [0]],
  ['lookup("m", k, SAMPLE_TIME) + lookup("m", k)', [Number.NaN, Number.NaN, 4], [0, 1000]],
])("%s reports the rows before the first load", async (text, values, early) => {
  const read = ({ result, beforeFirstLoad }) => [[...result], [...beforeFirstLoad]];
  const options = { references: loadedAt(FIRST_LOAD) };
  expect(await withEvaluation(text, { k: ["n", "n", "n"] }, true, read, options)).toEqual([values, early]);
});
