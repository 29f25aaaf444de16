import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR, refused, series } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";

const open = enginesOnOneDatabase();

/** Shops whose hourly `paid` is their supplier's price, and suppliers that add up their shops' use. */
const market = (name: string, linkType = "STRING") => `
  CREATE TABLE ${name}_supplier (price DOUBLE,
    sold DOUBLE DERIVED DEPENDS ON (u VIA ${name}(supplier).used FAN SUM NO_FILL_FORWARD));
  CREATE TABLE ${name} (used DOUBLE INTERVAL BASE_CYCLE 'hour', supplier ${linkType} REFERENCES ${name}_supplier,
    paid DOUBLE DERIVED AS 'u * p' DEPENDS ON (u FROM used, p VIA supplier.${name}_supplier.price))
    WITH (EARLIEST = '1970-01-01')`;

const hours = (count: number) => listOf(count, (i) => i * HOUR);
const ones = (path: string, count: number) => series(path, hours(count), Array(count).fill(1));
const hourly = (values: (number | null)[]) => values.flatMap((value, i) => (value === null ? [] : [[i * HOUR, value]]));

test("a link names its target by id or by UUID, and a UUID dies with its component", async () => {
  const { engine, write, find, settled } = await open(market("named"));
  await write("named_supplier/s/price", [0], [5]);
  const { uuid } = (await find("named_supplier/s/price")).component;
  await engine.writeSamples([ones("named/a/used", 4), series("named/a/supplier", hours(3), [uuid, null, "s"])]);
  expect(await settled("named/a/paid")).toEqual(hourly([5, null, 5, 5]));
  expect(await settled("named_supplier/s/sold")).toEqual(hourly([1, null, 1, 1]));

  await engine.deleteComponents("named_supplier", ["s"]);
  expect(await settled("named/a/paid")).toEqual([]);
  await write("named_supplier/s/price", [0], [7]);
  expect(await settled("named/a/paid")).toEqual(hourly([null, null, 7, 7]));
});

test("a LONG link holds ids beyond 2^53", async () => {
  const { engine, settled } = await open(market("long", "LONG"));
  await engine.writeSamples([
    series("long_supplier/12/price", [0], [2]),
    series("long_supplier/9007199254740993/price", [0], [3]),
    ones("long/a/used", 3),
    series("long/a/supplier", hours(3), [12, "9007199254740993", "9007199254740992"]),
  ]);
  expect(await settled("long/a/paid")).toEqual(hourly([2, 3]));
});

test("any id can be a target, and text that is no id is refused", async () => {
  const { engine, write, settled } = await open(market("odd"));
  const ids = ["NULL", 'a"b', "a\\", "{a,b}", " a ", "😀"];
  for (const [i, id] of ids.entries()) await write(`odd_supplier/${id}/price`, [0], [i]);
  await engine.writeSamples([ones("odd/a/used", 6), series("odd/a/supplier", hours(6), ids)]);
  expect(await settled("odd/a/paid")).toEqual(hourly([0, 1, 2, 3, 4, 5]));
  for (const text of ["", "\0", "x".repeat(256)]) await refused(write("odd/a/supplier", [0], [text]), "BAD_VALUE");
});

test("REFERENCES added to a column with samples links its whole history", async () => {
  const { engine, write, settled } = await open(
    "CREATE TABLE team (size DOUBLE); CREATE TABLE player (team STRING, points DOUBLE INTERVAL BASE_CYCLE 'hour')",
    { maxIntervals: 4 },
  );
  const teams = listOf(30, (i) => ["red", "red", "blue", ""][i % 4]);
  await engine.createComponents("team", ["red"]);
  await engine.writeSamples([series("player/a/team", hours(30), teams), ones("player/a/points", 30)]);
  await engine.applyDdl(`ALTER TABLE player ALTER COLUMN team STRING REFERENCES team;
    ALTER TABLE team ADD COLUMN points DOUBLE DERIVED DEPENDS ON (p VIA player(team).points FAN SUM NO_FILL_FORWARD)`);
  expect(await settled("team/red/points")).toEqual(hourly(teams.map((team) => (team === "red" ? 1 : null))));
  await write("player/a/team", [2 * HOUR], ["red"]);
  expect((await settled("team/red/points")).slice(0, 4)).toEqual(hourly([1, 1, 1, null, 1]));
});

test("a link that changes 20,000 times is followed both ways, and repaired", async () => {
  const { engine, write, remove, settled } = await open(market("busy"));
  const random = seeded(1);
  let price = 0;
  const prices = listOf(20_000, () => (price = (price + 1 + random(2)) % 3));
  await engine.writeSamples([
    ...listOf(3, (i) => series(`busy_supplier/${i}/price`, [0], [i])),
    ones("busy/a/used", prices.length),
    series("busy/a/supplier", hours(prices.length), prices.map(String)),
  ]);
  expect(await settled("busy/a/paid")).toEqual(hourly(prices));

  await write("busy/a/supplier", [4999 * HOUR], ["2"]);
  await remove("busy/a/supplier", { from: 5000 * HOUR, to: 9000 * HOUR });
  prices.fill(2, 4999, 9000);
  expect(await settled("busy/a/paid")).toEqual(hourly(prices));
  expect(await settled("busy_supplier/2/sold")).toEqual(hourly(prices.map((each) => (each === 2 ? 1 : null))));
});

const tree = (name: string, options: string) => `CREATE TABLE ${name} (
  own DOUBLE INTERVAL BASE_CYCLE 'hour', parent STRING REFERENCES ${name},
  total DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED AS 'o + coalesce(c, 0)' ALLOW_NULLS ANY_ARRIVE
    DEPENDS ON (o FROM own, c VIA ${name}(parent).total FAN SUM ${options}))`;

test("a loop of links fails its streams by name, until it is broken", async () => {
  const { engine, write, remove, settle, settled, status } = await open(tree("site", "NO_FILL_FORWARD"));
  await engine.writeSamples([ones("site/a/own", 2), ones("site/b/own", 2), series("site/b/parent", [0], ["a"])]);
  await write("site/a/parent", [0], ["b"]);
  await settle();
  expect(await status("site/a/total")).toMatchObject({
    state: "FAILED",
    error: expect.stringContaining("a -> b -> a"),
  });
  await remove("site/a/parent");
  expect(await settled("site/a/total")).toEqual(hourly([2, 2]));
  expect(await status("site/b/total")).toMatchObject({ state: "UP_TO_DATE" });
});

test("a parent and a child that swap inside a window that both read are a loop", async () => {
  const { engine, settle, status } = await open(tree("swapped", "CYCLE 'day' FUNCTION SUM"));
  await engine.writeSamples([
    ones("swapped/a/own", 24),
    ones("swapped/b/own", 24),
    series("swapped/a/parent", [0, 12 * HOUR], ["b", null]),
    series("swapped/b/parent", [12 * HOUR], ["a"]),
  ]);
  await settle(10_000);
  expect(await status("swapped/a/total")).toMatchObject({ state: "FAILED", error: expect.stringContaining("loop") });
});
