import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR, refused } from "../support/engine.ts";

const open = enginesOnOneDatabase();

test("what another definition reads cannot be dropped before it", async () => {
  const { engine } = await open(`CREATE TABLE owner (rate DOUBLE);
    CREATE TABLE owned (o STRING REFERENCES owner, rate DOUBLE DERIVED DEPENDS ON (r VIA o.owner.rate))`);
  for (const sql of ["ALTER TABLE owner DROP COLUMN rate", "ALTER TABLE owned DROP COLUMN o", "DROP TABLE owner"])
    await refused(engine.applyDdl(sql), "IN_USE");
  await engine.applyDdl("DROP TABLE owned; DROP TABLE owner");
  expect((await engine.catalog()).templates.has("owner")).toBe(false);
});

test.each([
  ["kind", "ALTER COLUMN v DOUBLE"],
  ["cycle", "ALTER COLUMN v DOUBLE INTERVAL BASE_CYCLE 'hour'"],
  ["zone", "SET (TIMEZONE_ID = 'Asia/Tokyo')"],
  ["source", "ALTER COLUMN v DOUBLE DERIVED DEPENDS ON (w FROM w)"],
])("a stream's %s cannot change while it holds written samples", async (table, change) => {
  const { engine, write, remove, read } = await open(
    `CREATE TABLE of_${table} (v DOUBLE INTERVAL BASE_CYCLE 'day', w DOUBLE INTERVAL BASE_CYCLE 'day')`,
  );
  const [path, sql] = [`of_${table}/a/v`, `ALTER TABLE of_${table} ${change}`];
  await write(path, [0], [1]);
  await refused(engine.applyDdl(sql), "IN_USE");
  expect(await read(path)).toEqual([[0, 1]]);
  await remove(path);
  expect(await engine.applyDdl(sql)).toBe(1);
});

test("refused DDL undoes the statements before it", async () => {
  const { engine, write, read } = await open("CREATE TABLE kept (a DOUBLE, b DOUBLE)");
  await write("kept/x/a", [0], [1]);
  await write("kept/x/b", [0], [2]);
  const sql = "ALTER TABLE kept DROP COLUMN a; ALTER TABLE kept ALTER COLUMN b DOUBLE INTERVAL BASE_CYCLE 'day'";
  await refused(engine.applyDdl(sql), "IN_USE");
  expect(await read("kept/x/a")).toEqual([[0, 1]]);
});

test("a column or a table that is dropped and made again starts empty", async () => {
  const { engine, write, read, find } = await open("CREATE TABLE again (a DOUBLE, b DOUBLE)");
  await write("again/x/a", [0], [1]);
  await engine.applyDdl("ALTER TABLE again DROP COLUMN a; ALTER TABLE again ADD COLUMN a DOUBLE");
  expect(await read("again/x/a")).toEqual([]);
  await engine.applyDdl("DROP TABLE again; CREATE TABLE again (a DOUBLE)");
  expect(await find("again/x/a")).toBeNull();
});

test("an edited formula, cycle or zone reaches every dependent, from any engine", async () => {
  const { write, settled } = await open(`CREATE TABLE edited (v DOUBLE ROLLUP SUM,
    total DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED DEPENDS ON (v FROM v),
    next DOUBLE DERIVED AS 't + 1' DEPENDS ON (t FROM total))`);
  const { engine: other } = await open("");
  await write("edited/a/v", [0, 20 * HOUR], [1, 2]);
  const next = async () => (await settled("edited/a/next")).flat();
  expect(await next()).toEqual([0, 2, 20 * HOUR, 3]);
  await other.applyDdl(
    "ALTER TABLE edited ALTER COLUMN total DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED AS 'v * 10' DEPENDS ON (v FROM v)",
  );
  expect(await next()).toEqual([0, 31]);
  await other.applyDdl("ALTER TABLE edited SET (TIMEZONE_ID = 'Asia/Tokyo')");
  expect(await next()).toEqual([-9 * HOUR, 11, 15 * HOUR, 21]);
});

test("a derived column that becomes a written one loses its rows, and so do its dependents", async () => {
  const { engine, write, settled } = await open(`CREATE TABLE freed (v DOUBLE,
    copy DOUBLE DERIVED DEPENDS ON (v FROM v), twice DOUBLE DERIVED AS 'c * 2' DEPENDS ON (c FROM copy))`);
  await write("freed/a/v", [0], [1]);
  expect(await settled("freed/a/twice")).toEqual([[0, 2]]);
  await engine.applyDdl("ALTER TABLE freed ALTER COLUMN copy DOUBLE");
  expect(await settled("freed/a/twice")).toEqual([]);
  await write("freed/a/copy", [5], [4]);
  expect(await settled("freed/a/twice")).toEqual([[5, 8]]);
});

test("old samples keep their type: they promote, or are read window by window", async () => {
  const { engine, write, page } = await open("CREATE TABLE retyped (v INTEGER)");
  const path = "retyped/a/v";
  await write(path, [0], [1]);
  await engine.applyDdl("ALTER TABLE retyped ALTER COLUMN v DOUBLE");
  await write(path, [1000], [1.5]);
  expect((await page(path)).values).toEqual([1, 1.5]);
  await engine.applyDdl("ALTER TABLE retyped ALTER COLUMN v STRING");
  await write(path, [2000], ["two"]);
  const windows = [
    { from: "1970-01-01T00:00:00Z", to: "1970-01-01T00:00:01.001Z", type: "DOUBLE" },
    { from: "1970-01-01T00:00:02Z", to: "1970-01-01T00:00:02.001Z", type: "STRING" },
  ];
  await expect(page(path)).rejects.toMatchObject({ code: "INCOMPATIBLE_TYPES", details: { windows } });
});
