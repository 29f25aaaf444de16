// Each form of a device's message is served or refused by a server with a small heap.
import { connectAsync } from "mqtt";
import { expect, test } from "vitest";
import { MAX_MQTT_PACKET_BYTES } from "../../api/limits.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";
import { cappedServer, outcomeOf, over } from "./capped.ts";

const server = await cappedServer({}, 512);
await server.ddl("CREATE TABLE sensor (v DOUBLE, w DOUBLE, bins DOUBLE[])");

const T0 = Date.UTC(2025, 0);
const NO_ROOM = over("MAX_REQUESTS_HEAP_PERCENT");

async function put(query: string, body: unknown) {
  const answer = await (await server.feed(`compTmplId=sensor&${query}`, JSON.stringify(body))).json();
  return answer.errors ? outcomeOf(answer) : answer;
}

const countOf = async (path: string) =>
  (await server.call("query ($ref: StreamRef!) { stream(ref: $ref) { count } }", { ref: refOf(path) })).stream?.count;

test("a list of 500,000 readings", async () => {
  const list = listOf(500_000, (i) => ({ compId: `l${i % 50}`, streamId: "v", time: T0 + i * 1000, data: i / 8 }));
  expect(await put("", list)).toEqual({ count: 500_000 });
  expect(await countOf("sensor/l7/v")).toBe(10_000);
});

test("a list of too many streams, nested or not", async () => {
  const ids = listOf(200_000, (i) => `s${i}`);
  const list = ids.map((compId) => ({ compId, streamId: "v", data: 1 }));
  expect(await put("", list)).toEqual(NO_ROOM);
  const component = ids.map((componentId) => ({ componentId, stream: { streamId: "v", data: 1 } }));
  expect(await put("", { feed: { component } })).toEqual(NO_ROOM);
});

test("lists that come as text", async () => {
  const data = `[${"{},".repeat(1_000_000)}0]`;
  const list = listOf(12, (i) => ({ streamId: "bins", time: T0 + i, data }));
  expect(await put("compId=text", list)).toEqual(NO_ROOM);
});

test("short feeds at once that each stand for millions of samples", async () => {
  const shared = listOf(2000, (i) => T0 + i);
  const stream = listOf(2000, () => ({ streamId: "v" }));
  const answers = await Promise.all(
    listOf(8, (i) => put(`compId=short${i}`, { feed: { component: { time: shared, data: shared, stream } } })),
  );
  expect(answers).toContainEqual({ count: 4_000_000 });
  for (const answer of answers) expect([{ count: 4_000_000 }, NO_ROOM]).toContainEqual(answer);
});

test("MQTT clients that send faster than the server stores wait, and lose nothing even at QoS 0", async () => {
  // Three of these need more room than there is.
  const unused = listOf(Math.floor(MAX_MQTT_PACKET_BYTES / 3) - 100, () => "{}");
  const payload = `{"compTmplId":"sensor","data":{"d":1},"unused":[${unused}]}`;
  const devices = await Promise.all(listOf(4, () => connectAsync(server.mqttUrl, { reconnectPeriod: 0 })));
  await Promise.all(
    devices.map(async (device, id) => {
      device.publish(`o/feed/cid/m${id}/sid/v`, payload);
      for (let i = 0; i < 1000; i++) device.publish(`headrace/sensor/m${id}/w`, "1");
      await device.publishAsync(`headrace/sensor/m${id}/w`, "1", { qos: 1 });
      await device.endAsync();
      expect([await countOf(`sensor/m${id}/v`), await countOf(`sensor/m${id}/w`)]).toEqual([1, 1001]);
    }),
  );
});
