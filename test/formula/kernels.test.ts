import fc from "fast-check";
import { expect, test } from "vitest";
import { fitRows } from "../../api/engine/evaluate/formula/fit.ts";
import { assemble, run } from "../../core-wasm/formula.ts";
import { inCore, newColumn, scratch } from "../../core-wasm/host.ts";
import { TextPool } from "../../core-wasm/pool.ts";
import * as paper from "../model/paper.ts";

const SEEDED = { seed: 2, numRuns: 200 };
const isFault = (x) => Math.abs(x) === Infinity;
const oneFault = (x) => (isFault(x) ? Infinity : x);

const value = fc.oneof(
  fc.double(),
  fc.integer({ min: -9999, max: 9999 }).map((n) => n / 100),
  fc.constantFrom(0, -0, 1, -1, 2, Number.NaN, Infinity, -Infinity, Number.MAX_VALUE),
);
const truth = fc.constantFrom(0, 1, 0, 1, Number.NaN, Infinity);

const { taken } = paper;

const EXACT = {
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  negate: (a) => -a,
  less: (a, b) => +(taken(a) < taken(b)),
  lessOrEqual: (a, b) => +(taken(a) <= taken(b)),
  greater: (a, b) => +(taken(a) > taken(b)),
  greaterOrEqual: (a, b) => +(taken(a) >= taken(b)),
  equal: (a, b) => +(taken(a) === taken(b)),
  notEqual: (a, b) => +(taken(a) !== taken(b)),
  and: (a, b) => a && b,
  or: (a, b) => a || b,
  not: (a) => 1 - a,
  sign: (a) => Math.sign(a) + 0,
  min: (a, b) => (a === b ? a : Math.min(a, b)),
  max: (a, b) => (a === b ? a : Math.max(a, b)),
  clamp: (a, low, high) => EXACT.min(EXACT.max(a, low), high),
  degrees: (a) => a * (180 / Math.PI),
  radians: (a) => a * (Math.PI / 180),
  ...Object.fromEntries(["abs", "sqrt"].map((name) => [name, Math[name]])),
  ...Object.fromEntries(["floor", "ceil", "trunc"].map((name) => [name, (a) => Math[name](a && taken(a))])),
};
/** On numbers that are not short decimals, their 15th digit may be one off. */
const ON_PAPER = {
  add: (a, b) => paper.plus(a, b),
  subtract: (a, b) => paper.minus(a, b),
  mod(a, b) {
    const isNoise = Math.abs(b) - Math.abs(a % b) < Math.abs(a) * 1e-15 && Math.abs(a / b) <= 1e6 && a % b !== a;
    return isNoise ? 0 : a % b;
  },
};
const LIBRARY = "pow exp log10 sin cos tan asin acos atan atan2 sinh cosh tanh".split(" ");
const CLOSE = { ln: Math.log, ...Object.fromEntries(LIBRARY.map((name) => [name, Math[name]])) };
const SELECTING = {
  choose: (a, b, c) => (Number.isFinite(a) ? (a ? b : c) : a),
  isNull: (a) => (isFault(a) ? a : +Number.isNaN(a)),
  coalesce: (a, b) => (Number.isNaN(a) ? b : a),
  blank: (a, b) => (Number.isNaN(b) ? b : a),
};

function expectedOf(op, plain, row) {
  if (op in SELECTING) return oneFault(plain(...row));
  if (row.some(isFault)) return Infinity;
  if (row.some(Number.isNaN)) return Number.NaN;
  return Number.isFinite(plain(...row)) ? plain(...row) : Infinity;
}

function runWhole(op, operands, length) {
  return scratch(() => {
    const output = newColumn(length);
    run(assemble([{ op, operands, output }]), 0, length);
    return output.slice();
  });
}

test.each(Object.entries({ ...EXACT, ...ON_PAPER, ...CLOSE, ...SELECTING }))("%s equals a plain loop", (op, plain) => {
  const cell = ["and", "or", "not"].includes(op) ? truth : value;
  const rows = fc.array(fc.array(cell, { minLength: plain.length, maxLength: plain.length }), { minLength: 1 });
  fc.assert(
    fc.property(rows, fc.nat(5), (drawn, constant) => {
      const operands = drawn[0].map((first, at) =>
        at === constant ? first : Float64Array.from(drawn, (row) => row[at]),
      );
      for (const [row, actual] of runWhole(op, operands, drawn.length).entries()) {
        const expected = expectedOf(
          op,
          plain,
          operands.map((operand) => operand[row] ?? operand),
        );
        const close = op in CLOSE && Number.isFinite(expected);
        const largest = Math.max(...[expected, ...operands.map((operand) => operand[row] ?? operand)].map(Math.abs));
        if (op in ON_PAPER && Number.isFinite(actual) && Number.isFinite(largest)) {
          expect(Math.abs(actual - expected)).toBeLessThanOrEqual(
            1.1 * 10 ** (Math.floor(Math.log10(largest)) - 14) + 1e-323,
          );
        } else if (close) expect(Math.abs(actual - expected)).toBeLessThanOrEqual(Math.abs(expected) * 1e-15 + 1e-323);
        else expect(oneFault(actual)).toBe(expected);
      }
    }),
    SEEDED,
  );
});

