// Rows that are gaps, or that take one price for two, although their readings are there.
import { expect, test } from "vitest";
import { HOUR } from "../support/engine.ts";
import { findingsOf, hours, JUNE, scenes } from "./scene.ts";

const scene = scenes();

const KWH = "kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM";

const billing = (link = "", options = "") => `CREATE TABLE customer (rate DOUBLE);
  CREATE TABLE meter (${KWH}, customerId STRING REFERENCES customer ${link},
    cost DOUBLE DERIVED AS 'k * r' DEPENDS ON (k FROM kwh, r VIA customerId.customer.rate ${options}))`;

test("each thing that keeps a meter from being billed is named in turn, until none is left", async () => {
  const { engine, write, noticed, messages, read } = await scene(billing());
  await write("meter/m/kwh", hours(0, 1, 2, 3), [1, 2, 3, 4]);
  await engine.createComponents("customer", ["c1", "c2"]);
  expect(await noticed()).toEqual(["meter/m/cost noLink 4"]);
  expect((await messages("meter/m/cost"))[0]).toMatch(/^meter\/m\/customerId has no link, so .*OPTIONAL/);

  await write("meter/m/customerId", hours(1), ["C1"]);
  expect(await noticed()).toEqual(["meter/m/cost noLink 1", "meter/m/cost unknownTarget 3"]);
  expect(await messages("meter/m/cost")).toEqual([
    expect.stringMatching(/^meter\/m\/customerId has no link before 2025-06-01T01:00:00Z/),
    expect.stringMatching(/^meter\/m\/customerId names customer `C1` from 2025-06-01T01:00:00Z.*did you mean `c1`\?$/),
  ]);

  await write("meter/m/customerId", hours(0, 1, 3), ["c1", "c1", null]);
  expect(await noticed()).toEqual(["meter/m/cost noLink 1", "meter/m/cost noValueYet 3"]);
  expect(await messages("meter/m/cost")).toEqual([
    expect.stringMatching(/^meter\/m\/customerId ended at 2025-06-01T03:00:00Z/),
    expect.stringMatching(/^`r` reads customer\/c1\/rate, which has no value, so /),
  ]);

  await write("meter/m/customerId", hours(3), ["c1"]);
  await write("customer/c1/rate", hours(2), [10]);
  expect(await noticed()).toEqual(["meter/m/cost noValueYet 2"]);
  expect((await messages("meter/m/cost"))[0]).toContain("no value before 2025-06-01T02:00:00Z");
  expect(await findingsOf(engine)).toEqual([]);

  await write("customer/c1/rate", hours(0), [5]);
  expect(await noticed()).toEqual([]);
  expect((await read("meter/m/cost")).map(([, value]) => value)).toEqual([5, 10, 30, 40]);
});

test("only an id with the same number is suggested", async () => {
  const { engine, write, noticed, messages } = await scene(billing());
  await engine.createComponents("customer", ["c1", "c7", "gold"]);
  const hints = { c2: "", c007: "c7", glod: "gold", "GOLD ": "gold", silver: "" };
  for (const [i, [target, meant]] of Object.entries(hints).entries()) {
    await write(`meter/m${i}/kwh`, hours(0), [1]);
    await write(`meter/m${i}/customerId`, hours(0), [target]);
    await noticed();
    const [message] = await messages(`meter/m${i}/cost`);
    expect(message).toContain(`\`${target}\``);
    expect(/did you mean `(.*)`/.exec(message)?.[1] ?? "").toBe(meant);
  }
});

test("OPTIONAL makes unlinked time normal, but not a link that names nobody", async () => {
  const { engine, write, noticed } = await scene(billing());
  await write("meter/m/kwh", hours(0, 1), [1, 2]);
  await write("meter/m/customerId", hours(1), ["nobody"]);
  expect(await noticed()).toEqual(["meter/m/cost noLink 1", "meter/m/cost unknownTarget 1"]);
  await engine.applyDdl("ALTER TABLE meter ALTER COLUMN customerId STRING REFERENCES customer OPTIONAL");
  expect(await noticed()).toEqual(["meter/m/cost unknownTarget 1"]);
  await expect(engine.applyDdl("ALTER TABLE meter ADD COLUMN x STRING OPTIONAL")).rejects.toThrow(/needs REFERENCES/);
});

