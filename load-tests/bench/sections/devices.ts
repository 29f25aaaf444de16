// Devices that each wait for an answer before they send again, over the feed and over MQTT at QoS 1.
import { deepStrictEqual } from "node:assert";
import { connectAsync } from "mqtt";
import type { Client } from "../client.ts";
import { timeMs } from "../measures.ts";
import type { Section } from "../section.ts";
import { freePort, withServer } from "../server.ts";
import { withStorage } from "../storage.ts";

const MAX_DEVICES = 100;
const START = Date.parse("2025-01-01T00:00:00Z");
const DDL = "CREATE TABLE sensor (level DOUBLE, doubled DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM level));";
const CREATE = 'mutation ($ids: [String!]!) { componentsCreate(template: "sensor", ids: $ids) { __typename } }';

interface Device {
  send(times: number[], values: number[]): Promise<unknown>;
  close(): Promise<void>;
}

const overFeed = (client: Client) => async (id: string) => ({
  async send(time: number[], data: number[]) {
    const body = JSON.stringify([{ compId: id, streamId: "level", time, data }]);
    const response = await fetch(new URL("/api/feed", client.url), { method: "PUT", body });
    deepStrictEqual(await response.json(), { count: data.length });
  },
  async close() {},
});

const overMqtt = (port: number) => async (id: string) => {
  const client = await connectAsync(`mqtt://127.0.0.1:${port}`, { reconnectPeriod: 0 });
  return {
    send(times: number[], values: number[]) {
      const data = times.map((t, i) => ({ t, sid: "level", d: values[i] }));
      return client.publishAsync(`bench/feed/cid/${id}`, JSON.stringify({ data }), { qos: 1 });
    },
    close: () => client.endAsync(),
  };
};

interface Load {
  devices: number;
  messages: number;
  samplesEach: number;
}

async function timeLoad(client: Client, name: string, open: (id: string) => Promise<Device>, load: Load) {
  const { devices, messages, samplesEach } = load;
  const ids = Array.from({ length: devices }, (_, i) => `${name}-${samplesEach}-${i}`);
  const times = Array.from({ length: messages * samplesEach }, (_, i) => START + i * 1000);
  const valuesOf = (device: number) => times.map((_, i) => device + i / 4);
  await client.request(CREATE, { ids });
  const opened = await Promise.all(ids.map(open));
  async function sendAll(device: Device, index: number): Promise<void> {
    const values = valuesOf(index);
    for (let at = 0; at < times.length; at += samplesEach) {
      await device.send(times.slice(at, at + samplesEach), values.slice(at, at + samplesEach));
    }
  }
  const elapsedMs = await timeMs(() => Promise.all(opened.map(sendAll)));
  await Promise.all(opened.map((device) => device.close()));
  await client.settle();
  for (const [i, component] of ids.entries()) {
    const stored = await client.read({ template: "sensor", component, stream: "doubled" });
    deepStrictEqual(stored, { times, values: valuesOf(i).map((value) => value * 2) });
  }
  const rate = (count: number) => Math.round((devices * count * 1000) / elapsedMs).toLocaleString("en");
  const rates = `${rate(messages)} messages and ${rate(times.length)} samples a second`;
  console.log(`${name}, ${devices} devices, ${samplesEach} in a message: ${rates}`);
}

export const devices: Section = {
  name: "devices",
  async measure(bench) {
    const port = await freePort();
    const size = { devices: Math.min(bench.sizes.meters, MAX_DEVICES), messages: bench.sizes.days };
    await withStorage(bench, (storage) => {
      const serveArguments = [...storage.serveArguments, "--mqtt-port", String(port)];
      return withServer({ ...storage, serveArguments }, async (client) => {
        await client.applyAndSettle(DDL);
        for (const samplesEach of [1, 100]) {
          await timeLoad(client, "feed", overFeed(client), { ...size, samplesEach });
          await timeLoad(client, "MQTT", overMqtt(port), { ...size, samplesEach });
        }
      });
    });
    return [];
  },
};
