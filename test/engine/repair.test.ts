import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const FIFTY_YEARS = Date.UTC(2020, 0, 1);
const hours = (count: number) => Array.from({ length: count }, (_, i) => i * HOUR);

test.each([
  [
    "AS 'x * 2' DEPENDS ON (x FROM v)",
    [
      [0, 2],
      [FIFTY_YEARS, 6],
    ],
  ],
  [
    "AS 'x + coalesce(y, 0)' DEPENDS ON (x FROM v, y FROM w) ALLOW_NULLS ANY_ARRIVE",
    [
      [0, 1],
      [FIFTY_YEARS, 3],
    ],
  ],
  [
    "AS 'coalesce(y, x)' DEPENDS ON (x FROM v, y FROM w) ALLOW_NULLS ANY_ARRIVE",
    [
      [0, 1],
      [FIFTY_YEARS, 3],
    ],
  ],
  ["DEPENDS ON (x FROM v OFFSET -2)", [[2000, 1]]],
  [
    "DEPENDS ON (x FROM v FILL_FORWARD MAX_AGE 'PT2S')",
    [
      [0, 1],
      [1000, 1],
      [2000, 1],
      [FIFTY_YEARS, 3],
    ],
  ],
  ["DEPENDS ON (x FROM v FUNCTION DELTA)", [[FIFTY_YEARS, 2]]],
  [
    "DEPENDS ON (x FROM v FUNCTION INTEGRAL PER 'second')",
    [
      [0, 1],
      [FIFTY_YEARS, 3],
    ],
  ],
  [
    "AS 'runningSum(x)' DEPENDS ON (x FROM v)",
    [
      [0, 1],
      [FIFTY_YEARS, 4],
    ],
  ],
  [
    "AS 'x + p' DEPENDS ON (x FROM v, p FROM d OFFSET -1 FILL_FORWARD DEFAULT 0)",
    [
      [0, 1],
      [FIFTY_YEARS, 4],
    ],
  ],
])("two samples fifty years apart on a one-second cycle: %s", async (definition, expected) => {
  const seconds = "DOUBLE INTERVAL BASE_CYCLE 'second'";
  const { engine, write, settled } = await open(
    `CREATE TABLE sparse (v ${seconds}, w ${seconds}, d ${seconds} DERIVED ${definition})`,
  );
  await write("sparse/a/v", [0, FIFTY_YEARS], [1, 3]);
  expect(await settled("sparse/a/d")).toEqual(expected);
  await engine.applyDdl("DROP TABLE sparse");
});

test("a repair of a stream with history stops at the first checkpoint that is as it was", async () => {
  const { database, write, settle, page } = await open(`CREATE TABLE history (v DOUBLE,
    recent DOUBLE DERIVED AS 'rollingSum(v, "PT3H")' DEPENDS ON (v FROM v),
    total DOUBLE DERIVED AS 'runningSum(v)' DEPENDS ON (v FROM v)) WITH (EARLIEST = '1970-01-01')`);
  const times = hours(20_000);
  await write(
    "history/a/v",
    times,
    times.map(() => 1),
  );
  await settle();
  const rowVersions = () =>
    database.transaction("", async (tx) => [
      ...(await tx.execute(sql`select column_id, xmin::text from checkpoints order by 1, time_ms`)),
    ]);
  const before = await rowVersions();

  await write("history/a/v", [5000 * HOUR], [11]);
  await settle();
  const rewritten = (await rowVersions()).filter((row) => !before.some(({ xmin }) => xmin === row.xmin));
  const ofRecent = (rows) => rows.filter((row) => row.column_id === before[0].column_id);
  expect([ofRecent(before).length, ofRecent(rewritten).length]).toEqual([9, 1]);
  expect((await page("history/a/recent")).values.slice(4999, 5004)).toEqual([3, 13, 13, 13, 3]);
  expect((await page("history/a/total")).values).toEqual(times.map((_, i) => i + (i < 5000 ? 1 : 11)));
});

test("an hourly stream that waits for a daily kicker follows the clock within the day", async () => {
  let now = 2.5 * HOUR;
  const { write, settled, status } = await open(
    `CREATE TABLE kicked (v DOUBLE,
      tick DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED AS '1' EFFECTIVE '1970-01-01T00:00:00Z',
      held DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED AS 'tick * v' DEPENDS ON (tick FROM tick, v FROM v FILL_FORWARD))`,
    { clock: () => now },
  );
  await write("kicked/a/v", [0], [7]);
  expect(await settled("kicked/a/held")).toEqual(hours(3).map((time) => [time, 7]));
  now = 5.25 * HOUR;
  expect(await settled("kicked/a/held")).toEqual(hours(6).map((time) => [time, 7]));
  now = 26 * HOUR;
  expect(await settled("kicked/a/held")).toEqual(hours(27).map((time) => [time, 7]));
  expect(await status("kicked/a/held")).toMatchObject({ state: "UP_TO_DATE", calculatedUpTo: now });
});

