// Streams that are derived together, hour after hour, as their tails spill and their windows grow.
import { expect, test } from "vitest";
import { findingsOf, hours, JUNE, scenes } from "../notices/scene.ts";
import { HOUR, series } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";

const open = scenes();

const DDL = `
  CREATE TABLE customer (
    rate DOUBLE,
    bill DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED DEPENDS ON (cost VIA meter(customerId).cost FAN SUM));
  CREATE TABLE meter (
    kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM,
    customerId STRING REFERENCES customer,
    cost DOUBLE ROLLUP SUM DERIVED AS 'kwh * rate' DEPENDS ON (kwh FROM kwh, rate VIA customerId.customer.rate FILL_FORWARD),
    daily DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (kwh FROM kwh),
    peak DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED DEPENDS ON (kwh FROM kwh FUNCTION MAX))`;

const RATES = [2, 3, 5];
/** Hours ahead of UTC in June and July. Null is the table's zone. */
const ZONES = [
  { zone: null, offset: 0 },
  { zone: "Europe/Berlin", offset: 2 },
  { zone: "America/New_York", offset: -4 },
];
const JULY = Date.UTC(2025, 6, 1);

function totals(samples: [number, number][], windowOf: (time: number) => number, add = (a, b) => a + b) {
  const found = new Map<number, number>();
  for (const [time, value] of samples) {
    const window = windowOf(time);
    found.set(window, found.has(window) ? add(found.get(window), value) : value);
  }
  return [...found].sort(([a], [b]) => a - b);
}

test("a fleet in three zones has the right days and bills after appends, corrections and moves", async () => {
  const { engine, read, settle } = await open(DDL, { maxIntervals: 16 });
  const random = seeded(3);
  const start = JULY - 40 * HOUR;
  const meters = listOf(9, (i) => ({
    id: `m${i}`,
    ...ZONES[i % 3],
    readings: new Map<number, number>(),
    moves: new Map([[JUNE, random(3)]]),
  }));
  await engine.writeSamples([
    ...RATES.map((rate, i) => series(`customer/c${i}/rate`, [JUNE], [rate])),
    ...meters.map(({ id, moves }) => series(`meter/${id}/customerId`, [JUNE], [`c${moves.get(JUNE)}`])),
  ]);
  await engine.updateComponents(
    "meter",
    meters.map(({ id, zone }) => ({ id, zone })),
  );

  for (let hour = 0; hour < 60; hour++) {
    const reading = (meter, time) => {
      meter.readings.set(time, 1 + random(90));
      return series(`meter/${meter.id}/kwh`, [time], [meter.readings.get(time)]);
    };
    const writes = meters.filter(() => random(10) > 0).map((meter) => reading(meter, start + hour * HOUR));
    const [meter, earlier] = [meters[random(9)], start + random(hour + 1) * HOUR];
    if (hour % 3 === 1) writes.push(reading(meter, earlier));
    if (hour % 7 === 2) {
      meter.moves.set(earlier, random(3));
      writes.push(series(`meter/${meter.id}/customerId`, [earlier], [`c${meter.moves.get(earlier)}`]));
    }
    await engine.writeSamples(writes);
    await settle();
    if (hour % 10 < 9) continue;

    const costs = RATES.map((): [number, number][] => []);
    for (const { id, offset, readings, moves } of meters) {
      const dayOf = (time) => Math.floor((time / HOUR + offset) / 24) * 24 * HOUR - offset * HOUR;
      const monthOf = (time) => (time + offset * HOUR < JULY ? JUNE : JULY) - offset * HOUR;
      expect(await read(`meter/${id}/daily`)).toEqual(totals([...readings], dayOf));
      expect(await read(`meter/${id}/peak`)).toEqual(totals([...readings], monthOf, Math.max));
      for (const [time, kwh] of readings) {
        const owner = moves.get(Math.max(...[...moves.keys()].filter((moved) => moved <= time)));
        costs[owner].push([time, kwh * RATES[owner]]);
      }
    }
    for (const [i, own] of costs.entries()) {
      expect(await read(`customer/c${i}/bill`)).toEqual(totals(own, (time) => (time < JULY ? JUNE : JULY)));
    }
  }
  expect(await findingsOf(engine)).toEqual([]);
});

test("a notice of an earlier row outlasts appends, and goes with its cause", async () => {
  const { engine, noticed, read, write } = await open(DDL);
  await write("customer/c/rate", [JUNE], [2]);
  await engine.writeSamples([
    series("meter/a/customerId", [JUNE + HOUR], ["c"]),
    series("meter/b/customerId", [JUNE], ["c"]),
  ]);
  const append = (hour: number) =>
    engine.writeSamples(["a", "b"].map((id) => series(`meter/${id}/kwh`, [JUNE + hour * HOUR], [1])));
  for (const hour of [0, 1, 2, 3]) {
    await append(hour);
    expect(await noticed()).toEqual(["meter/a/cost noLink 1"]);
  }
  expect(await read("customer/c/bill")).toEqual([[JUNE, 14]]);
  await write("meter/a/customerId", [JUNE], ["c"]);
  expect(await noticed()).toEqual([]);
  expect(await read("customer/c/bill")).toEqual([[JUNE, 16]]);
});