test("a link to its own table is optional, and a DEFAULT or `coalesce` leaves no gap to name", async () => {
  const { write, noticed } = await scene(`${billing("", "DEFAULT 0")};
    ALTER TABLE meter ADD COLUMN main STRING REFERENCES meter;
    ALTER TABLE meter ADD COLUMN share DOUBLE DERIVED AS 'k / m' DEPENDS ON (k FROM kwh, m VIA main.meter.kwh);
    ALTER TABLE meter ADD COLUMN lenient DOUBLE DERIVED AS 'k * coalesce(r, 1)' ALLOW_NULLS
      DEPENDS ON (k FROM kwh, r VIA customerId.customer.rate)`);
  await write("meter/m/kwh", hours(0, 1), [1, 2]);
  expect(await noticed()).toEqual([]);
});

test("a link that ends with the readings, an outage and a price that is older than the readings are healthy", async () => {
  const { write, noticed } = await scene(`${billing()};
    ALTER TABLE meter ADD COLUMN volts DOUBLE; ALTER TABLE meter ADD COLUMN amps DOUBLE;
    ALTER TABLE meter ADD COLUMN watts DOUBLE DERIVED AS 'v * a'
      DEPENDS ON (v FROM volts FILL_FORWARD, a FROM amps FILL_FORWARD);
    ALTER TABLE meter ADD COLUMN rise DOUBLE DERIVED AS 'k - before' DEPENDS ON (k FROM kwh, before FROM kwh OFFSET -1);
    ALTER TABLE customer ADD COLUMN bill DOUBLE DERIVED AS 'k * r'
      DEPENDS ON (k VIA meter(customerId).kwh FAN SUM, r FROM rate FILL_FORWARD)`);
  for (const id of ["c", "without_meters"]) await write(`customer/${id}/rate`, hours(-100, 2), [1, 2]);
  await write("meter/m/customerId", hours(-50, 6), ["c", null]);
  await write("meter/m/kwh", hours(0, 1, 5), [1, 2, 3]);
  await write("meter/m/volts", [JUNE], [230]);
  await write("meter/m/amps", [JUNE + 500], [2]);
  expect(await noticed()).toEqual([]);
});

test("a customer whose own rate is missing is named", async () => {
  const { write, noticed, engine } = await scene(`CREATE TABLE meter (${KWH}, customerId STRING REFERENCES customer);
    CREATE TABLE customer (rate DOUBLE, bill DOUBLE DERIVED AS 'k * r'
      DEPENDS ON (k VIA meter(customerId).kwh FAN SUM, r FROM rate FILL_FORWARD))`);
  await engine.createComponents("customer", ["c"]);
  await write("meter/m/customerId", hours(0), ["c"]);
  await write("meter/m/kwh", hours(0, 1), [1, 2]);
  expect(await noticed()).toEqual(["customer/c/bill noValueYet 2"]);
});

test("so is a standing charge that has no rate at all, but not one that begins when its customer joins", async () => {
  const { engine, write, remove, noticed } = await scene(`CREATE TABLE customer (rate DOUBLE,
    today INTEGER INTERVAL BASE_CYCLE 'day' DERIVED AS '1' EFFECTIVE '2025-06-01',
    rent DOUBLE DERIVED AS 'days * r' DEPENDS ON (days FROM today, r FROM rate FILL_FORWARD))`);
  const named = [expect.stringMatching(/^customer\/c\/rent noValueYet /)];
  await engine.createComponents("customer", ["c"]);
  expect(await noticed()).toEqual(named);
  await write("customer/c/rate", hours(240), [1]);
  expect(await noticed()).toEqual([]);
  await remove("customer/c/rate", { from: JUNE, to: Infinity });
  expect(await noticed()).toEqual(named);
  expect(await findingsOf(engine)).toEqual([]);
});

