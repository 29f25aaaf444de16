import { expect, test } from "vitest";
import { carryFromText, carryToText } from "../../api/engine/evaluate/formula/carry.ts";
import { hasHistory } from "../../api/language/formula/formula.ts";
import { TextPool } from "../../core-wasm/pool.ts";
import { SUM_CELLS } from "../../core-wasm/sums.ts";
import { listOf, seeded } from "../support/random.ts";
import { compile, evaluateSliced, FAULT } from "./slicing.ts";

const HOUR = 3_600_000;
const sum = (values) => values.reduce((total, value) => total + value);
const over = (samples, fold) => (samples.length > 0 ? fold(samples.map(({ x }) => x)) : null);
const rolling = (fold) => (seen, now) =>
  over(
    seen.filter(({ time }) => time > now - 5 * HOUR),
    fold,
  );
const before = (seen, now) => seen.findLast(({ time }) => time < now);
const step = (of) => (seen, now) =>
  seen.at(-1)?.time === now && seen.length > 1 ? of(seen.at(-1), seen.at(-2)) : null;
const dayOf = (time) => Math.floor(time / (24 * HOUR));

/** Each gets the values up to and including the row's. */
const MODELS = {
  "prev(x)": (seen, now) => before(seen, now)?.x ?? null,
  "delta(x)": step((a, b) => a.x - b.x),
  "rate(x)": step((a, b) => (a.x - b.x) / ((a.time - b.time) / 1000)),
  "runningSum(x)": (seen) => over(seen, sum),
  'runningSum(x, "day")': (seen, now) =>
    over(
      seen.filter(({ time }) => dayOf(time) === dayOf(now)),
      sum,
    ),
  "ewm(x, 0.3)": (seen) => over(seen, (values) => values.reduce((mean, x) => 0.3 * x + (1 - 0.3) * mean)),
  'rollingSum(x, "PT5H")': rolling(sum),
  'rollingAvg(x, "PT5H")': rolling((values) => sum(values) / values.length),
  'rollingMin(x, "PT5H")': rolling((values) => Math.min(...values)),
  'rollingMax(x, "PT5H")': rolling((values) => Math.max(...values)),
};

function modelled(model, times, xs) {
  const seen = [];
  return xs.map((x, row) => {
    if (x === FAULT) return FAULT;
    if (x !== null) seen.push({ time: times[row], x });
    return model(seen, times[row]);
  });
}

/** Irregular rows on both sides of 1970, with long pauses, nulls and faults. */
function randomRows(seed, value = (random) => random(41) - 20) {
  const random = seeded(seed);
  let time = -100 * HOUR;
  const times = listOf(150, () => (time += random(20) === 0 ? 30 * HOUR : (1 + random(3)) * (HOUR / 2)));
  return { times, x: times.map(() => (random(4) === 0 ? null : random(25) === 0 ? FAULT : value(random))) };
}

test.each(Object.keys(MODELS))("%s agrees with a plain loop, however the rows are sliced", async (text) => {
  for (const seed of [1, 2, 3]) {
    const { times, x } = randomRows(seed);
    expect((await evaluateSliced(text, times, { x })).values).toEqual(modelled(MODELS[text], times, x));
  }
  const { times, x } = randomRows(4, (random) => (random(1e6) / 7) * 10 ** random(9));
  await evaluateSliced(text, times, { x });
});

test("history nests", async () => {
  const { times, x } = randomRows(5);
  const expected = ["prev(x)", "delta(x)", 'rollingMax(x, "PT5H")'].reduce(
    (xs, text) => modelled(MODELS[text], times, xs),
    x,
  );
  expect((await evaluateSliced('rollingMax(delta(prev(x)), "PT5H")', times, { x })).values).toEqual(expected);
});

test.each([
  ["if(x > 2, runningSum(x), 0)", [1, 2, 3], [0, 0, 6]],
  ["runningSum(1)", [null, null, null], [1, 2, 3]],
  ["prev(x > 1)", [1, null, 2, 0], [null, 0, 0, 1]],
  ["ewm(x, 1)", [1e20, 1], [1e20, 1]],
  ['rollingSum(x, "PT2H")', [1e20, 1, 1, 1], [1e20, 1e20, 2, 2]],
  ['rollingSum(x, "PT2H")', [1e308, 1e308, 1, 1], [1e308, FAULT, 1e308, 2]],
])("%s of %j", async (text, x, expected) => {
  const times = x.map((_, row) => row * HOUR);
  expect((await evaluateSliced(text, times, { x })).values).toEqual(expected);
});

test("a row that another variable blanks still counts", async () => {
  const columns = { x: [1, 2, 4, null], y: [0, null, 0, 0] };
  const { values } = await evaluateSliced("runningSum(x) + y", [0, 1, 2, 3], columns, { allowNulls: false });
  expect(values).toEqual([1, null, 7, null]);
});

test("a running sum restarts at the zone's midnight, also after a day of 23 hours", async () => {
  const times = listOf(25, (row) => Date.parse("2025-03-30T00:00Z") + row * HOUR);
  const { values } = await evaluateSliced('runningSum(1, "day")', times, {}, { zone: "Europe/London" });
  expect(values.slice(21)).toEqual([22, 23, 1, 2]);
});

test("text is carried from one pool to another", async () => {
  const { values, carry } = await evaluateSliced(
    "prev(s)",
    [0, 1, 2],
    { s: ["a", null, 'b"'] },
    { types: { s: "text" } },
  );
  expect(values).toEqual([null, "a", "a"]);
  const pool = new TextPool();
  const [entry] = carryFromText(carry, pool).values();
  expect(pool.textOf(entry.values[0])).toBe('b"');
  expect(carryToText(carryFromText(carry, pool), pool)).toBe(carry);
});

test.each([
  ["delta(x)", 1],
  ['runningSum(x, "hour")', SUM_CELLS],
  ['rollingAvg(x, "PT3H")', 3],
  ['rollingMin(x, "PT9H")', 2],
])("%s forgets a first value that no later row can read", async (text, size) => {
  const times = listOf(5, (row) => row * HOUR);
  const outcome = await evaluateSliced(text, times, { x: [7, 5, 1, 1, 2] });
  expect(outcome.size).toBe(size);
  expect((await evaluateSliced(text, times, { x: [9, 5, 1, 1, 2] })).carry).toBe(outcome.carry);
});

test.each([
  ["ewm(x, 0)", "above 0 and at most 1"],
  ["ewm(x, 1.5)", "above 0 and at most 1"],
  ["ewm(x, x)", "above 0 and at most 1"],
  ['rollingAvg(x, "P1M")', "fixed, positive duration"],
  ['runningSum(x, "dya")', "no cycle `dya`"],
  ["delta(x > 0)", "takes a number"],
])("%s is refused", (text, message) => {
  expect(() => compile(text, { x: "number" })).toThrow(message);
});

test("a formula tells whether it has history", () => {
  expect(["x", "1 + prev(x)"].map((text) => hasHistory(compile(text, { x: "number" })))).toEqual([false, true]);
});