test("a stream reads a rollup of its own earlier days", async () => {
  const { write, settled } = await open(`CREATE TABLE budget (v DOUBLE INTERVAL BASE_CYCLE 'hour',
    used DOUBLE DERIVED AS 'v + yesterday / 24'
      DEPENDS ON (v FROM v, yesterday FROM used CYCLE 'day' FUNCTION SUM OFFSET -1 DEFAULT 0))`);
  const times = hours(72);
  await write(
    "budget/a/v",
    times,
    times.map(() => 1),
  );
  expect(await settled("budget/a/used")).toEqual(times.map((time, i) => [time, 1 + Math.floor(i / 24)]));
  await write("budget/a/v", [0], [25]);
  expect((await settled("budget/a/used")).at(-1)).toEqual([71 * HOUR, 4]);
});

test("a window of many steps gives the same bits as one of a single step", async () => {
  const times = Array.from({ length: 3000 }, (_, i) => i * 7919 + (i % 13) * 101);
  const values = times.map((_, i) => Math.sqrt(i) + Math.sin(i));
  const functions = ["SUM", "AVG", "MAX_TIME", "TWA", "INTEGRAL PER 'hour'", "DELTA"];
  const columns = functions.map(
    (name, i) => `d${i} DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED DEPENDS ON (x FROM v FUNCTION ${name})`,
  );
  const results = [];
  for (const maxIntervals of [undefined, 37]) {
    const { engine, write, settled } = await open(`CREATE TABLE paged (v DOUBLE COUNTER, ${columns.join(", ")})`, {
      maxIntervals,
    });
    await write("paged/a/v", times, values);
    const rows = [];
    for (const i of functions.keys()) rows.push(await settled(`paged/a/d${i}`));
    results.push(rows);
    await engine.applyDdl("DROP TABLE paged");
    await engine.close();
  }
  expect(results[0].map((rows) => rows.length)).toEqual(functions.map(() => 7));
  expect(results[1]).toEqual(results[0]);
});

test("a count is not filled into a row whose own time fails its filter", async () => {
  const { write, settled } = await open(`CREATE TIME FILTER 'early' HOURS '00:00' TO '02:00';
    CREATE TABLE filtered (v DOUBLE, w DOUBLE, d DOUBLE REGULAR DERIVED AS 'v + n'
      DEPENDS ON (v FROM v, n FROM w CYCLE 'hour' FUNCTION NONGAPCOUNT FILL_FORWARD TIME_FILTER 'early'))`);
  await write("filtered/a/w", [0, HOUR], [1, 1]);
  await write("filtered/a/v", [1.5 * HOUR, 2.5 * HOUR], [10, 20]);
  expect(await settled("filtered/a/d")).toEqual([[1.5 * HOUR, 11]]);
});

test("a late sample repairs the rows that its window's count is filled into", async () => {
  const { write, settled } = await open(`CREATE TABLE counted (v DOUBLE, w DOUBLE, d DOUBLE REGULAR DERIVED AS 'v + n'
    DEPENDS ON (v FROM v, n FROM w CYCLE 'hour' FUNCTION NONGAPCOUNT FILL_FORWARD))`);
  await write("counted/a/w", [0], [1]);
  await write("counted/a/v", [1.5 * HOUR], [10]);
  expect(await settled("counted/a/d")).toEqual([[1.5 * HOUR, 11]]);
  await write("counted/a/w", [1], [1]);
  expect(await settled("counted/a/d")).toEqual([[1.5 * HOUR, 12]]);
});

test("a row with several members and no FAN leaves no value for later rows to look back at", async () => {
  const { engine, write, settled } = await open(`CREATE TABLE probe (v DOUBLE, room STRING REFERENCES room);
    CREATE TABLE room (
      lagged DOUBLE DERIVED DEPENDS ON (x VIA probe(room).v NO_FILL_FORWARD OFFSET -1),
      previous DOUBLE DERIVED AS 'prev(x)' DEPENDS ON (x VIA probe(room).v NO_FILL_FORWARD))`);
  await write("probe/a/room", [0], ["r"]);
  await write("probe/b/room", [1, 2], ["r", null]);
  await write("probe/a/v", [0, 1, 2], [10, 11, 12]);
  await write("probe/b/v", [1], [99]);
  await engine.createComponents("room", ["r"]);
  expect(await settled("room/r/lagged")).toEqual([[2, 10]]);
  expect(await settled("room/r/previous")).toEqual([[2, 10]]);
});
