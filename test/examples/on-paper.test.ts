// The other examples against figures worked out on paper, with moves, joins, leavings, new prices and silence.
import { expect, test } from "vitest";
import { sceneOf } from "./scene.ts";

test("energy-billing", async () => {
  const { write, expectSamples, notices } = await sceneOf("energy-billing", "04-01");
  await write({
    "account/a/rate": { "01-01": 0.2, "01-10T08:30": 0.3 },
    "account/b/rate": { "01-20": 0.005 },
    // The shop changes hands inside an hour, and is silent throughout February.
    "supply/shop/accountId": { "01-01": "a", "01-20T12:30": "b" },
    "supply/shop/kwh": {
      "01-10T07:00": 10,
      "01-10T08:00": 10,
      "01-20T11:00": 1,
      "01-20T12:00": 700,
      "01-31T23:00": 43,
      "03-01": 200,
    },
    // The shed joins in mid-February, and is given up in mid-March.
    "supply/shed/accountId": { "02-14": "a", "03-15": null },
    "supply/shed/kwh": { "02-14": 5, "03-14T23:00": 7 },
  });
  await expectSamples({
    "account/a/bill": { "01-01": 2 + 3 + 0.3, "02-01": 1.5, "03-01": 2.1 },
    // 743 kWh at 0.005 is 3.715.
    "account/b/bill": { "01-01": 3.72, "03-01": 1 },
  });
  expect(await notices()).toEqual([]);

  await write({ "supply/shed/kwh": { "03-15": 1 } });
  expect(await notices()).toEqual(["shed/cost noLink"]);
});

test("cold-rooms", async () => {
  const { write, expectSamples, notices } = await sceneOf("cold-rooms", "08-01");
  await write({
    "region/north/limit": { "01-01": 5, "07-01T10:05": 4 },
    "region/south/limit": { "01-01": 6 },
    "facility/f/regionId": { "01-01": "north", "07-02T10:04": "south" },
    "cold_room/r/facilityId": { "01-01": "f" },
    "cold_room/r/temperature": {
      // Too warm from the new limit at 10:05 until 10:20, and then from 23:50 across midnight.
      ...{ "07-01T10:00": 4.5, "07-01T10:10": 4.5, "07-01T10:20": 4, "07-01T23:50": 9, "07-02T00:10": 3 },
      // Too warm for the four minutes until the facility moves south.
      ...{ "07-02T10:00": 5, "07-02T10:10": 5 },
      // The sensor dies on a warm reading, and is back two days later.
      ...{ "07-03T12:00": 8, "07-05T12:00": 2, "07-05T12:10": 2 },
    },
  });
  await expectSamples({ "cold_room/r/warm_time": { "07-01": 15 + 10, "07-02": 10 + 4, "07-03": 30, "07-05": 0 } });
  expect(await notices()).toEqual([]);
});

test("customer-total", async () => {
  const { engine, write, expectSamples, notices } = await sceneOf("customer-total", "06-01");
  await engine.createComponents("client", ["a", "b"]);
  const hours = (...values) =>
    Object.fromEntries(values.flatMap((value, i) => (value === null ? [] : [[`05-01T0${i}:00`, value]])));
  await write({
    // One meter goes from a to b and back, and leaves a with none in the hour from 03:00.
    "submeter/moving/clientId": { "05-01": "a", "05-01T02:30": "b", "05-01T04:00": "a" },
    "submeter/moving/kwh": hours(1, 2, 3, 4, 5),
    "submeter/leaving/clientId": { "05-01": "a", "05-01T03:00": null },
    "submeter/leaving/kwh": hours(10, null, 30, 40, 50),
    "submeter/dead/clientId": { "05-01T03:00": "b" },
  });
  await expectSamples({
    "client/a/total": hours(11, 2, 30, null, 5),
    "client/a/complete": hours(11, null, 30, null, 5),
    "client/a/coverage": hours(100, 50, 100, null, 100),
    "client/b/total": hours(null, null, 3, 4),
    "client/b/complete": hours(null, null, 3),
    "client/b/coverage": hours(null, null, 100, 50),
  });
  expect(await notices()).toEqual([]);
});

test("portfolio-risk", async () => {
  const { engine, write, expectSamples, notices } = await sceneOf("portfolio-risk", "02-01");
  await engine.createComponents("portfolio", ["p"]);
  await write({
    // Thursday to Wednesday. Wind's exchange is shut on the Monday.
    "instrument/steel/close": { "01-09": 100, "01-10": 110, "01-13": 88, "01-14": 88, "01-15": 88 },
    "instrument/wind/close": { "01-09": 10, "01-10": 10, "01-14": 10, "01-15": 11 },
    "position/s/instrumentId": { "01-09": "steel" },
    "position/s/portfolioId": { "01-09": "p" },
    // Half of the steel is sold on the Tuesday, and the wind is bought on the Saturday. Neither is a gain or a loss.
    "position/s/quantity": { "01-09": 10, "01-14T14:00": 5 },
    "position/w/instrumentId": { "01-11": "wind" },
    "position/w/portfolioId": { "01-11": "p" },
    "position/w/quantity": { "01-11": 110 },
  });
  const last = 110 / 1540;
  await expectSamples({
    "portfolio/p/value": {
      "01-09": 1000,
      "01-10": 1100,
      "01-11": 2200,
      "01-12": 2200,
      "01-13": 1980,
      "01-14": 1540,
      "01-15": 1650,
    },
    "portfolio/p/change": { "01-10": 0.1, "01-13": -0.1, "01-14": 0, "01-15": last },
    "portfolio/p/volatility": {
      "01-10": Math.sqrt(252 * 0.01),
      "01-13": Math.sqrt(252 * 0.01),
      "01-14": Math.sqrt((252 * 0.02) / 3),
      "01-15": Math.sqrt((252 * (0.02 + last ** 2)) / 4),
    },
    "portfolio/p/drawdown": {
      "01-09": 0,
      "01-10": 0,
      "01-11": 0,
      "01-12": 0,
      "01-13": 0.1,
      "01-14": 0.1,
      "01-15": 1 - 0.9 * (1 + last),
    },
  });
  expect(await notices()).toEqual([]);
});

