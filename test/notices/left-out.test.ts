// Samples that no fan takes, on meters that derive nothing themselves.
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { RESTRUCTURING } from "../../db/connection/openings.ts";
import { HOUR } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { DAY, findingsOf, hours, JUNE, scenes } from "./scene.ts";

const scene = scenes();

const summing = (input: string, options = "", clauses = "") => `
  CREATE TABLE meter (x DOUBLE ${input}, customerId STRING REFERENCES customer);
  CREATE TABLE customer (total DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED ${clauses}
    DEPENDS ON (x VIA meter(customerId).x FAN SUM ${options}))`;

const HOURLY = "INTERVAL BASE_CYCLE 'hour' ROLLUP SUM";

test("readings with no link, a link that names nobody and a link that has ended", async () => {
  const { engine, write, remove, noticed, messages } = await scene(summing(HOURLY));
  await write("meter/m/x", hours(0, 1, 2, 3), [1, 1, 1, 1]);
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 4"]);
  await engine.createComponents("customer", ["c1"]);
  await write("meter/m/customerId", hours(0), ["C1"]);
  expect(await noticed()).toEqual(["meter/m/x leftOutUnknownTarget 4"]);
  expect((await messages("meter/m/x"))[0]).toMatch(/^meter\/m\/customerId names customer `C1`.*did you mean `c1`\?$/);
  await write("meter/m/customerId", hours(0, 4), ["c1", null]);
  expect(await noticed()).toEqual([]);
  await write("meter/m/x", hours(4, 5), [1, 1]);
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 2"]);
  expect((await messages("meter/m/x"))[0]).toMatch(/^meter\/m\/customerId ended at 2025-06-01T04:00:00Z/);
  await remove("meter/m/x", { from: JUNE + 4 * HOUR, to: Infinity });
  expect(await noticed()).toEqual([]);
  await engine.deleteComponents("customer", ["c1"]);
  expect(await noticed()).toEqual(["meter/m/x leftOutUnknownTarget 4"]);
  await engine.createComponents("customer", ["c1"]);
  expect(await noticed()).toEqual([]);
});

test("notices follow the definitions, and a copy has its own", async () => {
  const { engine, write, noticed } = await scene(`CREATE TABLE customer (name STRING);
    CREATE TABLE meter (x DOUBLE ${HOURLY}, customerId STRING REFERENCES customer)`);
  const apply = (ddl: string) => engine.applyDdl(ddl).then(noticed);
  const total = "COLUMN total DOUBLE DERIVED DEPENDS ON (x VIA meter(customerId).x FAN SUM)";
  await write("meter/m/x", hours(0, 1, 2), [1, 1, 1]);
  expect(await noticed()).toEqual([]);
  expect(await apply(`ALTER TABLE customer ADD ${total}`)).toEqual(["meter/m/x leftOutNoLink 3"]);
  await engine.copyComponent({ template: "meter", id: "m", newId: "n", folder: null, withSamples: true });
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 3", "meter/n/x leftOutNoLink 3"]);
  await engine.deleteComponents("meter", ["n"]);
  expect(await apply(`ALTER TABLE customer ALTER ${total} EFFECTIVE '2025-06-01T02:00'`)).toEqual([
    "meter/m/x leftOutNoLink 1",
  ]);
  expect(await apply("ALTER TABLE meter ALTER COLUMN customerId STRING REFERENCES customer OPTIONAL")).toEqual([]);
  expect(await apply("ALTER TABLE meter ALTER COLUMN customerId STRING REFERENCES customer")).toHaveLength(1);
  expect(await apply("ALTER TABLE customer DROP COLUMN total")).toEqual([]);
});

test("a break further up names its link, and a derived stream can be left out too", async () => {
  const { engine, write, noticed, messages } = await scene(`
    CREATE TABLE meter (kwh DOUBLE ${HOURLY}, siteId STRING REFERENCES site,
      mwh DOUBLE ROLLUP SUM DERIVED AS 'k / 1000' DEPENDS ON (k FROM kwh));
    CREATE TABLE site (regionId STRING REFERENCES region);
    CREATE TABLE region (total DOUBLE DERIVED DEPENDS ON (m VIA site(regionId).meter(siteId).mwh FAN SUM))`);
  await engine.createComponents("region", ["r"]);
  await write("meter/m/siteId", hours(0), ["s"]);
  await write("meter/m/kwh", hours(0, 1), [1, 1]);
  expect(await noticed()).toEqual(["meter/m/mwh leftOutUnknownTarget 2"]);
  await engine.createComponents("site", ["s"]);
  expect(await noticed()).toEqual(["meter/m/mwh leftOutNoLink 2"]);
  await write("site/s/regionId", hours(0, 2), ["r", null]);
  expect(await noticed()).toEqual([]);
  await write("meter/m/kwh", hours(2), [1]);
  expect(await noticed()).toEqual(["meter/m/mwh leftOutNoLink 1"]);
  expect((await messages("meter/m/mwh"))[0]).toMatch(/^site\/s\/regionId ended at 2025-06-01T02:00:00Z/);
});

