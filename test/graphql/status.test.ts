import { afterAll, beforeAll, expect, test } from "vitest";
import { headrace } from "../support/command.ts";
import { HOUR, NOW } from "../support/engine.ts";
import { freshServer, refOf } from "../support/server.ts";

let server: Awaited<ReturnType<typeof freshServer>>;

beforeAll(async () => {
  server = await freshServer({ clock: () => NOW });
  await server.ddl(`
    CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, customerId STRING REFERENCES customer,
      inverse DOUBLE MAX 0.4 DERIVED AS '1 / k' DEPENDS ON (k FROM kwh),
      current DOUBLE POINT DERIVED AS 'if(k > 0, k, null)' DEPENDS ON (k FROM kwh));
    CREATE TABLE customer (rate DOUBLE INTERVAL BASE_CYCLE 'hour',
      bill DOUBLE DERIVED AS 'k * r' DEPENDS ON (k VIA meter(customerId).kwh FAN SUM, r FROM rate));
    CREATE TABLE grid (total DOUBLE DERIVED DEPENDS ON (k FROM meter[*].kwh FAN SUM OFFSET -1),
      first DOUBLE DERIVED DEPENDS ON (k FROM meter['m1'].kwh))`);
  await server.call(`mutation { componentsCreate(template: "grid", ids: ["g"]) { count } }`);
  await server.write("meter/m1/kwh", [0, HOUR, 2 * HOUR], [0, 0, 1]);
  await server.write("meter/m2/kwh", [0, HOUR, 2 * HOUR], [4, 5, 0]);
  await server.write("customer/c1/rate", [0], [2]);
  await server.write("customer/c2/rate", [0], [2]);
  await server.write("meter/m1/customerId", [0], ["c1"]);
  await server.write("meter/m2/customerId", [0, HOUR], ["c1", null]);
  await server.settle();
});
afterAll(() => server.stop());

const ask = async (path: string, fields: string) =>
  (await server.call(`query ($ref: StreamRef!) { stream(ref: $ref) { ${fields} } }`, { ref: refOf(path) })).stream;

const at = (hour: number) => `1970-01-01T0${hour}:00:00Z`;

test("a stream's extent agrees with its samples, also for a derived point", async () => {
  const fields = "name head tail count modifiedAt";
  const modifiedAt = "2026-01-01T10:20:00Z";
  expect(await ask("meter/m1/kwh", fields)).toEqual({ name: "kwh", head: at(0), tail: at(2), count: 3, modifiedAt });
  expect(await ask("customer/c2/bill", fields)).toMatchObject({ head: null, tail: null, count: 0, modifiedAt: null });
  for (const [path, count] of [
    ["meter/m1/current", 1],
    ["meter/m2/current", 0],
  ]) {
    const point = await ask(path, "head tail count samples { times }");
    const [time] = point.samples.times;
    expect(point.samples.times).toHaveLength(count);
    expect([point.count, point.head, point.tail && Date.parse(point.tail)]).toEqual([count, point.tail, time ?? null]);
  }
});

test("a variable's targets and their ranges can be cut to a stretch of time", async () => {
  const targetsFrom = async (from: string) => {
    const field = `targets(from: "${from}") { stream { component { id } } ranges(from: "${from}") { from to } }`;
    const { derivation } = await ask("customer/c1/bill", `derivation { variables { ${field} } }`);
    return derivation.variables[0].targets.filter(({ stream }) => stream.component.id === "m2");
  };
  const late = new Date(Date.parse(at(1)) - 1).toISOString();
  expect(await targetsFrom(late)).toMatchObject([{ ranges: [{ from: late, to: at(1) }] }]);
  expect(await targetsFrom(at(1))).toEqual([]);
});

test("a derivation shows its settings, its last run and its variables' targets", async () => {
  const { derivation } = await ask(
    "customer/c1/bill",
    `derivation { formula arrival state changesWaiting lastRun { at error } variables { name source function fan fillForward
      targetCount unresolved targets(skip: 1) { stream { component { id } } ranges { from to } } } }`,
  );
  expect(derivation).toMatchObject({ formula: "k * r", arrival: "ALL_ARRIVE", state: "WAITING", changesWaiting: 0 });
  expect(derivation.lastRun).toEqual({ at: "2026-01-01T10:20:00Z", error: null });
  expect(derivation.variables).toMatchObject([
    {
      source: "VIA meter(customerId).kwh",
      fan: "SUM",
      fillForward: false,
      targetCount: 2,
      unresolved: null,
      targets: [{ stream: { component: { id: "m2" } }, ranges: [{ from: at(0), to: at(1) }] }],
    },
    { name: "r", source: "FROM rate", targetCount: 1, targets: [] },
  ]);
  const variablesOf = async (path: string) =>
    (await ask(path, "derivation { variables { source offset unresolved } }")).derivation.variables;
  expect(await variablesOf("grid/g/total")).toEqual([{ source: "FROM meter[*].kwh", offset: -1, unresolved: null }]);
  expect((await variablesOf("customer/c2/bill"))[0].unresolved).toMatch(/^no meter links to customer `c2` yet/);
});

test("a derivation has the precedents and dependents of its stream", async () => {
  const fields = "precedents(skip: 2) { name } dependents { name }";
  const expected = { precedents: [{ name: "rate" }], dependents: [] };
  expect(await ask("customer/c1/bill", `${fields} derivation { ${fields} }`)).toEqual({
    ...expected,
    derivation: expected,
  });
});

