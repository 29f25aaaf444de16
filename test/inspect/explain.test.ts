import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const hours = (...counts: number[]) => counts.map((count) => count * HOUR);
const HOURLY = "DOUBLE INTERVAL BASE_CYCLE 'hour'";

async function explainer(ddl: string) {
  const opened = await open(ddl);
  const explain = async (path: string, hour: number, members = 100) =>
    opened.engine.explain(await opened.find(path), hour * HOUR, members);
  return { ...opened, explain };
}

const linksOf = ({ links }) => links.map(({ stream, target, from, to }) => [stream.component.id, target.id, from, to]);

test("credits members and former members, with the links of each hop", async () => {
  const { write, explain, engine } = await explainer(`
    CREATE TABLE meter (kwh ${HOURLY} ROLLUP SUM, site STRING REFERENCES site);
    CREATE TABLE site (region STRING REFERENCES region);
    CREATE TABLE region (
      daily DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (k VIA site(region).meter(site).kwh FAN SUM),
      level DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (k VIA site(region).meter(site).kwh FUNCTION AVG FAN SUM))`);
  await engine.createComponents("region", ["r"]);
  await write("site/s/region", [0], ["r"]);
  await write("meter/a/site", hours(0, 2), ["s", null]);
  await write("meter/b/site", hours(1), ["s"]);
  for (const id of ["a", "b"]) await write(`meter/${id}/kwh`, hours(0, 1, 2), [1, 10, 100]);
  const { time, end, value, variables } = await explain("region/r/daily", 5);
  expect([time, end, value]).toEqual([0, 24 * HOUR, 121]);
  expect(variables[0].members).toMatchObject([
    { stream: { component: { id: "b" } }, value: 110, former: false, filledFrom: null },
    { stream: { component: { id: "a" } }, value: 11, former: true, counted: true },
  ]);
  expect(linksOf(variables[0].members[1])).toEqual([
    ["s", "r", 0, Infinity],
    ["a", "s", 0, 2 * HOUR],
  ]);
  expect((await explain("region/r/level", 5)).variables[0].members[1]).toMatchObject({ value: 5.5, counted: false });
  expect((await explain("region/r/daily", 5, 1)).variables[0]).toMatchObject({
    memberCount: 2,
    members: { length: 1 },
  });
});

test("shows what was filled, looked up and computed", async () => {
  const { write, explain, engine } = await explainer(`CREATE TABLE home (kwh ${HOURLY}, rate DOUBLE, temp DOUBLE,
    cost DOUBLE DERIVED AS 'k * r + lookup("fees", "day")' DEPENDS ON (k FROM kwh, r FROM rate FILL_FORWARD),
    total DOUBLE DERIVED AS 'runningSum(t) * r' DEPENDS ON (t FROM temp, r FROM rate FILL_FORWARD))
    WITH (EARLIEST = '1970-01-01')`);
  await write("home/h/kwh", hours(1, 2, 3, 4), [1, 2, 3, 4]);
  await write("home/h/rate", hours(0.5), [10]);
  await write("home/h/temp", hours(1, 2, 900), [1, 2, 4]);
  await engine.loadReference("fees", 2 * HOUR, { day: 5 });
  await engine.loadReference("fees", 4 * HOUR, { night: 1 });
  const { variables, lookups, parts } = await explain("home/h/cost", 3.5);
  expect(variables[1].members[0].filledFrom).toEqual({ sample: HOUR / 2, window: { from: 0, to: HOUR } });
  expect(lookups).toMatchObject([{ map: "fees", key: "day", value: 5, load: { effectiveAt: 2 * HOUR } }]);
  expect(parts.map(({ value }) => value)).toEqual([3, 10, 30, 5, 35]);
  expect(parts[2].text).toBe("k * r");
  expect((await explain("home/h/cost", 1)).gap).toContain("the map has no load by");
  expect((await explain("home/h/cost", 4)).gap).toContain('has no value for "day"');
  expect(await explain("home/h/total", 899)).toMatchObject({
    time: 2 * HOUR,
    value: 30,
    variables: [{ window: null }, { members: [{ filledFrom: { sample: HOUR / 2, window: null } }] }],
  });
});

