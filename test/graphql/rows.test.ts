import { afterAll, beforeAll, expect, test } from "vitest";
import { HOUR } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";
import { freshServer, refOf } from "../support/server.ts";

let server: Awaited<ReturnType<typeof freshServer>>;
beforeAll(async () => {
  server = await freshServer({ maxIntervals: 16 });
});
afterAll(() => server.stop());

const START = Date.UTC(2025, 5, 1);
const RESULT = "{ count overwritten warning settled }";

const writeRows = async (template: string, components: unknown, times: unknown[], columns: object, waitMs?: number) =>
  (
    await server.call(
      `mutation ($template: String!, $components: Ids!, $times: Times!, $columns: [ColumnInput!]!, $waitMs: Int) {
        rowsWrite(template: $template, components: $components, times: $times, columns: $columns, waitMs: $waitMs) ${RESULT} }`,
      {
        template,
        components,
        times,
        waitMs,
        columns: Object.entries(columns).map(([stream, values]) => ({ stream, values })),
      },
    )
  ).rowsWrite;

const writeSeries = async (series: object[]) =>
  (await server.call(`mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) ${RESULT} }`, { series }))
    .samplesWrite;

async function samplesOf(path: string): Promise<[number, unknown][]> {
  const query = "query ($ref: StreamRef!) { stream(ref: $ref) { samples { times values } } }";
  const { times = [], values = [] } = (await server.call(query, { ref: refOf(path) })).stream?.samples ?? {};
  return times.map((time, i) => [time, values[i]]);
}

test("random tables of rows, and series that share their commits, equal a Map, and their dependents follow", async () => {
  await server.ddl(`CREATE TABLE r (n DOUBLE, h INTEGER INTERVAL BASE_CYCLE 'hour', word STRING,
    twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM n))`);
  const random = seeded(1);
  const VALUES = { n: () => random(1000) / 10, h: () => random(9), word: () => `w${random(5)}` };
  const model = new Map<string, Map<number, unknown>>();
  const put = (path: string, time: number, value: unknown) =>
    model.set(path, (model.get(path) ?? new Map()).set(time, value));
  for (let round = 0; round < 60; round++) {
    const length = 1 + random(80);
    const components = listOf(random(6) ? length : 1, () => `c${random(40)}`);
    const times = listOf(random(2) ? length : 1, () => START + (round - (random(5) ? 0 : random(30))) * HOUR);
    const columns = Object.entries(VALUES).map(
      ([stream, value]) => [stream, listOf(length, () => (random(5) ? value() : null))] as const,
    );
    let count = 0;
    for (const [stream, values] of columns) {
      for (const [row, value] of values.entries()) {
        if (value === null) continue;
        put(`r/${components[row] ?? components[0]}/${stream}`, times[row] ?? times[0], value);
        count++;
      }
    }
    // The removal is of a time that the rows lack, so their order does not matter.
    const [path, time] = [`r/${components[0]}/n`, START + (round - 31) * HOUR];
    model.get(path)?.delete(time);
    const [result] = await Promise.all([
      writeRows("r", components, times, Object.fromEntries(columns)),
      writeSeries([{ ref: refOf(path), times: [time], values: [null] }]),
      writeSeries([{ ref: refOf("r/lone/n"), times: [time], values: [round] }]),
    ]);
    put("r/lone/n", time, round);
    expect(result.count).toBe(count);
  }
  await server.settle();
  for (const [path, samples] of model) {
    const expected = [...samples].sort((a, b) => a[0] - b[0]);
    expect(await samplesOf(path), path).toEqual(expected);
    if (!path.endsWith("/n")) continue;
    expect(await samplesOf(path.replace(/n$/, "twice"))).toEqual(
      expected.map(([time, value]) => [time, 2 * Number(value)]),
    );
  }
});

test("thousands of rows make their components, and a wait covers what depends on them", async () => {
  await server.ddl("CREATE TABLE many (n DOUBLE, more DOUBLE DERIVED AS 'x + 1' DEPENDS ON (x FROM n))");
  const ids = listOf(4500, (i) => `m${i}`);
  await writeRows("many", [...ids, "blank"], [START], { n: [...ids.keys(), null] });
  const reversed = { n: [...ids.keys()].reverse() };
  expect(await writeRows("many", ids.toReversed(), [START + 1], reversed, 60_000)).toMatchObject({
    count: 4500,
    settled: true,
  });
  for (const i of [0, 4095, 4096, 4499]) {
    expect(await samplesOf(`many/m${i}/more`)).toEqual([START, START + 1].map((time) => [time, i + 1]));
  }
  expect(await server.call(`{ component(template: "many", id: "blank") { id } }`)).toEqual({ component: null });
});