test("precedents and dependents nest, and are capped", async () => {
  const names = (streams) => streams.map(({ component, name }) => `${component.id}/${name}`).sort();
  const { precedents } = await ask(
    "customer/c1/bill",
    "precedents { name component { id } dependents { name component { id } } }",
  );
  expect(names(precedents)).toEqual(["c1/rate", "m1/kwh", "m2/kwh"]);
  expect(names(precedents[0].dependents)).toEqual(["c1/bill", "g/first", "g/total", "m1/current", "m1/inverse"]);
  expect(names(precedents[1].dependents)).toEqual(["c1/bill", "g/total", "m2/current", "m2/inverse"]);
  expect(await ask("customer/c1/bill", "precedents(first: 1, skip: 2) { name }")).toEqual({
    precedents: [{ name: "rate" }],
  });
  await expect(ask("customer/c1/bill", "precedents(first: 1001) { name }")).rejects.toMatchObject({
    code: "LIMIT_EXCEEDED",
  });
  await expect(ask("customer/c1/bill", "dependents(skip: -1) { name }")).rejects.toMatchObject({ code: "BAD_VALUE" });
});

async function oneByOne(field: string, filter: string, fields: string) {
  const nodes = [];
  for (let after = null, more = true; more; ) {
    const query = `query ($after: String) { ${field}(${filter} first: 1, after: $after) { nodes { ${fields} } pageInfo { endCursor hasNextPage } } }`;
    const page = (await server.call(query, { after }))[field];
    nodes.push(...page.nodes);
    [after, more] = [page.pageInfo.endCursor, page.pageInfo.hasNextPage];
  }
  return nodes;
}

test("streams are counted and paged by state", async () => {
  const { derivationCounts } = await server.call("{ derivationCounts { state count } }");
  expect(derivationCounts.filter(({ count }) => count > 0)).toEqual([
    { state: "UP_TO_DATE", count: 7 },
    { state: "WAITING", count: 1 },
  ]);
  expect(await oneByOne("derivedStreams", "state: UP_TO_DATE", "name")).toHaveLength(7);
  expect(await oneByOne("derivedStreams", "state: WAITING", "component { id }")).toEqual([{ component: { id: "c1" } }]);
  expect(await oneByOne("derivedStreams", 'state: UP_TO_DATE, template: "grid"', "name")).toEqual([
    { name: "total" },
    { name: "first" },
  ]);
  await expect(server.call('{ notices(after: "x") { nodes { count } } }')).rejects.toMatchObject({ code: "BAD_VALUE" });
});

test("`why` draws the tree and marks the blocker", async () => {
  const { stdout } = await headrace(["why", "customer/c1/bill", "--url", server.url, "--limit", "1"]);
  expect(stdout.split("\n").slice(0, 7)).toEqual([
    `customer/c1/bill  = k * r  WAITING, calculated up to ${at(1)}`,
    "├─ k VIA meter(customerId).kwh",
    `│  ├─ meter/m1/kwh  3 samples, the last at ${at(2)} (linked from ${at(0)})`,
    "│  └─ … and 1 more",
    "└─ r FROM rate",
    `   └─ customer/c1/rate  1 sample, the last at ${at(0)}  <== BLOCKER`,
    "",
  ]);
  expect(stdout).toContain(`customer/c1/rate is behind: it has nothing since ${at(1)}`);
  const json = await headrace(["why", "customer/c1/bill", "--url", server.url, "--json"]);
  expect(JSON.parse(json.stdout).derivation.blocker.stream.name).toBe("rate");
  const missing = await headrace(["why", "customer/c9/bill", "--url", server.url]);
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining("no stream customer/c9/bill") });
});

test("`status` counts streams, and lists those that are stuck or have notices", async () => {
  const { stdout } = await headrace(["status", "--url", server.url]);
  expect(stdout).toMatch(/^UP_TO_DATE +7\n/);
  expect(stdout).toContain("WAITING\n  customer/c1/bill\n    customer/c1/rate is behind");
  expect(stdout).toContain(`  meter/m1/inverse\n    2 rows from ${at(0)} to ${at(2)}: a division by zero`);
  const json = await headrace(["status", "--url", server.url, "--json", "--template", "customer"]);
  expect(JSON.parse(json.stdout)).toMatchObject({
    counts: { WAITING: 1 },
    streams: [{ stream: "customer/c1/bill" }],
    notices: [],
  });
});

test("notices are grouped by stream and cause, paged, and cleared by a repair", async () => {
  const fields = "cause count from to";
  const ofFirst = [
    { cause: "NOT_FINITE", count: 2, from: at(0), to: at(2) },
    { cause: "MISFIT", count: 1, from: at(2), to: at(3) },
  ];
  const ofSecond = { cause: "NOT_FINITE", count: 1, from: at(2), to: at(3) };
  const leftOut = { cause: "LEFT_OUT_NO_LINK", count: 2, from: at(1), to: at(3) };
  expect((await ask("meter/m1/inverse", `derivation { notices { ${fields} } }`)).derivation.notices).toEqual(ofFirst);
  expect(await oneByOne("notices", "", fields)).toEqual([leftOut, ...ofFirst, ofSecond]);
  expect(await oneByOne("notices", "cause: NOT_FINITE", fields)).toEqual([ofFirst[0], ofSecond]);
  await server.write("meter/m1/kwh", [0, HOUR, 2 * HOUR], [5, 5, 5]);
  await server.settle();
  expect(await oneByOne("notices", "", fields)).toEqual([leftOut, ofSecond]);
});
