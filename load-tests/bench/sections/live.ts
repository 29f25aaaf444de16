// From correcting one sample in a year of history to a subscriber hearing of the repaired total.

import { deepStrictEqual } from "node:assert";
import { setTimeout } from "node:timers/promises";
import { createClient } from "graphql-ws";
import { WebSocket } from "ws";
import type { Client } from "../client.ts";
import { HOUR_MS } from "../fleet.ts";
import { median } from "../measures.ts";
import type { Section } from "../section.ts";
import { withServer } from "../server.ts";

const METERS = 20;
const HOURS = 365 * 24;
const CORRECTIONS = 200;
const START = Date.UTC(2024, 0);
const PATIENCE_MS = 30_000;

const DEFINITIONS = `
  CREATE TABLE live_customer (note STRING);
  CREATE TABLE live_meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour', owner STRING REFERENCES live_customer);
  ALTER TABLE live_customer ADD COLUMN total DOUBLE DERIVED DEPENDS ON (x VIA live_meter(owner).kwh FAN SUM FILL_FORWARD)`;

const SUBSCRIPTION = `subscription {
  derivationUpdates(template: "live_customer", component: "c", stream: "total") { from to }
}`;

const refOf = (meter: number, stream: string) => ({ template: "live_meter", component: `m${meter}`, stream });

async function load(client: Client): Promise<void> {
  await client.applyAndSettle(DEFINITIONS);
  await client.write([
    { ref: { template: "live_customer", component: "c", stream: "note" }, times: [START], values: [""] },
  ]);
  for (let meter = 0; meter < METERS; meter++) {
    const values = Array.from({ length: HOURS }, (_, hour) => ((hour * 37 + meter * 11) % 400) / 100);
    await client.write([
      { ref: refOf(meter, "kwh"), start: START, values },
      { ref: refOf(meter, "owner"), times: [START], values: ["c"] },
    ]);
  }
  await client.settle();
}

async function timeCorrections(client: Client) {
  const socket = createClient({ url: client.url, webSocketImpl: WebSocket, retryAttempts: 0 });
  const events = socket.iterate<{ derivationUpdates: { from: string; to: string } }>({ query: SUBSCRIPTION });
  const timings = { writeMs: [] as number[], heardMs: [] as number[] };
  try {
    await socket.iterate({ query: "{ __typename }" }).next();
    for (let i = 0, random = 1; i < CORRECTIONS; i++) {
      random = (random * 48_271) % 2_147_483_647;
      const time = START + (Math.floor(random / METERS) % HOURS) * HOUR_MS;
      const began = performance.now();
      const hearing = events.next().then(({ value }) => ({ value, heardMs: performance.now() - began }));
      timings.writeMs.push(
        await client.write([{ ref: refOf(random % METERS, "kwh"), times: [time], values: [5 + i] }]),
      );
      const heard = await Promise.race([hearing, setTimeout(PATIENCE_MS, null, { ref: false })]);
      if (!heard?.value?.data) throw new Error(`Instead of an event, the subscriber got ${JSON.stringify(heard)}.`);
      const { from, to } = heard.value.data.derivationUpdates;
      deepStrictEqual([Date.parse(from), Date.parse(to)], [time, time + HOUR_MS], "An event is not exactly its hour.");
      timings.heardMs.push(heard.heardMs);
    }
  } finally {
    await socket.dispose();
  }
  return { writeMs: median(timings.writeMs), heardMs: median(timings.heardMs) };
}

export const live: Section = {
  name: "live",
  measure: ({ storage }) =>
    withServer(storage, async (client) => {
      await load(client);
      const { writeMs, heardMs } = await timeCorrections(client);
      await client.applyAndSettle(
        "ALTER TABLE live_customer DROP COLUMN total; DROP TABLE live_meter; DROP TABLE live_customer",
      );
      return [
        {
          name: "a subscriber hears of a correction",
          server: "warm",
          unit: "ms",
          headrace: heardMs,
          against: { name: "the write itself", value: writeMs },
          goal: { atMost: 2 },
        },
      ];
    }),
};
