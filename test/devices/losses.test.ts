// A reading that is acknowledged is stored, or else its loss is reported.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectAsync } from "mqtt";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { MAX_DEVICE_LATENESS_MS } from "../../api/limits.ts";
import { headrace } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { listOf } from "../support/random.ts";
import { freshServer, refOf } from "../support/server.ts";
import { HOUR, T0 } from "./site.ts";

const MINUTE = 60_000;
/** The clock stands still, so all messages arrive in one millisecond. */
const NOW = T0 + 5000 * HOUR + 20 * MINUTE;

const server = await freshServer({ clock: () => NOW, mqttPort: 0 });
afterAll(server.stop);
await server.ddl(`CREATE TABLE meter (
  kwh     DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM,
  snapped DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM SNAP,
  pulses  LONG INTERVAL BASE_CYCLE 'hour' ROLLUP SUM SNAP,
  celsius DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP AVG,
  volts DOUBLE, amps DOUBLE,
  watts DOUBLE DERIVED AS 'v * a' DEPENDS ON (v FROM volts, a FROM amps))`);

const feed = (query: string, body?: unknown) =>
  fetch(new URL(`/api/feed?compTmplId=meter&${query}`, server.url), { method: "PUT", body: JSON.stringify(body) });
const put = async (query: string, body?: unknown) => (await feed(query, body)).json();
const quarters = (streamId: string) => listOf(4, (i) => ({ streamId, time: T0 + i * 15 * MINUTE, data: i + 1 }));

async function refusedFrom(source: string) {
  const { refusedMessages } = await server.call("{ refusedMessages { source code count message } }");
  return refusedMessages.filter((notice) => notice.source === source);
}

async function publisher() {
  const device = await connectAsync(server.mqttUrl as string, { reconnectPeriod: 0 });
  onTestFinished(() => device.endAsync());
  return (topic: string, payload: unknown) => device.publishAsync(topic, JSON.stringify(payload), { qos: 1 });
}

const WRITE = "mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { overwritten warning } }";
const write = async (path: string, fields: object) =>
  (await server.call(WRITE, { series: { ref: refOf(path), ...fields } })).samplesWrite;

test("a device's time may lie a minute into an interval of amounts, and anywhere in another", async () => {
  const offGrid = { errors: [{ message: expect.stringContaining("SNAP"), extensions: { code: "OFF_GRID" } }] };
  expect(await put("compId=a", quarters("kwh"))).toEqual(offGrid);
  expect(await put(`compId=a&kwh=7&time=${T0 + MAX_DEVICE_LATENESS_MS + 1}`)).toEqual(offGrid);
  expect(await put(`compId=a&kwh=7&time=${T0 + MAX_DEVICE_LATENESS_MS}`)).toEqual({ count: 1 });
  expect(await put("compId=a", quarters("celsius"))).toEqual({ count: 4 });
  expect([await server.read("meter/a/kwh"), await server.read("meter/a/celsius")]).toEqual([[[T0, 7]], [[T0, 4]]]);
});

test("the feed says what SNAP overwrote, in its answer and in the refused messages", async () => {
  const warning = expect.stringContaining("meter/b/snapped: 4 overwrote 1 in the interval from 2025-06-01T00:00:00Z");
  expect(await put("compId=b", quarters("snapped"))).toEqual({ count: 4, overwritten: 3, warning });
  expect(await refusedFrom("PUT /api/feed for b")).toMatchObject([{ code: "OVERWRITTEN", count: 1, message: warning }]);
  const asking = await feed(`compId=b&snapped=5&time=${T0 + 1}&rsid=snapped`);
  expect([asking.headers.get("headrace-overwritten"), await asking.json()]).toEqual(["1", 5]);
});

