import { expect, test } from "vitest";
import { TextPool } from "../../core-wasm/pool.ts";
import { computed } from "../core/computed.ts";
import { listOf, seeded } from "../support/random.ts";
import { evaluateSliced, FAULT } from "./slicing.ts";

const DOUBLE = { type: "DOUBLE", min: null, max: null, values: null };
const STEP_MS = 10;

/** Intervals last 10 ms. */
function ownPast(index, times, { interval = false, lag = 1, ...options } = {}) {
  const shifted = (by) => (interval ? Float64Array.from(times, (time) => time + by) : null);
  return {
    index,
    lag,
    wanted: shifted(-lag * STEP_MS),
    wantedLasts: shifted(-lag * STEP_MS + STEP_MS - 1),
    inputLasts: shifted(STEP_MS - 1),
    fill: false,
    maxAgeMs: null,
    default: null,
    ...options,
  };
}

function withPast(text, v, { column = DOUBLE, past = {}, ...options } = {}) {
  const times = v.map((_, row) => row * STEP_MS);
  const feedback = { variables: [ownPast(1, times, past)], column, blanked: null };
  return evaluateSliced(text, times, { v, before: [] }, { feedback, ...options });
}

test.each([
  ["min(20, coalesce(before, 0) + v)", [3, 6, 9, 12], [3, 9, 18, 20]],
  ["coalesce(before, 0) + 1 / v", [1, 0, null, 1], [1, FAULT, null, 2]],
  ["v", [1, null], [1, null]],
  ["coalesce(prev(before) + before, 1)", [0, 0, 0, 0, 0, 0], [1, 1, 2, 3, 5, 8]],
  ['coalesce(rollingSum(before * 2, "PT0.02S"), 0) + runningSum(v)', [1, 0, 0, 0], [1, 3, 9, 25]],
])("%s of %j", async (text, v, expected) => {
  expect((await withPast(text, v)).values).toEqual(expected);
});

test("text reads its own past, and a value that the column does not list is not stored", async () => {
  const pool = new TextPool();
  const values = ["ab", "a", "abd"].map((value) => ({ value, name: null }));
  const outcome = await withPast("before + v", ["a", "b", "c", null, "d"], {
    pool,
    types: { v: "text", before: "text" },
    column: { ...DOUBLE, type: "STRING", values },
    past: { default: pool.numberOf("") },
  });
  expect(outcome.values).toEqual(["a", "ab", "abc", null, "abd"]);
  expect(outcome.carry).toContain('["abd"]');
});

test("JSON is read back as it is stored", async () => {
  const { values } = await withPast("coalesce(v, before)", ["[1,  2]", "[oops", null], {
    types: { v: "text", before: "text" },
    column: { ...DOUBLE, type: "JSON" },
  });
  expect(values).toEqual(["[1,  2]", "[oops", "[1,2]"]);
});

test.each([false, true])("the carry holds only what can still be read (interval: %s)", async (interval) => {
  const past = { interval, lag: 2, fill: true, maxAgeMs: 25 };
  const carryOf = async (v) => (await withPast("v + 0 * coalesce(before, 0)", v, { past })).carry;
  expect(await carryOf([1, 2, 3])).toBe(await carryOf([9, 2, 3]));
  expect(await carryOf([1, 2, 3])).not.toBe(await carryOf([1, 9, 3]));
  expect((await withPast("v", [1, null, null, null, null], { past: { ...past, lag: 1 } })).size).toBe(0);
});

function read({ wanted, lag, fill, maxAgeMs }, stored, time) {
  const isFresh = (sample, at) => sample && at - sample.time <= (maxAgeMs ?? Infinity);
  if (!wanted) return isFresh(stored.at(-1), time) ? stored.at(-lag)?.value : undefined;
  const at = time - lag * STEP_MS;
  const latest = stored.findLast((sample) => sample.time <= at);
  return latest?.time === at || (fill && isFresh(latest, at)) ? latest.value : undefined;
}

function storedAs({ type, min, max }, result) {
  const value = type === "FLOAT" ? Math.fround(result) : result;
  return (type !== "INTEGER" || Number.isInteger(value)) && value >= min && value <= max ? value : null;
}

test.each(listOf(60, (seed) => seed))("random feedback agrees with a plain loop (seed %i)", async (seed) => {
  const random = seeded(seed * 7919 + 1);
  const pick = (choices) => choices[random(choices.length)];
  let time = -200;
  const times = listOf(60, () => (time += pick([1, 1, 1, 1, 2, 5]) * STEP_MS));
  const v = times.map(() => (random(6) === 0 ? null : random(30) - 10));
  const interval = random(2) === 0;
  const variables = [0, 2].map((index) =>
    ownPast(index, times, {
      interval,
      lag: 1 + random(3),
      fill: random(3) > 0,
      maxAgeMs: pick([null, 10, 20, 35]),
      default: pick([null, 3, 4]),
    }),
  );
  const column = { ...DOUBLE, type: pick(["DOUBLE", "FLOAT", "INTEGER"]), min: -8, max: 25 };
  const blanked = pick([null, Float64Array.from(times, () => Number(random(8) === 0))]);
  const allowNulls = random(2) === 0;
  const divisor = column.type === "INTEGER" ? 2 : 3;

  const stored = [];
  const expected = times.map((time, row) => {
    const [a, b] = variables.map((variable) => read(variable, stored, time) ?? variable.default);
    if (blanked?.[row] || (!allowNulls && [a, b, v[row]].includes(null))) return null;
    const result = computed("subtract", computed("add", (a ?? 1) / divisor, v[row] ?? 2), Math.min(b ?? 0, 5));
    if (storedAs(column, result) !== null) stored.push({ time, value: storedAs(column, result) });
    return result;
  });
  // A history step on the past makes the loop run outside the core.
  const b = pick(["coalesce(b, 0)", "ewm(coalesce(b, 0), 1)"]);
  const text = `coalesce(a, 1) / ${divisor} + coalesce(v, 2) - min(${b}, 5)`;
  const feedback = { variables, column, blanked };
  expect((await evaluateSliced(text, times, { a: [], v, b: [] }, { allowNulls, feedback })).values).toEqual(expected);
});
