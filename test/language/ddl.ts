import { expect } from "vitest";
import { applyDdl } from "../../api/language/apply.ts";
import { EMPTY_CATALOG } from "../../api/language/stored.ts";

export const NOW = Date.parse("2025-06-01T10:30:00Z");

export const apply = (sql, catalog = EMPTY_CATALOG, now = NOW) => applyDdl(catalog, sql, now).catalog;

export const columnOf = (catalog, table, name) => catalog.templates.get(table).columns.get(name);

export const FLEET = apply(`
  CREATE TABLE meter (
    kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM UNIT 'kWh',
    kw DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP AVG,
    plain DOUBLE INTERVAL BASE_CYCLE 'hour',
    price DOUBLE INTERVAL BASE_CYCLE 'month',
    volts FLOAT,
    state STRING,
    gain DOUBLE POINT,
    spectrum FLOAT[],
    c STRING REFERENCES customer);
  CREATE TABLE customer (rate DOUBLE, r LONG REFERENCES region);
  CREATE TABLE region (limit DOUBLE)`);

/** `§` marks where the refusal must point. */
export function expectRefusal(marked, words, { code = "BAD_DEFINITION", catalog = FLEET } = {}) {
  const lines = marked.slice(0, marked.indexOf("§")).split("\n");
  const [line, column] = [lines.length, lines.at(-1).length + 1];
  const attempt = () => apply(marked.replace("§", ""), catalog);
  expect(attempt).toThrow(words);
  expect(attempt).toThrow(`line ${line}, column ${column}: `);
  expect(attempt).toThrow(expect.objectContaining({ code, details: { line, column } }));
}

export const addColumn = (definition) => `ALTER TABLE meter\n  ADD COLUMN out ${definition}`;
export const addVariable = (variable) => addColumn(`DOUBLE DERIVED DEPENDS ON (${variable})`);
