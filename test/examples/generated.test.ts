// Each example is loaded through the API, and compared with plain arithmetic on the data that it wrote.
import { readdirSync } from "node:fs";
import { DateTime } from "luxon";
import { afterAll, expect, test } from "vitest";
import { connect } from "../../api/client/client.ts";
import { DAY, HOUR, MINUTE } from "../../examples/example.ts";
import { EXAMPLE_NAMES, loadExample } from "../../examples/load.ts";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(() => server.stop());

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const mean = (numbers) => sum(numbers) / numbers.length;
const valuesOf = (samples) => samples.map(([, value]) => value);
const within = (samples, from, to) => samples.filter(([time]) => time >= from && time < to);
const steps = (from, count, step) => Array.from({ length: count }, (_, i) => Date.parse(from) + i * step);
const month = (index) => Date.UTC(2025, index);
const cents = (amount) => Math.round(amount * 100) / 100;

async function load(name) {
  const { series, show } = await loadExample(connect(server.url), name);
  for (const path of show) expect((await server.read(path)).length, path).toBeGreaterThan(0);
  const byPath = new Map(
    series.map(({ ref, times, values }) => [Object.values(ref).join("/"), times.map((time, i) => [time, values[i]])]),
  );
  return {
    written: (path) => byPath.get(path),
    /** The latest value at a time. */
    at: (path, time) => byPath.get(path).findLast(([since]) => since <= time)?.[1],
  };
}

async function expectSamples(path, samples) {
  expect(await server.read(path), path).toEqual(samples.map(([time, value]) => [time, expect.closeTo(value, 6)]));
}

test("every file of definitions is an example", () => {
  const files = readdirSync(new URL("../../examples", import.meta.url)).filter((file) => file.endsWith(".sql"));
  expect(files.toSorted()).toEqual(EXAMPLE_NAMES.map((name) => `${name}.sql`).toSorted());
});

test("energy-billing", async () => {
  const { written, at } = await load("energy-billing");
  const costs = (account, index) =>
    ["bakery", "shop"].flatMap((supply) =>
      within(written(`supply/${supply}/kwh`), month(index), month(index + 1))
        .filter(([time]) => at(`supply/${supply}/accountId`, time) === account)
        .map(([time, kwh]) => kwh * at(`account/${account}/rate`, time)),
    );
  const bill = (account) => (index) => [month(index), cents(sum(costs(account, index)))];
  await expectSamples("account/baker/bill", [0, 1].map(bill("baker")));
  await expectSamples("account/florist/bill", [0].map(bill("florist")));
});

test("cold-rooms", async () => {
  const { written, at } = await load("cold-rooms");
  const limit = (time) => at(`region/${at("facility/depot/regionId", time)}/limit`, time);
  const warm = written("cold_room/dairy/temperature").filter(([time, value]) => value > limit(time));
  const minutes = steps("2025-07-01", 3, DAY).map((day) => [day, 10 * within(warm, day, day + DAY).length]);
  expect(Math.min(...valuesOf(minutes))).toBeGreaterThan(0);
  await expectSamples("cold_room/dairy/warm_time", minutes);
});

test("customer-total", async () => {
  const { written, at } = await load("customer-total");
  const hours = steps("2025-05-01", 72, HOUR).map((hour) => {
    const meters = ["lobby", "kitchen", "gym"].filter((id) => at(`submeter/${id}/clientId`, hour));
    const read = meters.flatMap((id) => valuesOf(within(written(`submeter/${id}/kwh`), hour, hour + HOUR)));
    return { hour, total: sum(read), share: read.length / meters.length };
  });
  const totalOf = ({ hour, total }) => [hour, total];
  await expectSamples("client/hotel/total", hours.map(totalOf));
  await expectSamples("client/hotel/complete", hours.filter(({ share }) => share === 1).map(totalOf));
  await expectSamples(
    "client/hotel/coverage",
    hours.map(({ hour, share }) => [hour, 100 * share]),
  );
});

test("portfolio-risk", async () => {
  const { written, at } = await load("portfolio-risk");
  /** What is held at the end of a day, at the closes of some day. */
  const worth = (day, closing) =>
    at("position/p1/quantity", day + DAY - 1) * at("instrument/steel/close", closing) +
    at("position/p2/quantity", day + DAY - 1) * at("instrument/wind/close", closing);
  const days = steps("2025-01-06", 85, DAY);
  const change = written("instrument/steel/close")
    .slice(1)
    .map(([day]) => [day, worth(day, day) / worth(day, day - DAY) - 1]);
  const index = days.map((day) => [
    day,
    valuesOf(within(change, 0, day + DAY)).reduce((level, r) => level * (1 + r), 1),
  ]);
  const recent = (samples, day) => valuesOf(within(samples, day - 29 * DAY, day + DAY));
  await expectSamples(
    "portfolio/growth/value",
    days.map((day) => [day, worth(day, day)]),
  );
  await expectSamples(
    "portfolio/growth/volatility",
    change.map(([day]) => [day, Math.sqrt(252 * mean(recent(change, day).map((r) => r * r)))]),
  );
  await expectSamples(
    "portfolio/growth/drawdown",
    index.map(([day, now]) => [day, 1 - now / Math.max(...recent(index, day))]),
  );
});

