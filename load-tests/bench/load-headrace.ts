import type { SeriesInput } from "../../api/engine/model/nouns.ts";
import type { Client } from "./client.ts";
import { HOUR_MS, type LazyFleet, type Period } from "./fleet.ts";
import { type Ingest, timeMs } from "./measures.ts";
import { withServer } from "./server.ts";
import type { Storage } from "./storage.ts";

const SAMPLES_PER_WRITE = 500_000;

const TABLES = `
  CREATE TABLE customer (rate DOUBLE) WITH (AHEAD = 'P1000Y');
  CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour', customerId LONG REFERENCES customer)
    WITH (AHEAD = 'P1000Y')`;

const seriesOf = (template: string, id: number, stream: string, periods: Period[]): SeriesInput => ({
  ref: { template, component: String(id), stream },
  times: periods.map(({ from }) => from),
  values: periods.map(({ value }) => value),
});

async function writeReadings(client: Client, fleet: LazyFleet): Promise<number> {
  const metersPerWrite = Math.ceil(SAMPLES_PER_WRITE / ((fleet.end - fleet.start) / HOUR_MS));
  const batch: SeriesInput[] = [];
  let id = 0;
  let elapsedMs = 0;
  for (const { readings } of fleet.meters) {
    if (batch.length === metersPerWrite) elapsedMs += await client.write(batch.splice(0));
    batch.push({
      ref: { template: "meter", component: String(id++), stream: "kwh" },
      start: fleet.start,
      values: Array.from(readings, (value) => (Number.isNaN(value) ? null : value)),
    });
  }
  return elapsedMs + (await client.write(batch)) + (await timeMs(client.settle));
}

export function loadHeadrace(storage: Storage, fleet: LazyFleet): Promise<Ingest> {
  return withServer(storage, async (client) => {
    await client.applyAndSettle(TABLES);
    await client.write(fleet.customers.map(({ rates }, id) => seriesOf("customer", id, "rate", rates)));
    await client.write(Array.from(fleet.meters, ({ owners }, id) => seriesOf("meter", id, "customerId", owners)));
    await client.settle();
    const bytesBefore = await storage.bytes();
    const elapsedMs = await writeReadings(client, fleet);
    return { elapsedMs, bytes: (await storage.bytes()) - bytesBefore };
  });
}