test("a price that is not filled has its notices too, however sparse it is", async () => {
  const { write, remove, noticed } = await scene(`CREATE TABLE market (price DOUBLE INTERVAL BASE_CYCLE 'hour');
    CREATE TABLE meter (${KWH}, marketId STRING REFERENCES market, cost DOUBLE DERIVED AS 'k * p' ANY_ARRIVE
      DEPENDS ON (k FROM kwh, p VIA marketId.market.price NO_FILL_FORWARD))`);
  await write("meter/m/kwh", hours(0, 1, 2, 3, 4, 5), [1, 1, 1, 1, 1, 1]);
  expect(await noticed()).toEqual(["meter/m/cost noLink 6"]);
  await write("meter/m/marketId", hours(0), ["spot"]);
  await write("market/spot/price", hours(5), [1]);
  expect(await noticed()).toEqual(["meter/m/cost noValueYet 5"]);
  await write("market/spot/price", hours(1), [1]);
  expect(await noticed()).toEqual(["meter/m/cost noValueYet 1"]);
  await remove("market/spot/price", { from: JUNE, to: JUNE + 2 * HOUR });
  expect(await noticed()).toEqual(["meter/m/cost noValueYet 5"]);
});

test("a break is named where it is, at any depth, and so is a lost branch of a fan", async () => {
  const { engine, write, noticed, messages } = await scene(`CREATE TABLE region (tax DOUBLE);
    CREATE TABLE site (regionId STRING REFERENCES region);
    CREATE TABLE owner (highest DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED
      DEPENDS ON (t VIA meter(ownerId).siteId.site.regionId.region.tax FUNCTION LAST FAN MAX));
    CREATE TABLE meter (${KWH}, siteId STRING REFERENCES site, ownerId STRING REFERENCES owner OPTIONAL,
      taxed DOUBLE DERIVED AS 'k * t' DEPENDS ON (k FROM kwh, t VIA siteId.site.regionId.region.tax))`);
  await engine.createComponents("owner", ["o"]);
  await write("region/north/tax", hours(0, 2), [1, 2]);
  await write("site/a/regionId", hours(0), ["north"]);
  await write("site/b/regionId", hours(0, 1), ["north", null]);
  for (const id of ["a", "b"]) await write(`meter/${id}/siteId`, hours(0), [id]);
  await write("meter/b/kwh", hours(0, 1, 2), [1, 1, 1]);
  expect(await noticed()).toEqual(["meter/b/taxed noLink 2"]);
  expect((await messages("meter/b/taxed"))[0]).toMatch(/^site\/b\/regionId ended at 2025-06-01T01:00:00Z/);
  for (const id of ["a", "b"]) await write(`meter/${id}/ownerId`, hours(0), ["o"]);
  expect(await noticed()).toEqual(["owner/o/highest noLink 2", "meter/b/taxed noLink 2"]);
  await write("site/b/regionId", hours(1), ["north"]);
  expect(await noticed()).toEqual([]);
});

test("a link that names nobody is named even where it leaves no row", async () => {
  const { engine, write, noticed, messages } = await scene(`CREATE TABLE meter (${KWH});
    CREATE TABLE contract (meterId STRING REFERENCES meter, used DOUBLE DERIVED DEPENDS ON (k VIA meterId.meter.kwh))`);
  await write("meter/m1/kwh", hours(0), [1]);
  await write("contract/c/meterId", hours(0), ["M1"]);
  expect(await noticed()).toEqual(["contract/c/meterId unknownTarget 1"]);
  expect((await messages("contract/c/meterId"))[0]).toContain("did you mean `m1`?");
  await engine.createComponents("meter", ["M1"]);
  expect(await noticed()).toEqual([]);
});

test("a key that a map lacks is named, unless the formula has a fallback or the map says null", async () => {
  const { engine, write, noticed, messages } = await scene(`CREATE TABLE meter (${KWH}, plan STRING,
    cost DOUBLE DERIVED AS 'k * lookup("prices", p)' DEPENDS ON (k FROM kwh, p FROM plan FILL_FORWARD),
    lenient DOUBLE DERIVED AS 'k * coalesce(lookup("prices", p), 0)' DEPENDS ON (k FROM kwh, p FROM plan FILL_FORWARD))`);
  await engine.loadReference("prices", JUNE, { day: 2, free: null });
  await write("meter/m/plan", hours(0, 1, 2), ["day", "free", "night"]);
  await write("meter/m/kwh", hours(0, 1, 2, 5), [1, 1, 1, 1]);
  expect(await noticed()).toEqual(["meter/m/cost missingKey 2"]);
  expect((await messages("meter/m/cost"))[0]).toMatch(/^the map "prices" lacks the key "night"/);
  await engine.loadReference("prices", JUNE, { day: 2, free: null, night: 1 });
  expect(await noticed()).toEqual([]);
});

