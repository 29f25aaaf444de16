// A first or last sample that lies over a year from the next one.
import { expect, test } from "vitest";
import { HOUR } from "../support/engine.ts";
import { DAY, hours, JUNE, scenes } from "./scene.ts";

const scene = scenes();

const year = (number: number) => Date.UTC(number, 0);
const ones = (times: number[]) => times.map(() => 1);

test("a stray sample is named at either end, until it is deleted or gets neighbours", async () => {
  const { write, remove, noticed, messages } = await scene("CREATE TABLE probe (v DOUBLE) WITH (AHEAD = 'P100Y')");
  await write("probe/p/v", hours(0, 1, 2), [1, 1, 1]);
  await write("probe/p/v", [0], [1]);
  expect(await noticed()).toEqual(["probe/p/v stray 1"]);
  expect((await messages("probe/p/v"))[0]).toMatch(
    /^its first sample, at 1970-01-01T00:00:00Z, lies over a year before the next, at 2025-06-01T00:00:00Z; .*delete/,
  );
  await write("probe/p/v", hours(3), [1]);
  await write("probe/p/v", [year(2030)], [1]);
  expect(await noticed()).toEqual(["probe/p/v stray 2"]);
  await remove("probe/p/v", { from: 0, to: 1 });
  expect(await noticed()).toEqual(["probe/p/v stray 1"]);
  await write("probe/p/v", [year(2030) + HOUR], [1]);
  expect(await noticed()).toEqual([]);
  await write("probe/p/v", [year(2030) + HOUR], [null]);
  expect(await noticed()).toEqual(["probe/p/v stray 1"]);
});

test("the bound is a year, with room for a leap day", async () => {
  const { write, noticed } = await scene("CREATE TABLE probe (v DOUBLE)");
  await write("probe/near/v", [JUNE - 367 * DAY, ...hours(0, 1)], [1, 1, 1]);
  await write("probe/far/v", [JUNE - 367 * DAY - 1, ...hours(0, 1)], [1, 1, 1]);
  expect(await noticed()).toEqual(["probe/far/v stray 1"]);
});

test("links, points, yearly intervals and prices that rest for years are quiet, but not one of 1970", async () => {
  const { write, noticed } = await scene(`CREATE TABLE plan (price DOUBLE, base DOUBLE POINT,
    budget DOUBLE INTERVAL BASE_CYCLE 'year', parent STRING REFERENCES plan, copy DOUBLE DERIVED DEPENDS ON (p FROM price))`);
  const seldom = [2015, 2019, 2020, 2023].map(year);
  for (const stream of ["price", "budget"]) await write(`plan/a/${stream}`, seldom, ones(seldom));
  await write("plan/a/base", [0, ...hours(0, 1)], [1, 2, 3]);
  await write("plan/a/parent", [0, ...hours(0, 1)], ["b", null, "b"]);
  await write("plan/b/price", [2022, 2025].map(year), [1, 2]);
  expect(await noticed()).toEqual([]);
  await write("plan/b/price", [0], [1]);
  expect(await noticed()).toEqual(["plan/b/price stray 1"]);
});

test("a register that is read monthly may not rest for years, nor may just two samples for over five", async () => {
  const { write, noticed } = await scene("CREATE TABLE meter (reg DOUBLE)");
  await write("meter/monthly/reg", [year(2023), year(2025), Date.UTC(2025, 1)], [1, 2, 3]);
  await write("meter/five/reg", [2020, 2025].map(year), [1, 2]);
  await write("meter/six/reg", [2019, 2025].map(year), [1, 2]);
  expect(await noticed()).toEqual(["meter/monthly/reg stray 1", "meter/six/reg stray 2"]);
});
