import { pino } from "pino";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { MAX_PAGE_SIZE, MAX_SAMPLES_PER_READ, MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { createHandler } from "../../api/server/handler.ts";
import { listen } from "../../api/server/listen.ts";
import { accessTo } from "../support/access.ts";
import { freshDatabase } from "../support/database.ts";
import { clientOf, freshServer, refOf } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);
await server.ddl(`CREATE TABLE probe (x DOUBLE) WITH (AHEAD = 'P10000Y'); CREATE TABLE customer (rate DOUBLE);
  CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' UNIT 'kWh', owner STRING REFERENCES customer,
    twice DOUBLE DERIVED AS 'k * 2' DEPENDS ON (k FROM kwh)) WITH (TIMEZONE_ID = 'Europe/London')`);
const refusal = (code) => ({ code });

test.each([
  ["2024-02-29T10:30:00.5+05:30", Date.UTC(2024, 1, 29, 5, 0, 0, 500)],
  ["1969-12-31t23:59:59.999000z", -1],
  ["2025-01-01T00:00:00-00:30", Date.UTC(2025, 0, 1, 0, 30)],
  ["0001-01-01T00:00:00Z", MIN_TIME],
  [MAX_TIME, MAX_TIME],
])("%j is a time", async (given, time) => {
  await server.write(`probe/${time}/x`, [given], [1]);
  expect(await server.read(`probe/${time}/x`)).toEqual([[time, 1]]);
});

test.each([
  "2025-02-29T00:00:00Z",
  "2025-04-31T00:00:00Z",
  "2025-06-01T24:00:00Z",
  "2025-06-01T10:00:00",
  "2025-06-01T10:00Z",
  "2025-06-01T10:00:00.0001Z",
  "2025-06-01",
  "0001-01-01T00:00:00+01:00",
  "1748736000000",
  1.5,
  MIN_TIME - 1,
  MAX_TIME + 1,
  null,
  true,
])("%j is not a time, and nothing of its write is stored", async (time) => {
  await expect(server.write("probe/bad/x", [0, time], [1, 2])).rejects.toMatchObject(refusal("BAD_VALUE"));
  await expect(server.read("probe/bad/x")).rejects.toMatchObject(refusal("NOT_FOUND"));
});

test("scalars may be written in the query, and samples are paged", async () => {
  const ref = '{ template: "meter", component: "m1", stream: "kwh" }';
  const writing = (series) => server.call(`mutation { samplesWrite(series: [{ ref: ${ref}, ${series} }]) { count } }`);
  expect(await writing('start: "2025-06-01T00:00:00Z", values: [1.5, null, 3]')).toEqual({
    samplesWrite: { count: 3 },
  });
  await expect(writing('start: "June", values: [1]')).rejects.toMatchObject(refusal("BAD_VALUE"));
  await expect(writing("times: [0], values: 1")).rejects.toMatchObject(refusal("BAD_VALUE"));
  await expect(writing("times: [1], values: [1]")).rejects.toMatchObject(refusal("OFF_GRID"));
  await server.settle();
  const fields = "{ samples(first: 1) { times values next } derivation { state calculatedUpTo error } }";
  const page = { times: [Date.UTC(2025, 5, 1)], next: "2025-06-01T02:00:00Z" };
  expect(
    await server.call(`{ written: stream(ref: ${ref}) ${fields} derived: stream(ref: ${ref.replace("kwh", "twice")}) ${fields}
      missing: stream(ref: ${ref.replace("m1", "m2")}) ${fields} }`),
  ).toEqual({
    written: { samples: { ...page, values: [1.5] }, derivation: null },
    derived: {
      samples: { ...page, values: [3] },
      derivation: { state: "UP_TO_DATE", calculatedUpTo: "2025-06-01T03:00:00Z", error: null },
    },
    missing: null,
  });
});

test("a wrong definition comes with its place", async () => {
  await expect(server.ddl("CREATE TABLE t (\n  x DUBBLE)")).rejects.toMatchObject({
    code: "BAD_DEFINITION",
    details: { line: 2, column: 5 },
  });
});

test("a template shows its definition", async () => {
  const { template } = await server.call(
    '{ template(name: "meter") { zone ddl columns { name type kind cycle unit references derived } } }',
  );
  expect(template).toMatchObject({ zone: "Europe/London", ddl: expect.stringContaining("CREATE TABLE meter") });
  expect(template.columns.map(Object.values)).toEqual([
    ["kwh", "DOUBLE", "INTERVAL", "hour", "kWh", null, false],
    ["owner", "STRING", "REGULAR", null, null, "customer", false],
    ["twice", "DOUBLE", "INTERVAL", "hour", null, null, true],
  ]);
});

test("templates and components are paged", async () => {
  async function pagesOf(field, filter, key) {
    const pages = [];
    for (let after = null, more = true; more; ) {
      const { page } = await server.call(
        `query ($after: String) { page: ${field}(${filter} first: 2, after: $after) {
          nodes { ${key} } pageInfo { hasNextPage endCursor } } }`,
        { after },
      );
      pages.push(page.nodes.map((node) => node[key]));
      ({ endCursor: after, hasNextPage: more } = page.pageInfo);
    }
    return pages;
  }
  await server.call('mutation { componentsCreate(template: "customer", ids: ["a", "b", "c", "d"]) { count } }');
  expect(await pagesOf("templates", "", "name")).toEqual([["probe", "customer"], ["meter"]]);
  expect((await pagesOf("components", 'template: "customer"', "id")).map(String)).toEqual(["a,b", "c,d"]);
});

test("pages have bounds", async () => {
  await server.write("probe/paged/x", [0], [1]);
  const list = (args) => server.call(`{ components(${args}) { nodes { id } } }`);
  const samples = (args) =>
    server.call(`query ($ref: StreamRef!) { stream(ref: $ref) { samples(${args}) { next } } }`, {
      ref: refOf("probe/paged/x"),
    });
  await list(`first: ${MAX_PAGE_SIZE}`);
  await samples(`first: ${MAX_SAMPLES_PER_READ}`);
  await expect(list(`first: ${MAX_PAGE_SIZE + 1}`)).rejects.toMatchObject(refusal("LIMIT_EXCEEDED"));
  await expect(samples(`first: ${MAX_SAMPLES_PER_READ + 1}`)).rejects.toMatchObject(refusal("LIMIT_EXCEEDED"));
  await expect(list("first: 0")).rejects.toMatchObject(refusal("BAD_VALUE"));
  await expect(list('after: "x"')).rejects.toMatchObject(refusal("BAD_VALUE"));
  await expect(samples("from: 2, to: 1")).rejects.toMatchObject(refusal("BAD_VALUE"));
});

test("our own failure is logged, and masked", async () => {
  const lines: string[] = [];
  const log = pino({}, { write: (line) => lines.push(line) });
  const { database, drop } = await freshDatabase();
  const engine = await openEngine(database, { clock: Date.now, log });
  const broken = await listen(createHandler(engine, await accessTo(database), log), 0);
  onTestFinished(() => broken.close().then(() => engine.close().then(drop)));
  await database.maintain("ALTER TABLE catalog RENAME TO mislaid");
  await expect(clientOf(broken.url).ddl("CREATE TABLE t (x DOUBLE)")).rejects.toMatchObject({
    code: "INTERNAL_SERVER_ERROR",
    message: "Unexpected error. The server's log has the details.",
  });
  expect(lines.find((line) => line.includes("A request failed"))).toContain("does not exist");
});