test("fleet-efficiency", async () => {
  const { engine, write, expectSamples, notices } = await sceneOf("fleet-efficiency", "07-01");
  await engine.createComponents("fleet", ["all"]);
  await write({
    "supplier/alder/benchmark": { "01-01": 25 },
    "supplier/birch/benchmark": { "01-01": 40, "06-18": 20 },
    // Weeks begin on 2, 9, 16 and 23 June. It drives 100 km a day, read once in two weeks, and is then parked for one.
    "truck/a/supplierId": { "01-01": "alder", "06-12": "birch" },
    "truck/a/odometer": { "06-02": 1000, "06-16": 2400, "06-23": 2400 },
    "truck/a/fuel": { "06-05": 210, "06-12": 140, "06-17": 30 },
    // It joins on a Wednesday, and its odometer dies on the Friday while the fuel goes on.
    "truck/b/supplierId": { "06-18": "birch" },
    "truck/b/odometer": { "06-18": 50_000, "06-20": 50_200 },
    "truck/b/fuel": { "06-19": 60, "06-21": 70, "06-25": 80 },
  });
  await expectSamples({
    "truck/a/consumption": { "06-02": 30, "06-09": 20 },
    "truck/a/excess": { "06-02": 20, "06-09": -50 },
    "truck/b/consumption": { "06-16": 30 },
    "fleet/all/worst_excess": { "06-02": 20, "06-09": -50, "06-16": 50 },
  });
  expect(await notices()).toEqual([]);
});

test("zone-temperatures", async () => {
  const { engine, write, expectSamples, notices } = await sceneOf("zone-temperatures", "10-01");
  await engine.createComponents("zone", ["a", "b"]);
  await engine.createComponents("building", ["hq"]);
  await write({
    // 20 for half an hour and 24 for the next, however often that is repeated. It is silent from 01:00 to 03:00.
    "sensor/desk/zoneId": { "09-01": "a" },
    "sensor/desk/temperature": {
      "09-01T00:00": 20,
      "09-01T00:30": 24,
      "09-01T00:31": 24,
      "09-01T00:45": 24,
      "09-01T03:00": 18,
      "09-01T03:30": 18,
    },
    // It moves at 01:15, and dies.
    "sensor/cart/zoneId": { "09-01": "a", "09-01T01:15": "b" },
    "sensor/cart/temperature": {
      "09-01T00:00": 30,
      "09-01T00:30": 30,
      "09-01T01:00": 10,
      "09-01T01:30": 40,
      "09-01T02:00": 40,
    },
  });
  await engine.updateComponents("sensor", [{ id: "desk", folder: "/upstairs/office" }]);
  await expectSamples({
    "zone/a/mean": { "09-01T00:00": (22 + 30) / 2, "09-01T01:00": (24 + 10) / 2, "09-01T03:00": 18 },
    "zone/b/mean": { "09-01T01:00": (15 * 10 + 30 * 40) / 45, "09-01T02:00": 40 },
    "building/hq/warmest_upstairs": { "09-01": 24 },
  });
  expect(await notices()).toEqual([]);
});

test("payroll", async () => {
  const { write, expectSamples, notices } = await sceneOf("payroll", "05-31T12:00");
  await write({
    // 100 a day, and 200 from 11 January. She moves on 21 February.
    "employee/ada/salary": { "2024-03-01": 36_500, "01-11T09:00": 73_000 },
    "employee/ada/departmentId": { "2024-03-01": "a", "02-21": "b" },
    // 10 a day, from 22 April until 6 May.
    "employee/ben/salary": { "04-22": 3650, "05-06": 0 },
    "employee/ben/departmentId": { "04-22": "a", "05-06": null },
    // March has no staff, April's budget is missing, and June is still to come.
    "department/a/budget": { "01-01": 5000, "02-01": 5000, "03-01": 500, "05-01": 100, "06-01": 900 },
    "department/b/budget": { "01-01": 700, "02-01": 1000 },
  });
  await expectSamples({
    "department/a/payroll": { "01-01": 10 * 100 + 21 * 200, "02-01": 20 * 200, "04-01": 90, "05-01": 50 },
    "department/a/left_over": { "01-01": -200, "02-01": 1000, "03-01": 500, "05-01": 50 },
    "department/a/reserve": { "01-01": 0, "02-01": 1000, "03-01": 1500, "05-01": 1550 },
    "department/b/reserve": { "01-01": 700, "02-01": 700 + 1000 - 8 * 200 },
  });
  expect(await notices()).toEqual([]);

  await write({ "employee/ben/salary": { "05-06": null } });
  expect(await notices()).toEqual([expect.stringMatching(/^ben\/pay leftOut/)]);
});

test("payroll pays a year's salary in a leap year too", async () => {
  const { engine, write, expectSamples } = await sceneOf("payroll", "2028-02-29T12:00");
  await engine.createComponents("department", ["a"]);
  await write({ "employee/ada/salary": { "2028-02-01": 36_600 }, "employee/ada/departmentId": { "2028-02-01": "a" } });
  await expectSamples({ "department/a/payroll": { "2028-02-01": 2900 } });
});
