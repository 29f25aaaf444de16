import { expect, test } from "vitest";
import { MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { TEST_DATABASE_URL } from "../support/database.ts";
import { enginesOnOneDatabase, HOUR, NOW, refused, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";

const open = enginesOnOneDatabase();

test.each([
  ["BOOLEAN", [true, false], [1, 0, "true"]],
  ["INTEGER", [0, -(2 ** 31), 2 ** 31 - 1], [2 ** 31, -(2 ** 31) - 1, 1.5, "1", true]],
  [
    "LONG",
    [0, 2 ** 53 - 1, 1 - 2 ** 53, "9007199254740993", "9223372036854775807", "-9223372036854775808"],
    [2 ** 53, 0.5, "9223372036854775808", "-9223372036854775809", "1e3", "", true],
  ],
  ["FLOAT", [0.5, Math.fround(0.1), 2 ** 127, 2 ** -149], [1e39, NaN, "1", true]],
  ["DOUBLE", [0.1 + 0.2, -0, 0, Number.MAX_VALUE, Number.MIN_VALUE], [NaN, Infinity, -Infinity, "1", false, [1]]],
  ["STRING", ["", "null", "007", 'a"\\\n', "\0", "\ud800", "\ufeffé😀", "x".repeat(100_000)], [1, true, {}]],
])("%s reads back exactly, and refuses what does not fit", async (type, fitting: unknown[], misfits: unknown[]) => {
  const { write, read } = await open(`CREATE TABLE of_${type} (v ${type})`);
  const path = `of_${type}/a/v`;
  await write(path, [...fitting.keys()], fitting);
  for (const misfit of misfits) await refused(write(path, [0], [misfit]), "BAD_VALUE");
  expect(await read(path)).toEqual([...fitting.entries()]);
});

test("FLOAT rounds to 32 bits", async () => {
  const { write, read } = await open("CREATE TABLE rounding (v FLOAT)");
  await write("rounding/a/v", [0], [0.1]);
  expect(await read("rounding/a/v")).toEqual([[0, Math.fround(0.1)]]);
});

test("times are whole milliseconds in the years 1 to 9999", async () => {
  const { write, page } = await open("CREATE TABLE ages (v INTEGER) WITH (AHEAD = 'P10000Y')");
  await write("ages/a/v", [MAX_TIME, -1, MIN_TIME], [3, 2, 1]);
  for (const time of [MIN_TIME - 1, MAX_TIME + 1, 0.5, NaN]) await refused(write("ages/a/v", [time], [1]), "BAD_VALUE");
  expect(await page("ages/a/v")).toEqual({ times: [MIN_TIME, -1, MAX_TIME], values: [1, 2, 3], next: null });
});

test("the last sample at a time wins, across series too, and null removes", async () => {
  const { engine, page } = await open("CREATE TABLE repeats (v LONG)");
  const path = "repeats/a/v";
  await engine.writeSamples([
    series(path, [3, 1, 3, 2], [1, 2, 3, 4]),
    series(path, [1, 2], ["9007199254740993", null]),
  ]);
  expect(await page(path)).toMatchObject({ times: [1, 3], values: ["9007199254740993", 3] });
});

test("a refused write stores nothing, and spares the writes that share its commit", async () => {
  const { engine, write, read, find } = await open(
    "CREATE TABLE whole (v DOUBLE, h DOUBLE INTERVAL BASE_CYCLE 'hour', d DOUBLE DERIVED DEPENDS ON (v FROM v))",
  );
  const good = [series("whole/a/v", [0], [9]), series("whole/new/v", [0], [9])];
  await Promise.all([
    write("whole/a/v", [0], [1]),
    refused(engine.writeSamples([...good, series("whole/a/v", [1], ["x"])]), "BAD_VALUE"),
    refused(engine.writeSamples([...good, series("whole/a/v", [1, 2], [1])]), "BAD_VALUE"),
    refused(engine.writeSamples([...good, series("whole/a/h", [1], [1])]), "OFF_GRID"),
    refused(engine.writeSamples([...good, series("whole/a/d", [1], [1])]), "READ_ONLY"),
    refused(engine.writeSamples([...good, series("whole/a/none", [1], [1])]), "NOT_FOUND"),
    write("whole/a/v", [1], [2]),
  ]);
  expect(await read("whole/a/v")).toEqual([...[1, 2].entries()]);
  expect(await find("whole/new/v")).toBeNull();
});

test("intervals follow the table's zone, and SNAP lands a sample in its own", async () => {
  const { engine, write, page } = await open(`CREATE TABLE days (
    strict DOUBLE INTERVAL BASE_CYCLE 'day', loose DOUBLE INTERVAL BASE_CYCLE 'day' SNAP
  ) WITH (TIMEZONE_ID = 'Europe/London')`);
  const shortDay = Date.UTC(2025, 2, 30);
  const starts = [shortDay, shortDay + 23 * HOUR, shortDay + 47 * HOUR];
  await refused(write("days/a/strict", [shortDay + 24 * HOUR], [1]), "OFF_GRID");
  await refused(engine.writeSamples([{ ref: refOf("days/a/strict"), start: shortDay + 1, values: [1] }]), "OFF_GRID");
  await engine.writeSamples([{ ref: refOf("days/a/strict"), start: shortDay, values: [1, 2, 3] }]);
  expect(await page("days/a/strict")).toMatchObject({ times: starts, values: [1, 2, 3] });
  await write("days/a/loose", [shortDay + 23 * HOUR, shortDay + 23 * HOUR - 1, shortDay + 1], [1, 2, 3]);
  expect(await page("days/a/loose")).toMatchObject({ times: starts.slice(0, 2), values: [3, 1] });
});

test("a value without a time is written now", async () => {
  const { engine, read } = await open("CREATE TABLE live (v DOUBLE, h DOUBLE INTERVAL BASE_CYCLE 'hour')");
  await engine.writeSamples(["live/a/v", "live/a/h"].map((path) => ({ ref: refOf(path), values: [1] })));
  expect(await read("live/a/v")).toEqual([[NOW, 1]]);
  expect(await read("live/a/h")).toEqual([[Date.UTC(2026, 0, 1, 10), 1]]);
});

test.each([1, 7, 8, 100, 101])("pages of %i samples hold each sample once", async (first) => {
  const { write, page } = await open(`CREATE TABLE paged${first} (v DOUBLE)`, { maxIntervals: 8 });
  const path = `paged${first}/a/v`;
  const times = listOf(120, (i) => i ** 3);
  await write(path, times, times);
  const pages: unknown[][] = [];
  for (let from: number | null = 10 ** 3; from !== null; ) {
    const { values, next } = await page(path, { from, to: 110 ** 3 }, first);
    pages.push(values);
    from = next;
  }
  expect(pages.flat()).toEqual(times.slice(10, 110));
  expect(pages).toHaveLength(Math.ceil(100 / first));
});

test.runIf(TEST_DATABASE_URL)("two engines that write the same streams lose nothing", async () => {
  const one = await open(
    `CREATE TABLE pool (total DOUBLE DERIVED DEPENDS ON (v VIA racer(pool).v FAN SUM NO_FILL_FORWARD));
     CREATE TABLE racer (v DOUBLE, pool STRING REFERENCES pool)`,
    { maxIntervals: 8 },
  );
  const other = await open("", { maxIntervals: 8 });
  await one.engine.createComponents("pool", ["p"]);
  await Promise.all(
    [one, other].map(async ({ engine }, side) => {
      for (let time = side; time < 60; time += 2) {
        const ids = side ? ["a", "b"] : ["b", "a"];
        await engine.writeSamples(
          ids.flatMap((id) => [series(`racer/${id}/v`, [time], [time]), series(`racer/${id}/pool`, [time], ["p"])]),
        );
      }
    }),
  );
  expect(await other.read("racer/a/v")).toEqual(listOf(60, (time) => [time, time]));
  expect(await one.settled("pool/p/total")).toEqual(listOf(60, (time) => [time, 2 * time]));
});

test.runIf(TEST_DATABASE_URL)("of two engines' writes to the same samples, one wins whole", async () => {
  const one = await open("CREATE TABLE pair (x DOUBLE, y DOUBLE)");
  const other = await open("");
  const both = (x: number, y: number) => [series("pair/a/x", [0], [x]), series("pair/a/y", [0], [y])];
  for (let round = 0; round < 20; round++) {
    // Each write finds one of its two samples already as it wants it.
    await one.engine.writeSamples(both(1, 2));
    await Promise.all([one.engine.writeSamples(both(1, 1)), other.engine.writeSamples(both(2, 2))]);
    expect(await one.read("pair/a/x")).toEqual(await one.read("pair/a/y"));
  }
});

test("with skipNulls, a null leaves the stored sample as it is", async () => {
  const { engine, write, read } = await open("CREATE TABLE holed (v DOUBLE INTERVAL BASE_CYCLE 'hour', s STRING)");
  await write("holed/a/v", [0, HOUR], [1, 2]);
  await write("holed/a/s", [0], ["kept"]);
  await engine.writeSamples([
    { ref: { template: "holed", component: "a", stream: "v" }, start: 0, values: [5, null, null, 8], skipNulls: true },
    { ...series("holed/a/s", [0, 1], [null, "new"]), skipNulls: true },
  ]);
  expect(await read("holed/a/v")).toEqual([
    [0, 5],
    [HOUR, 2],
    [3 * HOUR, 8],
  ]);
  expect(await read("holed/a/s")).toEqual([
    [0, "kept"],
    [1, "new"],
  ]);
});