test("a price that changes inside a row is named, unless it stays the same or the variable says FUNCTION LAST", async () => {
  const { engine, write, remove, noticed, messages } = await scene(billing());
  await write("meter/m/customerId", hours(0), ["c"]);
  await write("meter/m/kwh", hours(0, 1, 2, 3), [1, 1, 1, 1]);
  await write("customer/c/rate", hours(-5.5, -2.5, 1, 2.5), [1, 2, 3, 3]);
  expect(await noticed()).toEqual([]);
  await remove("customer/c/rate", { from: JUNE, to: JUNE + 2 * HOUR });
  expect(await noticed()).toEqual(["meter/m/cost changeInWindow 1"]);
  expect((await messages("meter/m/cost"))[0]).toMatch(/^`r` changes inside a row's window.*FUNCTION LAST/);
  await engine.applyDdl(`ALTER TABLE meter ALTER COLUMN cost DOUBLE DERIVED AS 'k * r'
    DEPENDS ON (k FROM kwh, r VIA customerId.customer.rate FUNCTION LAST)`);
  expect(await noticed()).toEqual([]);
});

test("so is a move inside a row to a customer with another price", async () => {
  const { write, noticed } = await scene(billing());
  for (const id of ["a", "b"]) await write(`customer/${id}/rate`, hours(0), [1]);
  await write("meter/m/customerId", hours(0, 1.5, 3), ["a", "b", "a"]);
  await write("meter/m/kwh", hours(0, 1, 2, 3), [1, 1, 1, 1]);
  expect(await noticed()).toEqual([]);
  await write("customer/a/rate", hours(0), [2]);
  expect(await noticed()).toEqual(["meter/m/cost changeInWindow 1"]);
  await write("meter/m/customerId", hours(1), ["b"]);
  expect(await noticed()).toEqual([]);
});

test("a hole between links is named in a column that only fetches the price", async () => {
  const { write, noticed } = await scene(`CREATE TABLE customer (price DOUBLE INTERVAL BASE_CYCLE 'hour');
    CREATE TABLE meter (${KWH}, customerId STRING REFERENCES customer,
      price DOUBLE DERIVED DEPENDS ON (p VIA customerId.customer.price NO_FILL_FORWARD),
      cost DOUBLE DERIVED AS 'k * p' DEPENDS ON (k FROM kwh, p FROM price))`);
  await write("customer/c/price", hours(0, 1, 3), [1, 1, 1]);
  await write("meter/m/kwh", hours(0, 1, 2, 3), [1, 1, 1, 1]);
  await write("meter/m/customerId", hours(0, 1, 3, 4), ["c", null, "c", null]);
  expect(await noticed()).toEqual(["meter/m/price noLink 2"]);
  await write("meter/m/customerId", hours(1), ["c"]);
  expect(await noticed()).toEqual([]);
});

test("years of unlinked seconds are named, once a minute, and do not keep the few rows from being derived", async () => {
  const { engine, write, noticed, read } = await scene(`CREATE TABLE feed (x DOUBLE INTERVAL BASE_CYCLE 'second');
    CREATE TABLE panel (gain DOUBLE, feedId STRING REFERENCES feed,
      copy DOUBLE DERIVED DEPENDS ON (x VIA feedId.feed.x NO_FILL_FORWARD),
      scaled DOUBLE DERIVED AS 'x * g' DEPENDS ON (x VIA feedId.feed.x NO_FILL_FORWARD, g FROM gain FILL_FORWARD))`);
  const [first, cut, resumed] = hours(-40_000, -30_000, 0);
  await write("feed/f/x", [first, first + 1000, resumed, resumed + 1000], [1, 2, 3, 4]);
  await write("panel/p/gain", [first], [10]);
  await write("panel/p/feedId", [first, cut, resumed], ["f", null, "f"]);
  expect(await noticed()).toEqual(["panel/p/copy noLink 1800000", "panel/p/scaled noLink 1800000"]);
  expect((await read("panel/p/scaled")).map(([, value]) => value)).toEqual([10, 20, 30, 40]);
  await write("panel/p/feedId", [cut, cut + 90_000, cut + 200_000], ["f", null, "f"]);
  expect(await noticed()).toEqual(["panel/p/copy noLink 2", "panel/p/scaled noLink 2"]);
  expect(await findingsOf(engine)).toEqual([]);
});
