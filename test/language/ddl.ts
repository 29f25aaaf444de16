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
    c STRING REFERENCES customer);
  CREATE TABLE customer (rate DOUBLE, r LONG REFERENCES region);
  CREATE TABLE region (limit DOUBLE)`);