test("rows are refused as the same series would be, and then nothing is stored", async () => {
  await server.ddl(`CREATE TABLE no (ok DOUBLE, n INTEGER MAX 9, h DOUBLE INTERVAL BASE_CYCLE 'day', j JSON,
      d DOUBLE DERIVED AS 'x' DEPENDS ON (x FROM n));
    CREATE TABLE shut (ok DOUBLE, n DOUBLE) WITH (AUTO_CREATE = false)`);
  await server.call(`mutation { componentsCreate(template: "no", ids: ["east"]) { count }
    componentsUpdate(template: "no", updates: [{ id: "east", zone: "Asia/Tokyo" }]) { count } }`);
  const refusalOf = (write: Promise<unknown>) =>
    write.then(
      () => expect.unreachable(),
      ({ code, message }) => ({ code, message }),
    );
  for (const [template, component, stream, time, value] of [
    ["no", "b", "n", START, 10],
    ["no", "b", "n", START, "high"],
    ["no", "b", "n", START / 1000, 1],
    ["no", "b", "n", Date.UTC(2300, 0), 1],
    ["no", "b", "h", START + HOUR, 1],
    ["no", "east", "h", START, 1],
    ["no", "", "n", START, 1],
    ["no", "b", "nn", START, 1],
    ["shut", "b", "n", START, 1],
    ["none", "b", "n", START, 1],
  ] as const) {
    const columns = { ok: [template === "no" ? 1 : null, null], [stream]: [null, value] };
    expect(await refusalOf(writeRows(template, ["a", component], [START, time], columns))).toEqual(
      await refusalOf(writeSeries([{ ref: { template, component, stream }, times: [time], values: [value] }])),
    );
  }
  const refusals = [
    [["a"], [START], { d: [1] }, "READ_ONLY", "no.d is derived"],
    [["a", "b"], [START], { n: [1, 2, 3] }, "BAD_VALUE", "3 rows but 2 `components`"],
    [["a"], [], { n: [1, 2] }, "BAD_VALUE", "2 rows but 0 `times`"],
    [["a"], [START], { ok: [1], n: [1, 2] }, "BAD_VALUE", "1 rows but 2 values of `n`"],
    [[7], [START], { n: [1] }, "BAD_VALUE", "7 is not an id"],
  ] as const;
  for (const [components, times, columns, code, message] of refusals) {
    expect(await refusalOf(writeRows("no", components, [...times], columns))).toEqual({
      code,
      message: expect.stringContaining(message),
    });
  }
  const rounded = `mutation { rowsWrite(template: "no", components: ["a"], times: [${START}],
    columns: [{ stream: "j", values: [9007199254740993] }]) { count } }`;
  expect(await refusalOf(server.call(rounded))).toMatchObject({ code: "BAD_VALUE" });
  expect(await samplesOf("no/a/ok")).toEqual([]);
  await writeRows("no", ["a"], [START, "1970-01-20T00:00:00Z"], { ok: [1, 2] });
  expect(await samplesOf("no/a/ok")).toHaveLength(2);
});

test("rows count overwritten amounts, move links and mark stray samples", async () => {
  await server.ddl(`CREATE TABLE owner (rate DOUBLE);
    CREATE TABLE m (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' SNAP ROLLUP SUM, v DOUBLE, owner LONG REFERENCES owner,
      price DOUBLE DERIVED AS 'x * r' DEPENDS ON (x FROM v, r VIA owner.owner.rate FILL_FORWARD))`);
  expect(await writeRows("m", ["a"], [START + 1, START + 2], { kwh: [1, 2] })).toMatchObject({
    count: 2,
    overwritten: 1,
  });
  await writeRows("owner", ["1", "2"], [START], { rate: [10, 20] });
  await writeRows("m", ["a"], [START, START + 1, START + 2], { v: [1, 1, 1], owner: [1, null, 2] }, 60_000);
  expect((await samplesOf("m/a/price")).map(([, value]) => value)).toEqual([10, 10, 20]);
  await writeRows("m", ["a"], [Date.UTC(2010, 0)], { v: [1] });
  const { stream } = await server.call("query ($ref: StreamRef!) { stream(ref: $ref) { notices { cause } } }", {
    ref: refOf("m/a/v"),
  });
  expect(stream.notices).toEqual([{ cause: "STRAY_SAMPLE" }]);
});