test("fleet-efficiency", async () => {
  const { written, at } = await load("fleet-efficiency");
  const weeks = steps("2025-06-02", 4, 7 * DAY);
  function excess(truck, supplier, week) {
    const end = week + 7 * DAY;
    const km = at(`truck/${truck}/odometer`, end) - at(`truck/${truck}/odometer`, week);
    const litres = sum(valuesOf(within(written(`truck/${truck}/fuel`), week, end)));
    return 100 * ((100 * litres) / km / at(`supplier/${supplier}/benchmark`, end - 1) - 1);
  }
  await expectSamples(
    "truck/t1/excess",
    weeks.map((week) => [week, excess("t1", "alder", week)]),
  );
  await expectSamples(
    "fleet/all/worst_excess",
    weeks.map((week) => [week, Math.max(excess("t1", "alder", week), excess("t2", "birch", week))]),
  );
});

test("zone-temperatures", async () => {
  const { written } = await load("zone-temperatures");
  const office = ["desk", "window"].map((id) => written(`sensor/${id}/temperature`));
  const reach = office[0].at(-1)[0];
  const heldByMinute = (samples, hour) =>
    Array.from({ length: 60 }, (_, i) => hour + i * MINUTE)
      .filter((minute) => minute < reach)
      .flatMap((minute) => valuesOf(within(samples, minute - 29 * MINUTE, minute + 1)).slice(-1));
  const meanOf = (hour) =>
    mean(
      office
        .map((samples) => heldByMinute(samples, hour))
        .filter((held) => held.length > 0)
        .map(mean),
    );
  await expectSamples(
    "zone/office/mean",
    steps("2025-09-01", 72, HOUR).map((hour) => [hour, meanOf(hour)]),
  );
  await expectSamples(
    "building/hq/warmest_upstairs",
    steps("2025-09-01", 3, DAY).map((day) => [day, Math.max(...valuesOf(within(office.flat(), day, day + DAY)))]),
  );
});

test("payroll", async () => {
  const { written, at } = await load("payroll");
  const pay = (department, day) =>
    sum(
      ["ada", "ben", "cy"]
        .filter((id) => at(`employee/${id}/departmentId`, day) === department)
        .map((id) => at(`employee/${id}/salary`, day) / 365),
    );
  for (const department of ["research", "sales"]) {
    const daily = steps("2025-01-01", 120, DAY).map((day) => [day, pay(department, day)]);
    const leftOver = written(`department/${department}/budget`).map(([start, budget], i) => [
      start,
      budget - sum(valuesOf(within(daily, start, month(i + 1)))),
    ]);
    let reserve = 0;
    await expectSamples(`department/${department}/left_over`, leftOver);
    await expectSamples(
      `department/${department}/reserve`,
      leftOver.map(([start, amount]) => {
        reserve = Math.max(0, reserve + amount);
        return [start, reserve];
      }),
    );
  }
});

test("time-of-use", async () => {
  const { written, at } = await load("time-of-use");
  for (const [id, zone] of Object.entries({ london: "Europe/London", new_york: "America/New_York" })) {
    const register = written(`service_meter/${id}/register`);
    expect(register.at(-1)[1], "the register wraps").toBeLessThan(register[0][1]);
    const slots = register.slice(1).flatMap(([end, reading], i) => {
      const [begin, before] = register[i];
      const count = (end - begin) / (30 * MINUTE);
      const kwh = ((reading - before + 100_000) % 100_000) / count;
      return steps(new Date(begin).toISOString(), count, 30 * MINUTE).map((start, k) => {
        const local = DateTime.fromMillis(start, { zone });
        const peak = local.weekday <= 5 && local.hour >= 16 && local.hour < 19 && local.toISODate() !== "2025-04-18";
        const price = at(`tariff/flex/${peak ? "peak" : "off_peak"}_price`, start);
        return [start, { peakKwh: peak ? kwh : 0, kw: 2 * kwh, cost: kwh * price, isRead: k === count - 1 }];
      });
    });
    const periods = [28, 31, 30].map((days, i) => {
      const [from, to] = [2, 3].map((first) =>
        DateTime.fromObject({ year: 2025, month: first + i, day: 15 }, { zone }).toMillis(),
      );
      const read = valuesOf(within(slots, from, to));
      const demand = Math.max(...read.map(({ kw }) => kw));
      return {
        from,
        peak_kwh: sum(read.map(({ peakKwh }) => peakKwh)),
        peak_demand: demand,
        coverage: (100 * read.filter(({ isRead }) => isRead).length) / read.length,
        bill: cents(sum(read.map(({ cost }) => cost)) + 0.52 * days + 2.1 * demand),
      };
    });
    for (const stream of ["peak_kwh", "peak_demand", "coverage", "bill"]) {
      await expectSamples(
        `household/${id}/${stream}`,
        periods.map((period) => [period.from, period[stream]]),
      );
    }
  }
});