test("a value from an earlier request counts, unless it is sent again or corrected at the interval's start", async () => {
  const overwritten = async (query: string) => (await put(`compId=c&${query}`)).overwritten;
  const answers = [];
  for (const query of [
    "kwh=1",
    "kwh=1",
    "kwh=2",
    `kwh=3&time=${NOW - 20 * MINUTE}`,
    `kwh=4&time=${NOW - 19 * MINUTE}`,
  ]) {
    answers.push(await overwritten(query));
  }
  expect(answers).toEqual([undefined, undefined, 1, undefined, 1]);
});

test("MQTT messages that share a commit each answer for the amount that they overwrote", async () => {
  const publish = await publisher();
  await Promise.all([1, 2, 2, 3, 1].map((value) => publish("headrace/meter/d/kwh", value)));
  expect(await refusedFrom("MQTT headrace/meter/d/kwh")).toMatchObject([{ code: "OVERWRITTEN", count: 3 }]);
  expect(await server.read("meter/d/kwh")).toEqual([[NOW - 20 * MINUTE, 1]]);
});

test("samplesWrite counts what it overwrote at any age", async () => {
  const path = "meter/e/snapped";
  expect(await write(path, { start: T0 + 1, values: listOf(4000, (i) => i) })).toEqual({
    overwritten: 0,
    warning: null,
  });
  const times = [3000, 7, 1500, 9].map((hour) => T0 + hour * HOUR + MINUTE);
  expect(await write(path, { times, values: [-1, -2, 1500, null] })).toEqual({
    overwritten: 2,
    warning: expect.stringContaining("-1 overwrote the stored value in"),
  });
  expect(await write(path, { start: T0 + 1, values: [null, 1, 5], skipNulls: true })).toMatchObject({ overwritten: 1 });
  const longs = { times: [T0 + 1, T0 + 2], values: ["9007199254740992", "9007199254740993"] };
  expect(await write("meter/e/pulses", longs)).toMatchObject({ overwritten: 1 });
});

test("an import's summary says what SNAP overwrote", async () => {
  await server.write("meter/f/snapped", [T0 + HOUR], [9]);
  const file = join(emptyFolder(), "quarters.csv");
  writeFileSync(file, `time,snapped\n${listOf(5, (i) => `${T0 + (i * 15 + 5) * MINUTE},${i}\n`).join("")}`);
  const { stdout } = await headrace(["import", file, "--url", server.url, "--template", "meter", "--component", "f"]);
  expect(stdout).toContain("overwrote 4 values. The first is in meter/f/snapped: 3 overwrote 0");
});

test("each message of a burst without times has its own millisecond, in order", async () => {
  const publish = await publisher();
  await Promise.all(listOf(1500, (i) => publish("headrace/meter/g/volts", i)));
  await publish("headrace/meter/g/volts", 1500);
  expect(await server.read("meter/g/volts")).toEqual(listOf(1501, (i) => [NOW + i, i]));
});

test("so has each reading of the feed, and each samplesWrite", async () => {
  await Promise.all(listOf(20, (i) => put(`compId=h&volts=${i}`)));
  await put(
    "compId=h&volts=20&volts=21",
    listOf(8, (i) => ({ streamId: "volts", data: 22 + i })),
  );
  await Promise.all(listOf(20, (i) => write("meter/h/volts", { values: [30 + i] })));
  const samples = await server.read("meter/h/volts");
  expect(samples.map(([time]) => time - NOW)).toEqual(listOf(50, (i) => i));
  expect(samples.slice(20, 30).map(([, value]) => value)).toEqual(listOf(10, (i) => 20 + i));
});

test("the streams of one message share a time, which takes no other sample's", async () => {
  await server.write("meter/i/amps", [NOW, NOW + HOUR], [0, 0]);
  await put("compId=i&volts=1&volts=2");
  await put("compId=i&volts=230&amps=2", [{ streamId: "amps", time: NOW + 2, data: 0 }]);
  await server.settle();
  expect(await server.read("meter/i/watts")).toEqual([
    [NOW, 0],
    [NOW + 3, 460],
  ]);
  expect(await server.read("meter/i/amps")).toHaveLength(4);
});
