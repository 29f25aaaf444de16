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

const lossesOf = async (sql) =>
  (await server.call("query ($sql: String!) { ddlPlan(sql: $sql) { removals { cause components samples } } }", { sql }))
    .ddlPlan.removals;

const [JUNE, HOUR] = [Date.UTC(2025, 5), 3_600_000];
const hours = (count: number, from = 0) => Array.from({ length: count }, (_, i) => JUNE + (from + i) * HOUR);

test.each([
  // 2,000 hours in, plus a half: the row that holds that time begins before it, and goes too.
  ["regular", "DERIVED DEPENDS ON (x FROM x)", "2025-08-23T08:30:00Z", 2001 + 1],
  ["daily", "INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (x FROM x FUNCTION SUM)", "2025-08-23T08:30:00Z", 84 + 1],
  // A kicker keeps the row that holds it, on each of three components.
  ["kicker", "INTERVAL BASE_CYCLE 'month' DERIVED AS '1'", "2025-08-23T08:30:00Z", 2 * 3],
])("a plan counts the %s rows that a later EFFECTIVE removes", async (table, clauses, later, samples) => {
  const column = (effective: string) => `y DOUBLE ${clauses} EFFECTIVE '${effective}'`;
  await server.ddl(`CREATE TABLE ${table} (x DOUBLE, ${column("2025-06-01")})`);
  for (const [id, times] of Object.entries({ long: hours(3000), early: hours(1), late: hours(5, 2500) })) {
    await server.write(`${table}/${id}/x`, times, times);
  }
  const rows = async () => {
    await server.settle();
    return (await Promise.all(["long", "early", "late"].map((id) => server.read(`${table}/${id}/y`)))).flat().length;
  };
  const before = await rows();
  const alter = (effective: string) => `ALTER TABLE ${table} ALTER COLUMN ${column(effective)}`;
  expect(await lossesOf(alter("2025-01-01"))).toEqual([]);
  expect(await lossesOf(alter(later))).toEqual([
    { cause: "EFFECTIVE", components: table === "kicker" ? 3 : 2, samples },
  ]);
  await server.ddl(alter(later));
  expect(before - (await rows())).toBe(samples);
});

test("a plan counts the samples that a new type hides, and not those that are hidden already", async () => {
  await server.ddl("CREATE TABLE typed (v STRING)");
  await server.write("typed/a/v", hours(1), ["old"]);
  const alter = (type: string) => `ALTER TABLE typed ALTER COLUMN v ${type}`;
  expect(await lossesOf(alter("DOUBLE"))).toEqual([{ cause: "TYPE", components: 1, samples: 1 }]);
  await server.ddl(alter("DOUBLE"));
  await server.write("typed/a/v", hours(3, 1), [1, 0.5, 0.1]);
  await server.write("typed/b/v", hours(2000), hours(2000).fill(2 ** 31));
  expect(await lossesOf(alter("FLOAT"))).toEqual([{ cause: "TYPE", components: 1, samples: 1 }]);
  expect(await lossesOf(alter("LONG"))).toEqual([{ cause: "TYPE", components: 1, samples: 2 }]);
  expect(await lossesOf(alter("INTEGER"))).toEqual([{ cause: "TYPE", components: 2, samples: 2002 }]);
  expect(await lossesOf(alter("DOUBLE UNIT 'V'"))).toEqual([]);
});

test("a rollup over samples that a new type hides is refused, not given without them", async () => {
  await server.ddl("CREATE TABLE rolled (v DOUBLE ROLLUP SUM)");
  await server.write("rolled/a/v", [...hours(2), ...hours(2, 24)], [1, 0.5, 2, 3]);
  await server.ddl("ALTER TABLE rolled ALTER COLUMN v INTEGER ROLLUP SUM");
  const days = (from: number) =>
    server.call(`{ stream(ref: { template: "rolled", component: "a", stream: "v" }) {
      samples(cycle: "day", from: ${from}) { values } } }`);
  await expect(days(JUNE)).rejects.toMatchObject({
    code: "INCOMPATIBLE_TYPES",
    details: { windows: [{ type: "DOUBLE" }] },
  });
  expect(await days(JUNE + 24 * HOUR)).toEqual({ stream: { samples: { values: [5] } } });
});
