import { afterAll, expect, test } from "vitest";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);
await server.ddl(`
  CREATE CYCLE 'shift' EVERY 8 HOUR;
  CREATE TABLE meter (kwh DOUBLE, spare DOUBLE, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM kwh))`);
await server.write("meter/a/kwh", [1000, 2000], [1, 2]);
await server.write("meter/b/kwh", [1000], [3]);
await server.write("meter/c/spare", [1000], [4]);
await server.settle();

const PLAN = `query ($sql: String!) { ddlPlan(sql: $sql) {
  statements removedCycles removals { template column components samples } derivations { column isNew }
} }`;
const plan = async (sql) => (await server.call(PLAN, { sql })).ddlPlan;

test("a plan counts what would go, and removes nothing", async () => {
  expect(await plan("DROP TABLE meter; CREATE TABLE meter (kwh DOUBLE); DROP CYCLE 'shift'")).toEqual({
    statements: 3,
    removals: [{ template: "meter", column: null, components: 3, samples: 7 }],
    removedCycles: ["shift"],
    derivations: [],
  });
  for (const change of ["DROP COLUMN twice", "ALTER COLUMN twice DOUBLE"]) {
    const { removals } = await plan(`ALTER TABLE meter ${change}`);
    expect(removals).toEqual([{ template: "meter", column: "twice", components: 2, samples: 3 }]);
  }
  expect(await server.read("meter/b/twice")).toEqual([[1000, 6]]);
});

test("a plan names the columns that would be derived", async () => {
  const alter = (formula) =>
    `ALTER TABLE meter ALTER COLUMN twice DOUBLE DERIVED AS '${formula}' DEPENDS ON (x FROM kwh);`;
  expect((await plan(alter("x * 2"))).derivations).toEqual([]);
  const add = "ALTER TABLE meter ADD COLUMN half DOUBLE DERIVED AS 'x / 2' DEPENDS ON (x FROM kwh)";
  expect((await plan(alter("x * 3") + add)).derivations).toEqual([
    { column: "twice", isNew: false },
    { column: "half", isNew: true },
  ]);
});

test.each([
  "ALTER TABLE meter ADD COLUMN x DUBLE",
  "ALTER TABLE meter DROP COLUMN kwh",
  "ALTER TABLE meter ALTER COLUMN spare DOUBLE POINT",
  "ALTER TABLE meter ADD SCRIPT s LANGUAGE js OUTPUTS (y DOUBLE) DEPENDS ON (x FROM kwh) AS $$ y = ) $$",
])("a plan is refused as applying is: %s", async (sql) => {
  const { code, message } = await server.ddl(sql).catch((error) => error);
  await expect(plan(sql)).rejects.toMatchObject({ code, message });
});

test("the vocabulary has the keywords and functions", async () => {
  const { vocabulary } = await server.call("{ vocabulary { keywords functions { name usage } } }");
  expect(vocabulary.keywords).toEqual(expect.arrayContaining(["ALTER", "FILL_FORWARD", "DOUBLE", "TWA", "WEEK"]));
  expect(vocabulary.functions).toContainEqual({ name: "round", usage: "round(x[, digits])" });
});
