import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";
import { inBothLanguages, python } from "./languages.ts";

const open = enginesOnOneDatabase();
const file = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const MINUTE = 60_000;
const near = (samples) => samples.map(([time, value]) => [time, expect.closeTo(value, 9)]);

test("the guide's scripts run", async () => {
  const blocks = [...file("docs/scripts.md").matchAll(/^```sql\n(.*?)^```/gms)].map(([, sql]) => sql);
  const { write, settled } = await open(blocks.join("\n"));
  await write("tank/a/level", [0, 1, 2, 3], [95, 75, 60, 91]);
  expect((await settled("tank/a/trips")).map(([, value]) => value)).toEqual([1, 1, 1, 2]);
  expect((await settled("tank/a/rise")).map(([, value]) => value)).toEqual([-20, -15, 31]);
});

test.skipIf(!python)("the guide's Python gives what the guide says", async () => {
  const [total, joined] = [...file("docs/scripts.md").matchAll(/^```python\n(.*?)^```/gms)].map(([, code]) => code);
  const { write, settled } = await open(
    `CREATE TABLE totalled (v DOUBLE, SCRIPT s LANGUAGE python OUTPUTS (y DOUBLE) DEPENDS ON (x FROM v) AS $$${total}$$);
    CREATE TABLE joined (a DOUBLE, b DOUBLE,
      SCRIPT s LANGUAGE python SERIES FRAMES OUTPUTS (y DOUBLE) DEPENDS ON (x1 FROM a, x2 FROM b) AS $$${joined}$$)`,
    { python },
  );
  await write("totalled/c/v", [0, 1, 2, 3], [1, 2, 4, 8]);
  await write("joined/c/a", [0, 2], [10, 20]);
  await write("joined/c/b", [1], [3]);
  expect((await settled("totalled/c/y")).map(([, value]) => value)).toEqual([1, 3, 7, 15]);
  expect(await settled("joined/c/y")).toEqual([
    [1, 7],
    [2, 17],
  ]);
});

inBothLanguages((_, pick) => {
  test("the examples equal plain arithmetic", async () => {
    const ddl = file("examples/scripts/tables.sql") + file(`examples/scripts/${pick("javascript", "python")}.sql`);
    const { engine, write, settled } = await open(ddl, { python });
    const random = seeded(3);
    const sampled = async (path, count, first, step, value) => {
      const samples = listOf(count, (i) => [first + i * step, value()]);
      await write(path, ...[0, 1].map((i) => samples.map((sample) => sample[i])));
      return samples;
    };
    const flow = await sampled("pump/p/flow", 300, 3 * MINUTE, 10 * MINUTE, () => 40 + random(20));
    const pressure = await sampled("pump/p/pressure", 430, 0, 7 * MINUTE, () => 3 + random(10) / 10);
    const vibration = await sampled("pump/p/vibration", 300, 0, 10 * MINUTE, () => random(100) / 10);
    await write("pump/p/power", [0], [9]);
    await write("weather_station/cool/temperature", [0], [20]);
    await write("weather_station/hot/temperature", [0], [35]);
    await write("pump/p/stationId", [0, 30 * HOUR], ["cool", "hot"]);

    const before = (time) => pressure.findLast(([since]) => since <= time);
    const efficiency = flow.map(([time, q]) => [
      time,
      (100 * q * before(time)[1]) / 36 / (time < 30 * HOUR ? 9 : 9 * 0.96),
    ]);
    expect(await settled("pump/p/efficiency")).toEqual(near(efficiency));
    const stored = await settled("pump/p/efficiency");
    expect(await settled("pump/p/worsening")).toEqual(
      stored.map(([time, now], i) => [time, i > 0 && now < stored[i - 1][1]]),
    );

    const lastDecisive = (time) => vibration.findLast(([since, v]) => since <= time && (v > 7.1 || v < 4.5));
    expect(await settled("pump/p/alarm")).toEqual(vibration.map(([time]) => [time, lastDecisive(time)?.[1] > 7.1]));

    const medians = vibration.map(([time], i) => {
      const hour = vibration
        .slice(Math.max(0, i - 5), i + 1)
        .map(([, v]) => v)
        .sort((a, b) => a - b);
      return [time, (hour[Math.floor((hour.length - 1) / 2)] + hour[Math.floor(hour.length / 2)]) / 2];
    });
    expect(await settled("pump/p/steady")).toEqual(near(medians));

    const joined = flow.map(([time, q]) => {
      const [[from, low], [, high]] = [before(time), before(time + 7 * MINUTE)];
      return [time, (q * (low + ((high - low) * (time - from)) / (7 * MINUTE))) / 36];
    });
    expect(await settled("pump/p/hydraulic")).toEqual(near(joined));
    expect(await engine.countNotices("pump")).toEqual([]);
    await engine.applyDdl("DROP TABLE pump; DROP TABLE weather_station");
  });
});
