import { expect, test } from "vitest";
import { applyDdl } from "../../api/language/apply.ts";
import { EMPTY_CATALOG, loadCatalog, saveCatalog } from "../../api/language/stored.ts";
import { enginesOnOneDatabase } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const script = (outputs, code = "a = x", more = "") =>
  `SCRIPT s LANGUAGE js ${more} OUTPUTS (${outputs}) DEPENDS ON (x FROM v) AS $$ ${code} $$`;
const BASE = `CREATE TABLE t (v DOUBLE, ${script("a DOUBLE, b DOUBLE", "a = x; // ';--")}, script STRING,
  f DOUBLE DERIVED DEPENDS ON (x FROM a))`;
const applied = (sql) => applyDdl(applyDdl(EMPTY_CATALOG, BASE, 0).catalog, sql, 0).catalog;
const idsOf = (catalog) => Object.fromEntries([...catalog.columns.values()].map(({ name, id }) => [name, id]));

test("outputs that stay keep their ids through ALTER SCRIPT and through storage", () => {
  const { b, ...before } = idsOf(applied(""));
  const altered = applied(`ALTER TABLE t ALTER ${script("c STRING, a DOUBLE UNIT 'm'")}`);
  expect(idsOf(altered)).toEqual({ ...before, c: altered.nextId - 1 });
  expect(idsOf(loadCatalog(saveCatalog(altered)))).toEqual(idsOf(altered));
  expect(Object.keys(idsOf(applied("ALTER TABLE t DROP COLUMN f; ALTER TABLE t DROP SCRIPT s")))).toEqual([
    "v",
    "script",
  ]);
});

test.each([
  ["DROP SCRIPT s", "IN_USE", /`t.f` uses it/],
  [`ALTER ${script("b DOUBLE")}`, "IN_USE", /cannot drop `t.a`/],
  ["DROP COLUMN b", "BAD_DEFINITION", /write DROP SCRIPT s/],
  ["ALTER COLUMN b DOUBLE", "BAD_DEFINITION", /write ALTER SCRIPT s/],
  ["DROP SCRIPT z", "BAD_DEFINITION", /no script `z`/],
  [`ADD ${script("c DOUBLE")}`, "BAD_DEFINITION", /already has a script `s`/],
  [`ALTER ${script("a DOUBLE, v DOUBLE")}`, "BAD_DEFINITION", /already has a stream `v`/],
  [`ALTER ${script("a DOUBLE, x DOUBLE")}`, "BAD_DEFINITION", /already has a `x`/],
  [`ALTER ${script("a DOUBLE", "", "PAGE 'day'")}`, "BAD_DEFINITION", /PAGE needs SERIES/],
  [`ALTER ${script("a DOUBLE", "", "SERIES ALLOW_NULLS")}`, "BAD_DEFINITION", /remove ALLOW_NULLS/],
  [`ALTER ${script("a DOUBLE").replace("js", "ruby")}`, "BAD_DEFINITION", /write JS or PYTHON/],
  [`ALTER ${script("a DOUBLE").replace("FROM v", "FROM v, p FROM a OFFSET -1")}`, "BAD_DEFINITION", /in `state`/],
  [`ALTER ${script("a DOUBLE").slice(0, -2)}`, "BAD_DEFINITION", /begins and ends with `\$\$`/],
])("%s is refused", (change, code, message) => {
  expect(() => applied(`ALTER TABLE t ${change}`)).toThrow(
    expect.objectContaining({ code, message: expect.stringMatching(message) }),
  );
});

test("code that would hide an output is refused, and so is Python until the operator allows it", async () => {
  const { engine } = await open("CREATE TABLE u (v DOUBLE)");
  await expect(engine.applyDdl(`ALTER TABLE u ADD ${script("a DOUBLE", "const a = x")}`)).rejects.toThrow(
    /SyntaxError/,
  );
  await expect(
    engine.applyDdl(`ALTER TABLE u ADD ${script("a DOUBLE").replace("js", "python")}`),
  ).rejects.toMatchObject({
    code: "BAD_DEFINITION",
    message: expect.stringMatching(/whatever the server's user can.*HEADRACE_PYTHON/),
  });
  expect([...(await engine.catalog()).templates.get("u").columns.keys()]).toEqual(["v"]);
});

test("an edited script derives its history again", async () => {
  const { engine, write, settled } = await open(`CREATE TABLE e (v DOUBLE, ${script("a DOUBLE")})`);
  await write("e/1/v", [5], [2]);
  expect(await settled("e/1/a")).toEqual([[5, 2]]);
  await engine.applyDdl(`ALTER TABLE e ALTER ${script("a DOUBLE, b BOOLEAN", "a = x * 3; b = time === 5")}`);
  expect([await settled("e/1/a"), await settled("e/1/b")]).toEqual([[[5, 6]], [[5, true]]]);
});
