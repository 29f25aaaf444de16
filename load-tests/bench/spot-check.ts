// Where DuckDB takes no part, whole streams of some components are checked against plain loops over the fleet.
import type { Client } from "./client.ts";
import { assertEqualRows, type Rows } from "./compare.ts";
import { HOUR_MS, hourlySamples, type LazyFleet, type Meter, valueAt } from "./fleet.ts";
import type { Job } from "./jobs.ts";

const CHECKED_CUSTOMERS = 5;
const DAY_MS = 24 * HOUR_MS;

function billed(fleet: LazyFleet, { readings, owners }: Meter): Rows {
  const { times, values } = hourlySamples(readings);
  const rateAt = (time: number) => valueAt(fleet.customers[valueAt(owners, time)]?.rates ?? [], time);
  return { times, values: values.map((kwh, i) => kwh * rateAt(times[i] as number)) };
}

function daily({ start }: LazyFleet, { readings }: Meter): Rows {
  const rows = { times: [] as number[], values: [] as number[] };
  for (let day = 0; day * 24 < readings.length; day++) {
    const present = readings.subarray(day * 24, (day + 1) * 24).filter(Number.isFinite);
    rows.times.push(start + day * DAY_MS);
    rows.values.push(present.reduce((sum, kwh) => sum + kwh) / present.length);
  }
  return rows;
}

function total({ start }: LazyFleet, meters: Meter[], customer: number): Rows {
  const current = meters.filter(({ owners }) => owners.at(-1)?.value === customer);
  const lengths = (current.length > 0 ? current : meters).map(({ readings }) => readings.length);
  const sums = new Float64Array(Math.max(0, ...lengths)).fill(NaN);
  for (const { readings, owners } of meters) {
    let held = NaN;
    sums.forEach((sum, hour) => {
      if (Number.isFinite(readings[hour])) held = readings[hour] as number;
      if (valueAt(owners, start + hour * HOUR_MS) === customer) sums[hour] = (sum || 0) + held;
    });
  }
  return hourlySamples(sums);
}

/** Checks a few customers, and the readings and results of every meter that they ever have. */
export async function spotCheck(client: Client, fleet: LazyFleet, jobs: Job[]): Promise<void> {
  const every = Math.ceil(fleet.customers.length / CHECKED_CUSTOMERS);
  const customers = [...fleet.customers.keys()].filter((id) => id % every === 0);
  const check = async (template: string, id: number, stream: string, expected: Rows) =>
    assertEqualRows(
      `${template}/${id}/${stream}`,
      await client.read({ template, component: String(id), stream }),
      expected,
    );

  const meters = new Map<number, Meter>();
  let id = 0;
  for (const meter of fleet.meters) {
    if (meter.owners.some(({ value }) => customers.includes(value))) meters.set(id, meter);
    id++;
  }
  for (const [id, meter] of meters) await check("meter", id, "kwh", hourlySamples(meter.readings));
  for (const { name, template, stream } of jobs) {
    if (name === "fan-in") {
      for (const id of customers) {
        const members = [...meters.values()].filter(({ owners }) => owners.some(({ value }) => value === id));
        await check(template, id, stream, total(fleet, members, id));
      }
    } else {
      for (const [id, meter] of meters)
        await check(template, id, stream, (name === "billing" ? billed : daily)(fleet, meter));
    }
  }
}
