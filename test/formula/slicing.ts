import { expect } from "vitest";
import { carryFromText, carrySize, carryToText } from "../../api/engine/evaluate/formula/carry.ts";
import { evaluateFormula } from "../../api/engine/evaluate/formula/evaluate.ts";
import { sliceRows } from "../../api/engine/evaluate/formula/rows.ts";
import { compileFormula } from "../../api/language/formula/compile.ts";
import { BUILT_IN_CYCLES } from "../../api/time/cycles.ts";
import { exclusively } from "../../core-wasm/host.ts";
import { TextPool } from "../../core-wasm/pool.ts";
import { seeded } from "../support/random.ts";

export const FAULT = Infinity;

export const compile = (text, types, scope = {}) =>
  compileFormula(
    text,
    Object.entries(types).map(([name, type]) => ({ name, type })),
    { cycles: BUILT_IN_CYCLES, filters: new Map(), wanted: "number", ...scope },
  );

/** Evaluates the rows whole, in random slices and one by one, and checks that values and carries agree. */
export async function evaluateSliced(text, times, columns, { pool = new TextPool(), types = {}, ...options } = {}) {
  const formula = compile(
    text,
    Object.fromEntries(Object.keys(columns).map((name) => [name, types[name] ?? "number"])),
  );
  const encode = (value) => (typeof value === "string" ? pool.numberOf(value) : (value ?? Number.NaN));
  const decode = (value) => (Number.isNaN(value) ? null : formula.type === "text" ? pool.textOf(value) : value);
  const rows = {
    times: Float64Array.from(times),
    variables: Object.values(columns).map((values) => Float64Array.from(values, encode)),
    allowNulls: true,
    zone: "UTC",
    feedback: null,
    pool,
    ...options,
  };
  const inSlices = async (nextLength) => {
    const outcome = { values: [], carry: "[]", size: 0 };
    for (let from = 0; from < times.length; ) {
      const to = from + nextLength();
      const carry = carryFromText(outcome.carry, pool);
      await exclusively(async () => {
        const { result, parts } = await evaluateFormula(formula, sliceRows({ ...rows, carry }, from, to));
        outcome.values.push(...Array.from(result, decode));
        const explained = (await parts()).at(-1).values;
        expect(result.every((value, row) => Number.isNaN(value) || value === explained[row])).toBe(true);
      });
      Object.assign(outcome, { carry: carryToText(carry, pool), size: carrySize(carry) });
      from = to;
    }
    return outcome;
  };
  const random = seeded(times.length);
  const whole = await inSlices(() => times.length);
  expect(await inSlices(() => random(12))).toEqual(whole);
  expect(await inSlices(() => 1)).toEqual(whole);
  return whole;
}
