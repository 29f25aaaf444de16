// Bills worked out on paper. Periods begin on the 15th, and London is on UTC until 30 March.
import { expect, test } from "vitest";
import { sceneOf } from "./scene.ts";

/** Two households on one tariff, whose prices are 0 unless given. The clock stands just before a period's end. */
async function tariffWith(prices, lastDay = "02-14T23:59") {
  const scene = await sceneOf("time-of-use", lastDay);
  await scene.engine.createComponents("household", ["a", "b"]);
  const all = ["peak", "off_peak", "standing", "demand"].map((name) => [
    `tariff/t/${name}_price`,
    { "01-01": 0, ...prices[name] },
  ]);
  await scene.write({
    ...Object.fromEntries(all),
    "household/a/tariffId": { "01-01": "t" },
    "household/b/tariffId": { "01-01": "t" },
  });
  return scene;
}

const ONE_A_DAY = { standing: { "01-01": 1 } };

test("a standing charge that rises from 1 to 2 on the last of 31 days gives 32", async () => {
  const { write, expectSamples, notices } = await tariffWith({ standing: { "01-01": 1, "02-14": 2 } });
  await write({
    "service_meter/m/householdId": { "01-15": "a" },
    "service_meter/m/register": { "01-15": 10, "02-14T23:30": 500 },
  });
  await expectSamples({ "household/a/bill": { "01-15": 32 } });
  expect(await notices()).toEqual([]);
});

test("joining on 10 February gives 5", async () => {
  const { write, expectSamples, notices } = await tariffWith(ONE_A_DAY);
  await write({
    "household/a/tariffId": { "01-01": null, "02-10": "t" },
    "service_meter/m/householdId": { "02-10": "a" },
    "service_meter/m/register": { "02-10": 10, "02-14T23:30": 500 },
  });
  await expectSamples({ "household/a/bill": { "01-15": 5 } });
  expect(await notices()).toEqual([]);
});

test("a silent next period gives 28, and a late reading adds its energy", async () => {
  const { write, expectSamples, notices } = await tariffWith(ONE_A_DAY, "03-14T23:59");
  await write({
    "service_meter/m/householdId": { "01-15": "a" },
    "service_meter/m/register": { "01-15": 10, "02-14": 40 },
  });
  await expectSamples({
    "household/a/bill": { "01-15": 31, "02-15": 28 },
    "household/a/coverage": { "01-15": 100 / (31 * 48), "02-15": 0 },
  });
  expect(await notices()).toEqual([]);

  // 1 kWh a day throughout, up to the start of 14 March.
  await write({
    "tariff/t/peak_price": { "01-01": 0.1 },
    "tariff/t/off_peak_price": { "01-01": 0.1 },
    "service_meter/m/register": { "03-14": 68 },
  });
  await expectSamples({ "household/a/bill": { "01-15": 31 + 3.1, "02-15": 28 + 2.7 } });
});

test("a meter that has never reported is billed its standing charge, also for the short day of 30 March", async () => {
  const { write, expectSamples, notices } = await tariffWith(ONE_A_DAY, "04-14T22:59");
  await write({ "service_meter/m/householdId": { "03-15": "a" } });
  await expectSamples({ "household/a/bill": { "03-15": 31 }, "household/a/coverage": { "03-15": 0 } });
  expect(await notices()).toEqual([]);
});

test("a move at noon between two readings divides every charge, and the leaver gets no further bill", async () => {
  const flat = { "01-01": 0.5 };
  const { write, expectSamples, notices } = await tariffWith(
    { ...ONE_A_DAY, peak: flat, off_peak: flat, demand: { "01-01": 3 } },
    "03-14T23:59",
  );
  // 48 kWh a day is 2 kW. The register wraps on the way.
  await write({
    "service_meter/m/householdId": { "01-15": "a", "01-25T12:00": "b" },
    "service_meter/m/register": { "01-15": 99_500, "02-15": (99_500 + 31 * 48) % 100_000 },
    "household/a/tariffId": { "01-25T12:00": null },
  });
  await expectSamples({
    "household/a/bill": { "01-15": 10.5 + 10.5 * 24 + 6 },
    "household/b/bill": { "01-15": 20.5 + 20.5 * 24 + 6, "02-15": 28 },
    "household/a/peak_demand": { "01-15": 2 },
  });
  expect(await notices()).toEqual([]);
});

test("leaving ten minutes into a period bills those minutes' energy", async () => {
  const { write, expectSamples, notices } = await tariffWith({ ...ONE_A_DAY, off_peak: { "01-01": 1 } });
  await write({
    "household/a/tariffId": { "01-15T00:10": null },
    "service_meter/m/householdId": { "01-14": "a", "01-15T00:10": null },
    "service_meter/m/register": { "01-14T23:00": 100, "01-15T00:10": 107 },
  });
  await expectSamples({ "household/a/bill": { "2024-12-15": 1 + 6, "01-15": 1 } });
  expect(await notices()).toEqual([]);
});

test("peak hours, prices that change inside a half hour, and a change of tariff", async () => {
  const prices = {
    peak: { "01-01": 0.4, "01-17T17:15": 0.8 },
    off_peak: { "01-01": 0.1 },
    demand: { "01-01": 2 },
    ...ONE_A_DAY,
  };
  const { write, expectSamples, notices } = await tariffWith(prices);
  // 1 kW from Friday 17 January to the end of Saturday, but 5 kW in Saturday's half hour from 17:00.
  await write({
    "service_meter/m/householdId": { "01-17": "a", "01-19": null },
    "service_meter/m/register": { "01-17": 0, "01-18T17:00": 41, "01-18T17:30": 43.5, "01-19": 50 },
    "household/a/tariffId": { "01-18": "u" },
    "tariff/u/peak_price": { "01-01": 9 },
    "tariff/u/off_peak_price": { "01-01": 0.2 },
    "tariff/u/standing_price": { "01-01": 3 },
    "tariff/u/demand_price": { "01-01": 1 },
  });
  const [friday, saturday] = [1.25 * 0.4 + 1.75 * 0.8 + 21 * 0.1 + 1, 26 * 0.2 + 3];
  await expectSamples({
    "household/a/bill": { "01-15": friday + saturday + 5 * 1 },
    "household/a/peak_kwh": { "01-15": 3 },
    "household/a/peak_demand": { "01-15": 5 },
  });
  expect(await notices()).toEqual([]);
});

test("a meter that is exchanged for another bills neither dial, and one standing charge", async () => {
  const flat = { "01-01": 1 };
  const { write, expectSamples, notices } = await tariffWith({ ...ONE_A_DAY, peak: flat, off_peak: flat });
  await write({
    "service_meter/old/householdId": { "01-15": "a", "02-01T10:10": null },
    "service_meter/old/register": { "01-15": 7000, "02-01T10:10": 7100 },
    "service_meter/new/householdId": { "02-01T10:10": "a" },
    "service_meter/new/register": { "02-01T10:10": 50_000, "02-14": 50_060 },
  });
  await expectSamples({ "household/a/bill": { "01-15": 31 + 100 + 60 } });
  expect(await notices()).toEqual([]);
});

test("a household that is supplied with no tariff has notices, and no bill of 0", async () => {
  const { write, expectSamples, notices } = await tariffWith(ONE_A_DAY);
  await write({
    "household/a/tariffId": { "01-01": null },
    "service_meter/m/householdId": { "01-15": "a" },
    "service_meter/m/register": { "01-15": 0, "01-16": 5 },
  });
  await expectSamples({ "household/a/bill": {} });
  expect(await notices()).toEqual(expect.arrayContaining(["a/cost noLink", "a/standing noLink"]));
});
