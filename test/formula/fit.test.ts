import { expect, test } from "vitest";
import { fitRows } from "../../api/engine/evaluate/formula/fit.ts";
import { MAX_JSON_DEPTH, MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { inCore, scratch } from "../../core-wasm/host.ts";
import { TextPool } from "../../core-wasm/pool.ts";

const listing = (...values) => values.map((value) => ({ value, name: null }));
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const TENTH = Math.fround(0.1);

test.each([
  [{ type: "DOUBLE", min: 0, max: 5 }, [0, 5, -1, 5.5], [0, 5], [2, 3]],
  [{ type: "FLOAT", min: 0.1, max: 0.1 }, [0.1, TENTH, 0.11], [TENTH, TENTH], [2]],
  [{ type: "INTEGER", values: listing(1, 3) }, [1, 2, 3], [1, 3], [1]],
  [{ type: "STRING", values: listing("on") }, ["off", "on"], ["on"], [0]],
  [{ type: "DATETIME" }, [MIN_TIME, MAX_TIME, MIN_TIME - 1, MAX_TIME + 1, 0.5], [MIN_TIME, MAX_TIME], [2, 3, 4]],
  [{ type: "JSON" }, ['{ "a": 1 }', "null", "{", "1e999", nested(MAX_JSON_DEPTH + 1)], ['{"a":1}'], [2, 3, 4]],
  [{ type: "FLOAT[]", max: 1 }, ["[0.1]", "[2]", '["1"]', "1"], [`[${TENTH}]`], [1, 2, 3]],
])("a column of %j keeps what a write would", (column, given, kept, misfits) => {
  const pool = new TextPool();
  const isText = typeof given[0] === "string";
  scratch(() => {
    const result = inCore(given.map((value) => (isText ? pool.numberOf(value) : value)));
    const times = inCore(given.map((_, row) => row));
    const { values, faults } = fitRows(times, result, { min: null, max: null, values: null, ...column }, pool);
    expect(Array.from(values, (cell) => (isText ? pool.textOf(cell) : cell))).toEqual(kept);
    expect([...faults.misfit]).toEqual(misfits);
  });
});
