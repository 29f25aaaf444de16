import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MOST_HEAP_PER_BYTE, mostHeapOfColumns, weighJsonText } from "../../api/json-weight.ts";
import { jsonPieces } from "../../api/server/json-pieces.ts";
import { listOf } from "../support/random.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

function heapUsed(): number {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

const COUNT = 100_000;
const list = (item: (i: number) => string) => () => `[${listOf(COUNT, item)}]`;
const map = (entry: (i: number) => string) => () => `{${listOf(COUNT, entry)}}`;

const COLUMNS: [string, () => string][] = [
  ["whole numbers", list((i) => `${i % 100}`)],
  ["fractions", list((i) => `${i}.5`)],
  ["fractions among nulls", list((i) => (i % 9 ? `${i}.5` : "null"))],
  ["negative zeros among nulls", list((i) => (i % 9 ? "-0" : "null"))],
];

test.each([
  ...COLUMNS,
  ["short texts", list((i) => `"id${i}"`)],
  ["texts beyond Latin-1", list((i) => `"€${"x".repeat(50)}${i}"`)],
  ["empty objects", list(() => "{}")],
  ["nested lists", list(() => "[[[[0]]]]")],
  ["objects of one shape", list((i) => `{"a":${i}.5,"b":"x${i}","c":[1]}`)],
  ["objects with keys of their own", list((i) => `{"k${i}":1,"a":2}`)],
  ["objects with numbers as keys", list((i) => `{"${i % 40}":1}`)],
  ["a map", map((i) => `"key${i}":${i}.5`)],
  ["a map of numbers", map((i) => `"${i * 1000}":true`)],
])("the weight of %s is near the heap that they take, and not far below it", (name, make) => {
  const text = Buffer.from(make()).toString();
  const weight = weighJsonText(text);
  const before = heapUsed();
  const parsed = JSON.parse(text);
  const taken = heapUsed() - before;
  expect(Object.keys(parsed)).toHaveLength(COUNT);
  expect(weight / taken).toBeGreaterThan(0.85);
  expect(weight / taken).toBeLessThan(4);
  expect(taken).toBeLessThan(text.length * MOST_HEAP_PER_BYTE);
  const bound = mostHeapOfColumns(Buffer.from(text));
  expect(bound < Infinity).toBe(COLUMNS.some(([column]) => column === name));
  expect(taken).toBeLessThan(bound);
});

test("the pieces of any JSON are short, and join to the same value", () => {
  const long = fc.constantFrom<unknown>(
    `x${"😀".repeat(100_000)}`,
    "\0".repeat(70_000),
    listOf(30_000, (i) => i / 7),
    Object.fromEntries(listOf(10_000, (i) => [`key${i}`, [i]])),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(long, fc.jsonValue()),
      fc.array(tie("value"), { maxLength: 4 }),
      fc.dictionary(fc.string(), tie("value"), { maxKeys: 3 }),
    ),
  }));
  const check = (data) => {
    const pieces = [...jsonPieces({ absent: undefined, data })];
    expect(pieces.findIndex(({ isLast }) => isLast)).toBe(pieces.length - 1);
    expect(Math.max(...pieces.map(({ text }) => text.length))).toBeLessThan(500_000);
    const sent = Buffer.concat(pieces.map(({ text }) => Buffer.from(text))).toString();
    expect(JSON.stringify(JSON.parse(sent)) === JSON.stringify({ data })).toBe(true);
  };
  fc.assert(fc.property(value, check), { seed: 1, numRuns: 40 });
});
