import { connectAsync, type MqttClient } from "mqtt";
import { pino } from "pino";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { Refusal } from "../../api/errors.ts";
import { MAX_REFUSAL_CAUSES } from "../../api/limits.ts";
import { listenForMqtt } from "../../api/server/devices/mqtt.ts";
import { accessTo } from "../support/access.ts";
import { headrace } from "../support/command.ts";
import { freshDatabase } from "../support/database.ts";
import { freshSite, T0 } from "./site.ts";

const log = pino({ level: "silent" });

let site: Awaited<ReturnType<typeof freshSite>>;
let device: MqttClient;
beforeAll(async () => {
  site = await freshSite({ mqttPort: 0 });
  device = await connectAsync(site.mqttUrl as string, { reconnectPeriod: 0 });
});
afterAll(async () => {
  await site.stop();
  await device.endAsync(true);
});

const publish = (topic: string, payload: unknown = "", qos: 1 | 2 = 1) =>
  device.publishAsync(topic, typeof payload === "string" ? payload : JSON.stringify(payload), { qos });

test("every form of topic drives a derivation", async () => {
  await publish("headrace/sensor/a/celsius", "100");
  await publish("org/feed", { data: [{ cid: "a", sid: "celsius", t: T0, d: 0 }] });
  await publish("org/feed/cid/a", { data: [{ sid: "celsius", t: T0 + 1, d: 5 }] }, 2);
  await publish("org/feed/cid/a/sid/celsius", {
    data: [
      { t: T0 + 2, d: 10 },
      { t: T0, d: null },
    ],
  });
  await publish(`org/feed/cid/a/sid/celsius/data/15/time/${T0 + 3}`);
  await publish("org/feed/cid/a/sid/celsius/data/20");
  await site.settle();
  const samples = await site.read("sensor/a/fahrenheit");
  expect(samples.map(([, value]) => value)).toEqual([32, 41, 50, 59, 212, 68]);
  expect(samples.slice(0, 4).map(([time]) => time - T0)).toEqual([0, 1, 2, 3]);
});

test.each([1, 2] as const)("a burst at QoS %i is stored in order once it is acknowledged", async (qos) => {
  const id = `burst${qos}`;
  await Promise.all([
    publish(`headrace/sensor/${id}/label`, "new", qos),
    ...Array.from({ length: 1500 }, (_, i) =>
      publish(`org/feed/cid/${id}/sid/celsius/data/${i}/time/${T0 + (i % 100)}`, "", qos),
    ),
  ]);
  expect(await site.read(`sensor/${id}/celsius`)).toEqual(Array.from({ length: 100 }, (_, i) => [T0 + i, 1400 + i]));
});

test("refused messages are acknowledged, counted and shown", async () => {
  await publish("headrace/sensor/b/celsius", "1");
  await Promise.all(["hot", "cold"].map((value) => publish(`org/feed/cid/b/sid/celsius/data/${value}`)));
  await publish("org/feed/cid/b/sid/celsius/data/warm");
  await publish("elsewhere", "1");
  expect(await site.refused("MQTT org/feed/cid/b/sid/celsius")).toMatchObject([
    { code: "BAD_VALUE", count: 3, message: expect.stringContaining('"warm"') },
  ]);
  const { stdout } = await headrace(["status", "--url", site.url]);
  expect(stdout).toMatch(/Refused messages\n {2}MQTT elsewhere\n {4}1 message from .*names no stream/);
  expect(await site.call("mutation { refusedMessagesClear { count } }")).toEqual({
    refusedMessagesClear: { count: 2 },
  });
});

test("a time under another name is refused, not replaced by the time of arrival", async () => {
  await publish("org/feed/cid/a/sid/celsius", { data: [{ time: T0, d: 1 }] });
  expect(await site.refused("MQTT org/feed/cid/a/sid/celsius")).toMatchObject([{ code: "BAD_VALUE" }]);
});

test("a QoS 2 message without a time is stored once, though it is sent again after a reconnection", async () => {
  const topic = Buffer.from("headrace/sensor/once/celsius");
  /** A PUBLISH that the client knows nothing of, and so never releases. */
  const packet = ([id, digit]: number[]) =>
    Buffer.of(0x34, topic.length + 5, 0, topic.length, ...topic, 0, id, 0x30 + digit);
  const [first, second, afterRestart] = [
    [1, 1],
    [2, 2],
    [1, 3],
  ];
  for (const sent of [[first], [first, second], [afterRestart]]) {
    const client = await connectAsync(site.mqttUrl as string, { clientId: "once", clean: false, reconnectPeriod: 0 });
    const received: unknown[] = [];
    client.on("packetreceive", ({ messageId }) => received.push(messageId));
    client.stream.write(Buffer.concat(sent.map(packet)));
    await expect.poll(() => received, { timeout: 20_000 }).toEqual(sent.map(([id]) => id));
    await client.endAsync(true);
  }
  expect((await site.read("sensor/once/celsius")).map(([, value]) => value)).toEqual([1, 2, 3]);
});

test("subscriptions are refused", async () => {
  await expect(device.subscribeAsync("#")).rejects.toThrow("Subscribe error");
});

test("only the latest causes are kept", async () => {
  const { database, drop } = await freshDatabase();
  let now = T0;
  const engine = await openEngine(database, { clock: () => now, log });
  const record = (source: string) => engine.recordRefusal(source, new Refusal("NOT_FOUND", "no"));
  await record("oldest");
  now++;
  await Promise.all(Array.from({ length: MAX_REFUSAL_CAUSES }, (_, i) => record(`topic ${i}`)));
  const kept = await engine.listRefusals(MAX_REFUSAL_CAUSES + 1);
  await engine.close().then(drop);
  expect(kept.map(({ to }) => to)).toEqual(Array(MAX_REFUSAL_CAUSES).fill(now));
});

test("a message that the database fails to store is not acknowledged", async () => {
  const { database, drop } = await freshDatabase();
  const engine = await openEngine(database, { clock: Date.now, log });
  await engine.applyDdl("CREATE TABLE pump (celsius DOUBLE);");
  await database.maintain("alter table head_packs add check (samples < 0)");
  const broker = await listenForMqtt(engine, await accessTo(database), log, 0);
  const client = await connectAsync(broker.url, { reconnectPeriod: 0 });
  const received: string[] = [];
  client.on("packetreceive", ({ cmd }) => received.push(cmd)).on("error", () => {});
  client.publish("headrace/pump/p/celsius", "1", { qos: 1 }, () => {});
  await new Promise<void>((resolve) => client.once("close", resolve));
  await client.endAsync(true);
  await broker.close().then(engine.close).then(drop);
  expect(received).toEqual([]);
});