test.each([
  ["", 1],
  ["NO_SPREAD", 0],
])(
  "a register's readings at the ends of a link are healthy, and a vacancy between two is not: %s",
  async (option, count) => {
    const { engine, write, noticed } = await scene(summing("COUNTER ROLLUP DELTA", option));
    await engine.createComponents("customer", ["c"]);
    await write("meter/m/customerId", hours(0, 10), ["c", null]);
    await write("meter/m/x", hours(0, 10), [100, 110]);
    expect(await noticed()).toEqual([]);
    await write("meter/m/customerId", hours(4, 6), [null, "c"]);
    expect(await noticed()).toEqual(listOf(count, () => "meter/m/x leftOutNoLink 1"));
    await write("meter/m/x", hours(11), [111]);
    expect(await noticed()).toEqual([`meter/m/x leftOutNoLink ${count + 1}`]);
  },
);

test("a level from before its link fills forward, so only the ones before it are left out", async () => {
  const { engine, write, noticed } = await scene(summing("", "FUNCTION LAST FILL_FORWARD"));
  await engine.createComponents("customer", ["c"]);
  await write("meter/m/customerId", hours(0), ["c"]);
  await write("meter/m/x", hours(-9), [1]);
  expect(await noticed()).toEqual([]);
  await write("meter/m/x", hours(-3), [2]);
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 1"]);
});

test("a month's total is left out in part if some of the month is unlinked", async () => {
  const { engine, write, noticed } = await scene(summing("INTERVAL BASE_CYCLE 'month' ROLLUP SUM", "SPREAD"));
  await engine.createComponents("customer", ["c"]);
  await write("meter/m/customerId", [JUNE + 9 * DAY], ["c"]);
  await write("meter/m/x", [JUNE, JUNE + 30 * DAY], [30, 31]);
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 1"]);
});

test("a long history is checked in steps, and `verify` finds a notice that is gone", async () => {
  const { engine, database, write, noticed } = await scene(summing(HOURLY), { maxIntervals: 4 });
  await write(
    "meter/m/x",
    hours(...listOf(100, (i) => i)),
    listOf(100, () => 1),
  );
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 100"]);
  expect(await findingsOf(engine)).toEqual([]);
  await database.transaction(RESTRUCTURING, async (tx) => {
    for (const table of ["head_packs", "chunks"])
      await tx.execute(sql`delete from ${sql.raw(table)} where column_id < 0`);
  });
  const findings = await findingsOf(engine);
  expect(new Set(findings.map(({ kind, stream }) => `${kind} ${stream}`))).toEqual(new Set(["DIFFERENT meter/m/x"]));
});

test("the readings of a series script are named while a link that it follows is missing", async () => {
  const { write, noticed } = await scene(`CREATE TABLE customer (rate DOUBLE);
    CREATE TABLE meter (x DOUBLE ${HOURLY}, customerId STRING REFERENCES customer,
      SCRIPT billing LANGUAGE js SERIES OUTPUTS (cost DOUBLE) DEPENDS ON (x FROM x, r VIA customerId.customer.rate)
      AS $$ cost = { times: x.times, values: x.values.map((value) => value * r.values[0]) } $$)`);
  await write("customer/c/rate", hours(0), [1]);
  await write("meter/m/customerId", hours(0, 1), ["c", null]);
  await write("meter/m/x", hours(0), [1]);
  expect(await noticed()).toEqual([]);
  await write("meter/m/x", hours(1, 2), [1, 1]);
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 2"]);
});

test("a reading that has not been checked yet counts as queued work", async () => {
  const { engine, write, noticed } = await scene(summing(HOURLY));
  expect([await noticed(), await engine.hasQueuedWork()]).toEqual([[], false]);
  await engine.close();
  await write("meter/m/x", hours(0), [1]);
  expect([await engine.countNotices(null), await engine.hasQueuedWork()]).toEqual([[], true]);
});

test("a link that begins inside an interval is filled from the interval before", async () => {
  const { engine, write, noticed } = await scene(summing("INTERVAL BASE_CYCLE 'hour'", "FUNCTION LAST FILL_FORWARD"));
  await engine.createComponents("customer", ["c"]);
  await write("meter/m/x", hours(0, 1), [1, 2]);
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 2"]);
  await write("meter/m/customerId", hours(1.5), ["c"]);
  expect(await noticed()).toEqual([]);
  expect(await findingsOf(engine)).toEqual([]);
});

test("counting a register's readings does not make its first and closing ones left out", async () => {
  const { engine, write, noticed } = await scene(`${summing("COUNTER ROLLUP DELTA")};
    ALTER TABLE customer ADD COLUMN readings LONG INTERVAL BASE_CYCLE 'month' DERIVED
      DEPENDS ON (n VIA meter(customerId).x FUNCTION NONGAPCOUNT FAN SUM)`);
  await engine.createComponents("customer", ["c"]);
  await write("meter/m/customerId", hours(0, 10), ["c", null]);
  await write("meter/m/x", hours(0, 10), [100, 110]);
  expect(await noticed()).toEqual([]);
  await write("meter/m/x", hours(11), [111]);
  expect(await noticed()).toEqual(["meter/m/x leftOutNoLink 1"]);
});

test("a link that a fan reads does not have its own null left out", async () => {
  const { engine, write, noticed } = await scene(`CREATE TABLE meter (owner LONG REFERENCES customer);
    CREATE TABLE customer (least DOUBLE DERIVED DEPENDS ON (x VIA meter(owner).owner FAN MIN NO_FILL_FORWARD))`);
  await write("meter/m/owner", hours(0, 6), [null, 2]);
  await noticed();
  await engine.createComponents("customer", ["2"]);
  expect(await noticed()).toEqual([]);
});
