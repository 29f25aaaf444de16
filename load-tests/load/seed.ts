import type { Client } from "../bench/client.ts";
import {
  customerOf,
  indexes,
  METERS_PER_CUSTOMER,
  MINUTE_MS,
  rateOf,
  reading,
  SENSORS,
  START,
  type Workload,
} from "./workload.ts";

const TABLES = `
  CREATE TABLE customer (rate DOUBLE);
  CREATE TABLE meter (
    kwh        DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM,
    customerId STRING REFERENCES customer,
    billed     DOUBLE DERIVED AS 'kwh * rate' DEPENDS ON (kwh FROM kwh, rate VIA customerId.customer.rate)
  ) WITH (AHEAD = 'P1000Y'); -- Each write appends an hour, so a long run passes the clock.
  CREATE TABLE sensor (power DOUBLE, siteId STRING REFERENCES site);
  CREATE TABLE site (
    capacity DOUBLE,
    total    DOUBLE INTERVAL BASE_CYCLE 'minute'
             DERIVED DEPENDS ON (power VIA sensor(siteId).power FUNCTION AVG FAN SUM))`;

const refOf = (template: string, id: number, stream: string) => ({ template, component: String(id), stream });

async function seedMeters(client: Client, workload: Workload): Promise<void> {
  const hours = indexes(workload.days * 24);
  for (const customer of indexes(workload.meters / METERS_PER_CUSTOMER)) {
    const meters = indexes(workload.meters).filter((meter) => customerOf(meter) === customer);
    await client.write([
      { ref: refOf("customer", customer, "rate"), times: [START], values: [rateOf(customer)] },
      ...meters.flatMap((meter) => [
        { ref: refOf("meter", meter, "customerId"), times: [START], values: [String(customer)] },
        {
          ref: refOf("meter", meter, "kwh"),
          start: START,
          values: hours.map((hour) => reading(workload.seed, meter, hour)),
        },
      ]),
    ]);
  }
}

/** Sensors that all belong to site 0. */
async function seedSite(client: Client, workload: Workload): Promise<void> {
  const halves = indexes(2 * workload.minutes);
  const times = halves.map((half) => START + (half * MINUTE_MS) / 2);
  await client.write([{ ref: refOf("site", 0, "capacity"), times: [START], values: [20] }]);
  for (const sensor of indexes(SENSORS)) {
    await client.write([
      { ref: refOf("sensor", sensor, "siteId"), times: [START], values: ["0"] },
      { ref: refOf("sensor", sensor, "power"), times, values: halves.map((i) => reading(workload.seed, sensor, i)) },
    ]);
  }
}

export async function seed(client: Client, workload: Workload): Promise<void> {
  await client.applyAndSettle(TABLES);
  await seedMeters(client, workload);
  await seedSite(client, workload);
  await client.settle();
}
