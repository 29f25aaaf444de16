// The bounds on times, by every way in.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "graphql-ws";
import { connectAsync } from "mqtt";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { headrace } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { freshServer, refOf } from "../support/server.ts";

const at = Date.parse;
const NOW = at("2025-06-01T00:00:00Z");
const WEEK = 7 * 86_400_000;
/** As milliseconds, 21 January 1970. */
const SECONDS = NOW / 1000;
const SPELLED = new Date(SECONDS).toISOString();

const server = await freshServer({ clock: () => NOW, mqttPort: 0 });
afterAll(server.stop);
const COLUMNS = `v DOUBLE, tick DOUBLE INTERVAL BASE_CYCLE 'second', gain DOUBLE POINT, owner STRING REFERENCES plain`;
await server.ddl(`CREATE TABLE plain (${COLUMNS});
  CREATE TABLE wide (${COLUMNS}) WITH (EARLIEST = '1900-01-01', AHEAD = 'P100Y');
  CREATE TABLE narrow (${COLUMNS}) WITH (EARLIEST = '2025-01-01', AHEAD = 'PT1H', TIMEZONE_ID = 'Asia/Tokyo')`);

const WRITE = "mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }";
const outcome = (call: Promise<unknown>) =>
  call.then(
    () => "stored",
    ({ code, message }) => `${code} ${message}`,
  );
const write = (path: string, fields: object) =>
  outcome(server.call(WRITE, { series: { ref: refOf(path), ...fields } }));
const STORED = /^stored$/;
const naming = (setting: string) => new RegExp(`^BAD_VALUE .*ALTER TABLE \\w+ SET \\(${setting} = `);
const [EARLIEST, AHEAD] = [naming("EARLIEST"), naming("AHEAD")];

test.each([
  ["plain/a/v", at("2026-06-01T00:00:00Z"), STORED],
  ["plain/a/v", at("2026-06-01T00:00:00.001Z"), AHEAD],
  ["plain/a/v", "2099-01-01T00:00:00Z", AHEAD],
  ["plain/a/gain", "2099-01-01T00:00:00Z", STORED],
  ["plain/a/owner", "2099-01-01T00:00:00Z", STORED],
  ["plain/a/v", at("2001-01-01") / 1000 - 1, STORED],
  ["plain/a/v", at("2001-01-01") / 1000, EARLIEST],
  ["plain/a/v", at("2101-01-01") / 1000 - 1, EARLIEST],
  ["plain/a/v", at("2101-01-01") / 1000, STORED],
  ["plain/a/owner", SECONDS, EARLIEST],
  ["plain/a/tick", SECONDS + 1, EARLIEST],
  ["plain/a/v", SPELLED, STORED],
  ["plain/a/v", "1850-01-01T00:00:00Z", STORED],
  ["wide/a/v", SECONDS, STORED],
  ["wide/a/v", "1899-12-31T23:59:59Z", EARLIEST],
  ["wide/a/v", "2125-06-01T00:00:00Z", STORED],
  ["wide/a/v", "2125-06-01T00:00:01Z", AHEAD],
  ["narrow/a/v", "2024-12-31T15:00:00Z", STORED],
  ["narrow/a/gain", "2024-12-31T14:59:59Z", EARLIEST],
  ["narrow/a/v", "2025-06-01T01:00:01Z", AHEAD],
])("samplesWrite to %s at %s gives %s", async (path, time, expected) => {
  expect(await write(path, { times: [time], values: [path.endsWith("owner") ? "a" : 1] })).toMatch(expected);
});

test("consecutive intervals are held to the bounds from their first value to their last", async () => {
  expect(await write("plain/b/tick", { start: SECONDS, values: [1] })).toMatch(EARLIEST);
  expect(await write("plain/b/tick", { start: SPELLED, values: [1, 2] })).toMatch(STORED);
  expect(await write("plain/b/tick", { start: 978_307_000, values: [1, 2] })).toMatch(STORED);
  expect(await write("narrow/b/tick", { start: "2025-06-01T01:00:00Z", values: [1, 2] })).toMatch(AHEAD);
  expect(await write("narrow/b/tick", { start: "2025-06-01T01:00:00Z", values: [1, null] })).toMatch(STORED);
  expect(await write("narrow/b/tick", { start: "2024-12-31T14:59:59Z", values: [1, 2] })).toMatch(EARLIEST);
  expect(await write("narrow/b/tick", { start: "2024-12-31T14:59:59Z", values: [null, 2] })).toMatch(STORED);
});

test("a date is known for one wherever the request spells it", async () => {
  const ref = '{ template: "plain", component: "c", stream: "v" }';
  const writing = (times: string, declared = "") =>
    `mutation ${declared} { samplesWrite(series: [{ ref: ${ref}, times: [5], values: [1] }, { ref: ${ref}, times: ${times}, values: [1, 2] }]) { count } }`;
  expect(await outcome(server.call(writing(`[0, "${SPELLED}"]`)))).toMatch(STORED);
  expect(await outcome(server.call(writing(`["${SPELLED}", ${SECONDS}]`)))).toMatch(EARLIEST);
  const withDefault = writing("$times", `($times: Times! = [0, "${SPELLED}"])`);
  expect(await outcome(server.call(withDefault))).toMatch(STORED);
  expect(await outcome(server.call(withDefault, { times: [0, SECONDS] }))).toMatch(EARLIEST);

  const socket = createClient({ url: server.url.replace("http", "ws"), webSocketImpl: WebSocket });
  const { value } = await socket.iterate({ query: withDefault, variables: { times: [SPELLED, 1] } }).next();
  await socket.dispose();
  expect(value).toEqual({ data: { samplesWrite: { count: 3 } } });
});

