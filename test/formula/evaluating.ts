import { expect } from "vitest";
import { evaluateFormula } from "../../api/engine/evaluate/formula/evaluate.ts";
import { exclusively, inCore } from "../../core-wasm/host.ts";
import { TextPool } from "../../core-wasm/pool.ts";
import { compile, FAULT } from "./slicing.ts";

const HOUR = 3_600_000;
const hours = { from: 16 * HOUR, to: 19 * HOUR };
const PEAK = { name: "peak", weekdays: [1, 2, 3, 4, 5], hours, months: null, exceptDates: [], zone: null };

/** Rows last a second. Unless `times` are given, row i starts at 1000 i. */
export function withEvaluation(text, columns, allowNulls, read, { wanted = "number", times: given, ...options } = {}) {
  const pool = new TextPool();
  const encode = (value) => (typeof value === "string" ? pool.numberOf(value) : (value ?? Number.NaN));
  const typeOf = (values) => (values.some((value) => typeof value === "string") ? "text" : "number");
  const types = Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, typeOf(values)]));
  const formula = compile(text, types, { wanted, filters: new Map([["peak", PEAK]]) });
  return exclusively(async () => {
    const variables = Object.values(columns).map((values) => inCore(values.map(encode)));
    const before = variables.map((column) => Buffer.from(column.slice().buffer));
    const times = inCore(given ?? Array.from({ length: variables[0]?.length ?? 1 }, (_, row) => row * 1000));
    const evaluation = await evaluateFormula(formula, {
      times,
      ends: () => times.map((time) => time + 1000),
      lasts: () => times.map((time) => time + 999),
      variables,
      allowNulls,
      pool,
      zone: "UTC",
      carry: new Map(),
      feedback: null,
      ...options,
    });
    expect(variables.every((column, at) => before[at].equals(Buffer.from(column.slice().buffer)))).toBe(true);
    return read(evaluation, { formula, pool, variables });
  });
}

function decoded({ result }, { formula, pool }) {
  return Array.from(result, (value) => {
    if (!Number.isFinite(value)) return Number.isNaN(value) ? null : FAULT;
    if (formula.type === "text") return pool.textOf(value);
    return formula.type === "boolean" ? value === 1 : value;
  });
}

export const evaluate = (text, columns = {}, allowNulls = true, options = {}) =>
  withEvaluation(text, columns, allowNulls, decoded, options);