test("one stream's fault among those that are derived together is noted on it alone", async () => {
  const { engine, noticed, read } = await open(
    "CREATE TABLE t (x DOUBLE, inverse DOUBLE DERIVED AS '1 / x' DEPENDS ON (x FROM x))",
  );
  await engine.writeSamples([2, 0, 4].map((x, i) => series(`t/c${i}/x`, [JUNE + i, JUNE + 10], [x, 1])));
  expect(await noticed()).toEqual(["t/c1/inverse notFinite 1"]);
  expect(await Promise.all([0, 1, 2].map((i) => read(`t/c${i}/inverse`)))).toEqual([
    [
      [JUNE, 0.5],
      [JUNE + 10, 1],
    ],
    [[JUNE + 10, 1]],
    [
      [JUNE + 2, 0.25],
      [JUNE + 10, 1],
    ],
  ]);
});

test("a filled member that leaves inside a window, before its tail begins, counts until then", async () => {
  const { engine, settled, write } = await open(
    `CREATE TABLE room (mean DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED
       DEPENDS ON (t VIA sensor(roomId).temp FUNCTION AVG FAN AVG FILL_FORWARD));
     CREATE TABLE sensor (temp DOUBLE, roomId STRING REFERENCES room)`,
    { maxIntervals: 16 },
  );
  const counts = listOf(40, (i) => i);
  await write("sensor/s/temp", hours(...counts), counts);
  await write("sensor/s/roomId", hours(0, 11), ["a", "b"]);
  await engine.createComponents("room", ["a", "b"]);
  expect(await settled("room/a/mean")).toEqual([[JUNE, 5]]);
  expect(await settled("room/b/mean")).toEqual([[JUNE, 25]]);
});

test("what was folded for a maximum does not give the time of the maximum", async () => {
  const peak = (rollup: string) =>
    `peak DOUBLE INTERVAL BASE_CYCLE 'year' DERIVED DEPENDS ON (x FROM x FUNCTION ${rollup})`;
  const { engine, settled, write } = await open(
    `CREATE TABLE t (x DOUBLE INTERVAL BASE_CYCLE 'month', ${peak("MAX")})`,
    {
      maxIntervals: 16,
    },
  );
  const months = listOf(12, (i) => Date.UTC(2024, i));
  await write(
    "t/c/x",
    months,
    months.map((_, i) => (i === 3 ? 9 : 1)),
  );
  expect(await settled("t/c/peak")).toEqual([[months[0], 9]]);
  await engine.applyDdl(`ALTER TABLE t ALTER COLUMN ${peak("MAX_TIME").replace("DOUBLE", "DATETIME")}`);
  expect(await settled("t/c/peak")).toEqual([[months[0], "2024-04-01T00:00:00Z"]]);
});

test("the nulls of a column that was a link are no samples", async () => {
  const { engine, settled, write } = await open("CREATE TABLE u (x DOUBLE); CREATE TABLE t (n LONG REFERENCES u)");
  await write("t/c/n", hours(0, 1, 2), [3, null, 4]);
  await engine.applyDdl(`ALTER TABLE t ALTER COLUMN n LONG;
    ALTER TABLE t ADD COLUMN total DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (n FROM n FUNCTION SUM)`);
  expect(await settled("t/c/total")).toEqual([[JUNE, 7]]);
});

test("an interval that was folded before there was a MAX_AGE ages from its end", async () => {
  const sum = (option: string) => `sum DOUBLE DERIVED AS 'x + y' EFFECTIVE '2025-06-01T11:00:00Z'
    DEPENDS ON (x FROM x, y FROM y FILL_FORWARD ${option})`;
  const { engine, settled, write } = await open(
    `CREATE TABLE t (x DOUBLE INTERVAL BASE_CYCLE 'hour', y DOUBLE INTERVAL BASE_CYCLE 'hour', ${sum("")})`,
    { maxIntervals: 16 },
  );
  const counts = listOf(12, (i) => i);
  await write("t/c/y", hours(...counts), counts);
  await write("t/c/x", hours(11, 12, 13), [0, 0, 0]);
  expect(await settled("t/c/sum")).toEqual(hours(11, 12, 13).map((time) => [time, 11]));
  await engine.applyDdl(`ALTER TABLE t ALTER COLUMN ${sum("MAX_AGE 'PT1H'")}`);
  expect(await settled("t/c/sum")).toEqual(hours(11, 12).map((time) => [time, 11]));
});
