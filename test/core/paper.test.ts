import { expect, test } from "vitest";
import { inCore, scratch } from "../../core-wasm/host.ts";
import { addRows, newSums, totalsOf } from "../../core-wasm/sums.ts";
import { foldWindows, NO_WINDOWS } from "../../core-wasm/windows.ts";
import { diceFor } from "../model/dice.ts";
import * as paper from "../model/paper.ts";
import { computed } from "./computed.ts";

const ONE_WINDOW = { stepMs: 1e9, meanLengthMs: 1e9, boundary: (index) => index * 1e9 };

/** Folded as one window, in pieces of this length. */
function folded(terms: number[], length = terms.length): number {
  return scratch(() => {
    let windows = NO_WINDOWS;
    for (let from = 0; from < terms.length; from += length) {
      const values = inCore(terms.slice(from, from + length));
      windows = foldWindows("sum", windows, { times: values.map((_, i) => from + i), values }, 0, ONE_WINDOW);
    }
    return windows.values[0];
  });
}

function fanned(terms: number[]): number {
  return scratch(() => {
    const sums = newSums(1);
    for (const term of terms) scratch(() => addRows(sums, Float64Array.of(term), "skipped"));
    return totalsOf(sums)[0];
  });
}

const times = (count: number, term: number) => Array<number>(count).fill(term);
const LARGEST = Number.MAX_SAFE_INTEGER;

test.each([
  ["a tier's limit", times(625, 0.4), 250],
  ["half a cent", times(743, 0.005), 3.715],
  ["charges and credits that cancel", [...times(1000, 0.3), ...times(3000, -0.1)], 0],
  ["a ledger of large amounts", [...times(5000, 12345678.91), ...times(5000, -12345678.9)], 50],
  ["products with binary noise", times(743, 0.05 * 0.1), 3.715],
  ["whole numbers that pass 2^53 on the way", [LARGEST, 2, -LARGEST], 2],
  ["a whole number of 16 digits", [LARGEST - 7, 6], LARGEST - 1],
  ["a sum just past 2^53, which must not come to fit a LONG", [LARGEST, 3], 2 ** 53 + 2],
  ["tiny terms", times(10, 1e-31), 1e-30],
  ["huge terms", [1.1e22, 2.2e22], 3.3e22],
  ["an overflow", [1e308, 1e308, -1e308], Infinity],
  ["opposite faults", [Infinity, -Infinity], Infinity],
])("adds up %s", (_, terms, total) => {
  expect([folded(terms), folded(terms, 7), fanned(terms)]).toEqual([total, total, total]);
});

test("short decimals of any size add up exactly, in any order and in any pieces", () => {
  for (const dice of diceFor(1, 300)) {
    const exponent = dice.below(18) - 10;
    const draw = () =>
      Number(`${dice.below(10 ** (1 + dice.below(9))) * dice.pick([1, -1])}e${exponent + dice.below(3)}`);
    const terms = dice.some(2, 200, draw);
    const exact = paper.sum(terms);
    expect([folded(terms), folded(terms, 1 + dice.below(9)), fanned(terms.toReversed())]).toEqual([
      exact,
      exact,
      exact,
    ]);
    expect(computed("add", terms[0], terms[1])).toBe(paper.plus(terms[0], terms[1]));
    expect(computed("subtract", terms[0], terms[1])).toBe(paper.minus(terms[0], terms[1]));
  }
});

test("other terms give a sum whose last digit is at most one off, and the same in any pieces", () => {
  for (const dice of diceFor(2, 300)) {
    const scale = 10 ** (dice.below(60) - 30);
    const terms = dice.some(2, 50, () => (scale * (dice.below(1e6) - 2e5)) / (1 + dice.below(999)));
    const [total, exact] = [folded(terms), paper.sum(terms)];
    const lastDigit = 10 ** (Math.floor(Math.log10(Math.max(...[...terms, exact].map(Math.abs)))) - 14);
    expect(Math.round(Math.abs(total - exact) / lastDigit)).toBeLessThanOrEqual(1);
    expect([folded(terms, 3), fanned(terms), fanned(terms.toReversed())]).toEqual([total, total, total]);
  }
});

test.each([
  ["equal", 0.1 * 3, 0.3, 1],
  ["greater", 0.1 * 3, 0.3, 0],
  ["lessOrEqual", 0.1 * 3, 0.3, 1],
  ["greater", 250.000000001, 250, 1],
  ["greater", 250.00000000001, 250, 0],
  ["greater", 10000000000.0001, 1e10, 1],
  ["greater", 10000000000.00001, 1e10, 0],
  ["equal", 1767225600001, 1767225600000, 0],
  ["less", LARGEST - 1, LARGEST, 1],
  ["greater", 1e-300, 0, 1],
  ["floor", 4.35 * 100, 0, 435],
  ["ceil", 1.1 * 100, 0, 110],
  ["trunc", -4.35 * 100, 0, -435],
  ["floor", 434.9999999, 0, 434],
  ["floor", 9999999999999.5, 0, 9999999999999],
  ["round", 1.2 * 0.2875, 2, 0.35],
  ["round", 0.144999999999, 2, 0.14],
  ["round", 0.14499999999999, 2, 0.15],
  ["round", 123456789012.345, 2, 123456789012.35],
  ["round", 123456789012.3449, 2, 123456789012.34],
  ["round", 1234567890123.45, 1, 1234567890123.5],
  ["round", LARGEST, 0, LARGEST],
  ["mod", 0.3, 0.1, 0],
  ["mod", 12345.67, 0.01, 0],
  ["mod", 9876543.21, 0.05, 0.01],
  ["mod", -12345678.9, 1, -0.9],
  ["mod", -5.3, 2, -1.3],
  ["mod", LARGEST, 10, 1],
])("%s(%d, %d) is %d", (op, a, b, result) => {
  expect(computed(op, a, b)).toBe(result);
});

test("products of short decimals round and compare as their exact values do", () => {
  for (const dice of diceFor(3, 2000)) {
    const [units, price, places] = [dice.below(20000) - 5000, 5 * dice.below(400), dice.below(4)];
    const [product, exact] = [(units / 10) * (price / 1000), Number(`${units * price}e-4`)];
    expect(computed("round", product, places)).toBe(paper.round(exact, places));
    expect([computed("equal", product, exact), computed("floor", product) + 0]).toEqual([1, Math.floor(exact) + 0]);
  }
});