test("says why a gap is a gap", async () => {
  const of = (formula: string, variables = "k FROM kwh") => `DERIVED AS '${formula}' DEPENDS ON (${variables})`;
  const cases: [string, number, string][] = [
    [`DOUBLE ${of("k")}`, -1, "its inputs start at 1970-01-01T00:00:00"],
    [`DOUBLE ${of("k")}`, 9, "it waits for `k`, which reaches only 1970-01-01T06:00:00"],
    [`DOUBLE ${of("k + n", "k FROM kwh, n FROM empty")}`, 1, "it waits for `n`, which has no samples"],
    [`DOUBLE ${of("k")} EFFECTIVE '1970-01-01T02:00:00Z'`, 1, "before EFFECTIVE"],
    [`DOUBLE ${of("k")}`, 3, "`k` is null because hub/h/kwh has no sample from 1970-01-01T03:00:00"],
    [`DOUBLE ${of("k", "k FROM kwh FILL_FORWARD MAX_AGE 'PT1H'")}`, 4, "within MAX_AGE; its last sample is at"],
    [`DOUBLE ${of("k", "k FROM kwh TIME_FILTER 'early'")}`, 2, "passes the time filter 'early'"],
    [`DOUBLE ${of("k", "k FROM kwh TIME_FILTER 'early' FILL_FORWARD")}`, 3, "a row that fails the time filter"],
    [`DOUBLE ${of("k", "k VIA leaf(hub).kwh")}`, 1, "several members (leaf/a/kwh, leaf/b/kwh)"],
    [
      `DOUBLE ${of("k", "k VIA leaf(hub).kwh FAN SUM REQUIRE_ALL")}`,
      2,
      "REQUIRE_ALL needs every member, and leaf/b/kwh",
    ],
    [`DOUBLE ${of("k + v", "k FROM kwh, v VIA leaf(hub).kwh FAN SUM")}`, 0, "its path leads to no component"],
    [`DOUBLE ${of("k", "k FROM leaf['absent'].kwh")}`, 1, "the paths of its variables lead to no component"],
    [`DOUBLE ${of("1 + 4 / k")}`, 0, "`4 / k` is a division by zero."],
    [`DOUBLE ${of("sqrt(-k)")}`, 1, "`sqrt(-k)` has no finite result."],
    [`INTEGER ${of("k / 2")}`, 1, "The result, 0.5, does not fit the column's type, INTEGER."],
    [`DOUBLE MAX 1 ${of("k")}`, 2, "above the column's MAX of 1"],
    [`DOUBLE ${of("prev(k)")}`, 0, "`prev(k)` is null because it needs an earlier row"],
    [`DOUBLE ${of("if(k > 1, k, null)")}`, 1, "The formula gives `null`."],
    [`DOUBLE ALLOW_NULLS ${of("coalesce(k, 0) + p", "k FROM kwh, p FROM kwh OFFSET -1")}`, 4, "`p` is null because"],
  ];
  const { write, explain } = await explainer(`CREATE TIME FILTER 'early' HOURS '00:00' TO '02:00';
    CREATE TABLE leaf (kwh ${HOURLY} ROLLUP SUM, hub STRING REFERENCES hub);
    CREATE TABLE hub (kwh ${HOURLY}, empty ${HOURLY}, ${cases.map(([column], i) => `c${i} ${column}`).join(", ")})`);
  await write("hub/h/kwh", hours(0, 1, 2, 5), [0, 1, 2, 5]);
  await write("leaf/a/kwh", hours(1, 2), [1, 2]);
  await write("leaf/b/kwh", hours(1), [1]);
  for (const id of ["a", "b"]) await write(`leaf/${id}/hub`, hours(1), ["h"]);
  for (const [i, [, hour, reason]] of cases.entries()) {
    expect
      .soft(await explain(`hub/h/c${i}`, hour))
      .toMatchObject({ value: null, gap: expect.stringContaining(reason) });
  }
});
