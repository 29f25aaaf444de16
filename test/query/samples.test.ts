import { expect, test } from "vitest";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const DAY = 24 * HOUR;
const START = Date.UTC(2025, 2, 25);
const pairs = ({ times, values }) => times.map((time, i) => [time, values[i]]);

function answerOf([answer]) {
  if (answer instanceof Error) throw answer;
  return answer;
}

async function rolledUp(engine, stream, options) {
  const samples = [];
  for (let range = options.range ?? ALL_TIME; ; ) {
    const page = answerOf(await engine.readRollups([{ stream, first: 1000, ...options, range }]));
    samples.push(...pairs(page));
    if (page.next === null) return samples;
    range = { from: page.next, to: range.to };
  }
}

const FUNCTIONS = ["SUM", "AVG", "MIN", "MAX", "FIRST", "LAST", "NONGAPCOUNT", "TWA", "DELTA", "MAX_TIME", "INTEGRAL"];

test.each([
  ["regular", ""],
  ["hourly", "INTERVAL BASE_CYCLE 'hour'"],
])("a rollup of a %s stream equals a derived column, filled or not, in any pages", async (table, kind) => {
  const cases = FUNCTIONS.flatMap((name) =>
    [false, true].map((fill) => ({ function: name, fill, per: name === "INTEGRAL" ? "hour" : null })),
  );
  const columns = cases.map(
    (each, i) => `d${i} ${each.function === "MAX_TIME" ? "DATETIME" : "DOUBLE"} INTERVAL BASE_CYCLE 'day'
      DERIVED AS 'x' DEPENDS ON (x FROM x FUNCTION ${each.function} ${each.per ? "PER 'hour'" : ""} ${each.fill ? "FILL_FORWARD" : ""})`,
  );
  const ddl = `CREATE TABLE ${table} (x DOUBLE ${kind}, ${columns}) WITH (TIMEZONE_ID = 'Europe/London')`;
  const { engine, write, settled, find } = await open(ddl, { maxIntervals: 64 });
  const hours = Array.from({ length: 400 }, (_, i) => i + 3).filter((hour) => hour < 150 || hour > 330);
  await write(
    `${table}/a/x`,
    hours.map((hour) => START + hour * HOUR),
    hours.map((hour) => (hour * 37) % 101),
  );
  const stream = await find(`${table}/a/x`);
  for (const [i, options] of cases.entries()) {
    const derived = await settled(`${table}/a/d${i}`);
    expect(derived.length).toBeGreaterThan(8);
    for (const first of [1000, 2]) {
      expect(await rolledUp(engine, stream, { ...options, cycle: "day", first }), JSON.stringify(options)).toEqual(
        derived,
      );
    }
  }
});

test("a rollup with no function is refused in the words of a query, unless filling gives it one", async () => {
  const { engine, write, find } = await open("CREATE TABLE bare (x DOUBLE)");
  await write("bare/a/x", [0, HOUR], [1, 2]);
  const x = await find("bare/a/x");
  await expect(rolledUp(engine, x, { cycle: "day" })).rejects.toThrow("such as `function: LAST`");
  expect(await rolledUp(engine, x, { cycle: "day", fill: true })).toEqual([[0, 2]]);
});

test("gaps, filling, the last windows, text, and empty centuries", async () => {
  const { engine, write, find } = await open(
    "CREATE TABLE g (x DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, s STRING) WITH (AHEAD = 'P1000Y')",
  );
  await write("g/a/x", [HOUR, 2 * HOUR, 2 * DAY], [1, 2, 4]);
  await write("g/a/s", [5, 100_000 * DAY], ["on", "off"]);
  const [x, s] = [await find("g/a/x"), await find("g/a/s")];
  const values = async (options) => (await rolledUp(engine, x, options)).map(([, value]) => value);
  const range = { from: -DAY, to: 4 * DAY };
  expect(await values({ cycle: "day", range })).toEqual([3, 4]);
  expect(await values({ cycle: "day", gaps: true })).toEqual([3, null, 4]);
  expect(await values({ cycle: "day", gaps: true, range })).toEqual([null, 3, null, 4, null]);
  expect(await values({ cycle: "day", fill: true, range })).toEqual([3, 3, 4, 4]);
  expect(await values({ cycle: "day", function: "GAPCOUNT" })).toEqual([22, 24, 23]);
  expect(await values({ cycle: "day", gaps: true, last: 2 })).toEqual([null, 4]);
  expect(await values({ gaps: true, range: { from: 0, to: 4 * HOUR } })).toEqual([null, 1, 2, null]);
  expect(await rolledUp(engine, s, { cycle: "second", function: "LAST" })).toEqual([
    [0, "on"],
    [100_000 * DAY, "off"],
  ]);
});

test("the last samples and the latest one, across chunks", async () => {
  const { engine, write, find } = await open("CREATE TABLE l (x DOUBLE, y DOUBLE)", { maxIntervals: 16 });
  const times = Array.from({ length: 208 }, (_, i) => i * 10);
  await write("l/a/x", times, times);
  const stream = await find("l/a/x");
  expect(await engine.latestSamples([stream, await find("l/a/y")])).toEqual([{ time: 2070, value: 2070 }, null]);
  await write("l/a/x", [2080], [2080]);
  times.push(2080);
  for (const range of [ALL_TIME, { from: 305, to: 1500 }, { from: 0, to: 0 }]) {
    for (const last of [1, 2, 17, 100, 208, 500]) {
      const page = answerOf(await engine.readSamples([{ stream, range, first: last, last }]));
      const expected = times.filter((time) => time >= range.from && time < range.to).slice(-last);
      expect(page).toEqual({ times: expected, values: expected, next: null });
    }
  }
});

test("downsampling gives each pixel's first, least, greatest and last sample, and marks an outage", async () => {
  const { engine, write, find } = await open("CREATE TABLE p (x DOUBLE)", { maxIntervals: 100 });
  const times = Array.from({ length: 3000 }, (_, i) => i * 7).filter((time) => time < 9000 || time > 13_000);
  const valueAt = (time) => (time * 7919) % 1009;
  await write("p/a/x", times, times.map(valueAt));
  const stream = await find("p/a/x");
  const range = { from: 100, to: 20_003 };
  for (const width of [1, 13, 200, 10_000]) {
    const pixels = new Map();
    for (const time of times.filter((time) => time >= range.from && time < range.to)) {
      const pixel = Math.floor(((time - range.from) * width) / (range.to - range.from));
      pixels.set(pixel, [...(pixels.get(pixel) ?? []), time]);
    }
    const kept = [...pixels.values()].flatMap((own) => {
      const extreme = (sign) => own.toSorted((a, b) => sign * (valueAt(a) - valueAt(b)))[0];
      return [...new Set([own[0], extreme(1), extreme(-1), own.at(-1)])].map((time) => [time, valueAt(time)]);
    });
    if (width > 1) kept.push([8996, null]);
    const page = answerOf(await engine.downsample([{ stream, range, width, gapMs: null }]));
    expect(pairs(page)).toEqual(kept.sort((a, b) => a[0] - b[0]));
  }
});