test("any split of the rows gives the same bits, and writes only its own rows", () => {
  const length = 2501;
  const [a, b] = [1, 2].map((seed) => Float64Array.from(fc.sample(value, { seed, numRuns: length })));
  const resultOf = (cuts) =>
    scratch(() => {
      const [quotient, rounded, output] = [0, 1, 2].map(() => newColumn(length + 1).fill(42));
      const program = assemble([
        { op: "divide", operands: [a, b], output: quotient },
        { op: "round", operands: [quotient, 2], output: rounded },
        { op: "subtract", operands: [rounded, b], output },
      ]);
      for (const [at, to] of [...cuts, length].entries()) {
        run(program, cuts[at - 1] ?? 0, to);
        expect(output[to]).toBe(42);
      }
      return Buffer.from(output.slice().buffer).toString("hex");
    });
  const whole = resultOf([]);
  expect(resultOf(Array.from({ length }, (_, row) => row))).toBe(whole);
  fc.assert(
    fc.property(fc.array(fc.nat(length)), (cuts) => resultOf(cuts.sort((x, y) => x - y)) === whole),
    SEEDED,
  );
});

function roundAsText(x, digits) {
  const power = Number(Math.abs(x).toExponential(14).split("e")[1]);
  const held =
    Math.abs(x)
      .toExponential(15)
      .replace(/\.|e.*/g, "") <
    2 ** 53
      ? 15
      : 14;
  const decimals = Math.min(Math.max(12, 4 + power, digits + 2 + power), held);
  if (decimals - power < digits) return x + 0;
  const [mantissa, exponent] = Math.abs(x).toExponential(decimals).split("e");
  const dropped = Math.max(0, decimals - exponent - digits);
  const unit = 10n ** BigInt(dropped);
  const kept = (BigInt(mantissa.replace(".", "")) + unit / 2n) / unit;
  return Math.sign(x) * Number(`${kept}e${exponent - decimals + dropped}`) + 0;
}

test("round equals rounding as text the digits that it takes", () => {
  const nearHalf = fc
    .tuple(
      fc.bigInt(-(10n ** 16n), 10n ** 16n),
      fc.nat(16),
      fc.integer({ min: -30, max: 30 }),
      fc.integer({ min: -30, max: 30 }),
    )
    .map(([n, cut, digits, ulps]) => [
      Number(`${n / 10n ** BigInt(cut)}.5e${-digits}`) * (1 + ulps * 2 ** -52),
      digits,
    ]);
  const anySize = fc.tuple(
    fc.double({ min: 1e-305, noNaN: true, noDefaultInfinity: true }),
    fc.integer({ min: -320, max: 320 }),
  );
  const money = fc.tuple(
    fc.integer().map((n) => n / 1000),
    fc.nat(3),
  );
  const nines = fc
    .tuple(fc.integer({ min: -40, max: 40 }), fc.nat(60))
    .map(([power, ulps]) => [10 ** power * (1 - ulps * 2 ** -53), 99]);
  const cases = fc.sample(fc.oneof(nearHalf, anySize, money, nines), { seed: 3, numRuns: 50_001 });
  const actual = runWhole(
    "round",
    [0, 1].map((at) => Float64Array.from(cases, (pair) => pair[at])),
    cases.length,
  );
  expect(cases.filter(([x, digits], row) => !Object.is(actual[row], roundAsText(x, digits)))).toEqual([]);
});

const STORED = {
  DOUBLE: (x) => x,
  FLOAT: (x) => (Number.isFinite(Math.fround(x)) ? Math.fround(x) : null),
  INTEGER: (x) => ((x | 0) === x ? x | 0 : null),
  LONG: (x) => (Number.isSafeInteger(x) ? x + 0 : null),
};

test.each(Object.entries(STORED))("fitting to %s equals a plain loop", (type, stored) => {
  const edges = fc.constantFrom(
    2 ** 31 - 1,
    2 ** 31,
    2 ** 53 - 1,
    1 - 2 ** 53,
    2 ** 53,
    -(2 ** 53),
    2 ** 53 + 2,
    3.4e38,
    3.5e38,
    -(2 ** 31),
    -(2 ** 31) - 1,
    -(2 ** 53) - 2,
  );
  const cells = fc.array(fc.oneof({ arbitrary: fc.nat(999), weight: 8 }, value, edges));
  fc.assert(
    fc.property(cells, (values) => {
      const rows = values.map((_, row) => row);
      const timesWhere = (keep) => Float64Array.from(rows.filter((row) => keep(values[row])));
      const times = timesWhere((x) => Number.isFinite(x) && stored(x) !== null);
      scratch(() => {
        const result = inCore(values);
        const fitted = fitRows(inCore(rows), result, { type, min: null, max: null, values: null }, new TextPool());
        expect(fitted).toEqual({
          times,
          values: times.map((row) => stored(values[row])),
          faults: {
            notFinite: timesWhere(isFault),
            misfit: timesWhere((x) => Number.isFinite(x) && stored(x) === null),
          },
        });
        expect(fitted.values === result).toBe(values.every((x) => Number.isFinite(x) && Object.is(stored(x), x)));
      });
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});
