import type { SeriesInput } from "../../api/engine/api.ts";
import type { Client } from "./client.ts";
import { type Fleet, HOUR_MS, type Period } from "./fleet.ts";
import { type Ingest, timeMs } from "./measures.ts";
import { withServer } from "./server.ts";
import type { Storage } from "./storage.ts";

const SAMPLES_PER_WRITE = 500_000;

const TABLES = `
  CREATE TABLE customer (rate DOUBLE);
  CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour', customerId LONG REFERENCES customer)`;

const seriesOf = (template: string, id: number, stream: string, periods: Period[]): SeriesInput => ({
  ref: { template, component: String(id), stream },
  times: periods.map(({ from }) => from),
  values: periods.map(({ value }) => value),
});

async function writeReadings(client: Client, fleet: Fleet): Promise<number> {
  const metersPerWrite = Math.ceil(SAMPLES_PER_WRITE / ((fleet.end - fleet.start) / HOUR_MS));
  let elapsedMs = 0;
  for (let first = 0; first < fleet.meters.length; first += metersPerWrite) {
    const series = fleet.meters.slice(first, first + metersPerWrite).map(({ readings }, i) => ({
      ref: { template: "meter", component: String(first + i), stream: "kwh" },
      start: fleet.start,
      values: Array.from(readings, (value) => (Number.isNaN(value) ? null : value)),
    }));
    elapsedMs += await client.write(series);
  }
  return elapsedMs + (await timeMs(client.settle));
}

export function loadHeadrace(storage: Storage, fleet: Fleet): Promise<Ingest> {
  return withServer(storage, async (client) => {
    await client.applyAndSettle(TABLES);
    await client.write(fleet.customers.map(({ rates }, id) => seriesOf("customer", id, "rate", rates)));
    await client.write(fleet.meters.map(({ owners }, id) => seriesOf("meter", id, "customerId", owners)));
    await client.settle();
    const bytesBefore = await storage.bytes();
    const elapsedMs = await writeReadings(client, fleet);
    return { elapsedMs, bytes: (await storage.bytes()) - bytesBefore };
  });
}