test("a stray sample can be removed but not copied, once its table's bounds have narrowed", async () => {
  await server.ddl("CREATE TABLE moved (v DOUBLE, owner STRING REFERENCES plain) WITH (AHEAD = 'p100y')");
  const settings = () => server.call('{ template(name: "moved") { earliest ahead } }');
  const copy = () =>
    outcome(
      server.call('mutation { componentCopy(template: "moved", id: "a", newId: "b", withSamples: true) { count } }'),
    );
  const times = [NOW, at("2099-01-01")];
  await server.write("moved/a/v", times, [1, 2]);
  expect(await settings()).toEqual({ template: { earliest: null, ahead: "P100Y" } });
  await server.ddl("ALTER TABLE moved SET (AHEAD = DEFAULT, EARLIEST = '2020-01-01T01:00:00+01:00')");
  expect(await settings()).toEqual({ template: { earliest: "2020-01-01T00:00:00Z", ahead: null } });
  expect(await copy()).toMatch(AHEAD);
  // A link's null is stored, so it is no removal.
  expect(await write("moved/a/owner", { times: [0], values: [null] })).toMatch(EARLIEST);
  await server.write("moved/a/v", [0, ...times], [null, 1, null]);
  expect(await copy()).toMatch(STORED);
  expect(await server.read("moved/b/v")).toEqual([[NOW, 1]]);
});

test.each(["AHEAD = '10 years'", "AHEAD = 'P'", "AHEAD = 'P-1Y'", "AHEAD = 10", "EARLIEST = '2025-02-30'"])(
  "the setting %s is refused",
  async (setting) => expect(await outcome(server.ddl(`ALTER TABLE plain SET (${setting})`))).toMatch(/^BAD_DEFINITION/),
);

test.each([
  ["plain", "v", at("2001-01-01"), STORED],
  ["plain", "v", at("2001-01-01") - 1, EARLIEST],
  ["plain", "v", 0, EARLIEST],
  ["plain", "v", SECONDS, /epoch seconds.*EARLIEST/],
  ["plain", "v", SPELLED, /is before 2001.*EARLIEST/],
  ["plain", "v", NOW + WEEK, STORED],
  ["plain", "v", NOW + WEEK + 1, AHEAD],
  ["plain", "gain", NOW + WEEK + 1, AHEAD],
  ["wide", "v", 0, STORED],
  ["wide", "v", at("2099-01-01"), STORED],
  ["narrow", "v", at("2024-01-01"), EARLIEST],
  ["narrow", "v", NOW + WEEK, AHEAD],
])("a device's reading of %s.%s at %s gives %s", async (template, stream, time, expected) => {
  const query = `compTmplId=${template}&compId=feed&${stream}=1&time=${time}`;
  const { errors } = await (await fetch(new URL(`/api/feed?${query}`, server.url), { method: "PUT" })).json();
  expect(errors ? `${errors[0].extensions.code} ${errors[0].message}` : "stored").toMatch(expected);

  await server.call("mutation { refusedMessagesClear { count } }");
  const device = await connectAsync(server.mqttUrl as string, { reconnectPeriod: 0 });
  const payload = { compTmplId: template, data: { t: time, d: 1 } };
  await device.publishAsync(`org/feed/cid/mqtt/sid/${stream}`, JSON.stringify(payload), { qos: 1 });
  await device.endAsync();
  const [refused] = (await server.call("{ refusedMessages { code message } }")).refusedMessages;
  expect(refused ? `${refused.code} ${refused.message}` : "stored").toMatch(expected);
});

async function importing(path: string, times: unknown[], ...options: string[]) {
  const { template, component, stream } = refOf(path);
  const file = join(emptyFolder(), "readings.csv");
  writeFileSync(file, `time,${stream}\n${times.map((time) => `${time},1\n`).join("")}`);
  return headrace(["import", file, "--url", server.url, "--template", template, "--component", component, ...options]);
}

test("an import stores the dates of January 1970", async () => {
  for (const stream of ["v", "tick"]) {
    expect(await importing(`plain/file/${stream}`, [SPELLED])).toMatchObject({ code: 0 });
    expect(await server.read(`plain/file/${stream}`)).toEqual([[SECONDS, 1]]);
  }
});

test.each([
  ["plain", "2199-01-01T00:00:00Z", "AHEAD"],
  ["plain", SECONDS, "EARLIEST"],
  ["narrow", "2024-01-01T00:00:00Z", "EARLIEST"],
])("an import into %s stops at the line with %s, before its first write", async (template, time, setting) => {
  const { stderr } = await importing(`${template}/stopped/v`, [NOW, time], "--epoch", "ms");
  expect(stderr).toMatch(new RegExp(`line 3: .*SET \\(${setting} = .*Nothing was written`));
  await expect(server.read(`${template}/stopped/v`)).rejects.toMatchObject({ code: "NOT_FOUND" });
});
