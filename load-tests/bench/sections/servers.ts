// Throughput of one server and of two on the same database: a backfill, and single-sample writes with their dependent.
import assert from "node:assert";
import type { Client } from "../client.ts";
import { type Fleet, HOUR_MS } from "../fleet.ts";
import { JOBS, type Job, timeJob } from "../jobs.ts";
import { loadHeadrace } from "../load-headrace.ts";
import { timeMs } from "../measures.ts";
import { type Bench, type Section, skipped } from "../section.ts";
import { withServers } from "../server.ts";
import { spotCheck } from "../spot-check.ts";
import { withStorage } from "../storage.ts";

const WRITERS = 64;
const HOURS = 8;
const BILLING = JOBS[0] as Job;

const refOf = (meter: number, stream: string) => ({ template: "meter", component: String(meter), stream });

/** Each meter gets `HOURS` readings from `start` on. The clock stops when all are billed. */
async function writesPerSecond(clients: Client[], { meters }: Fleet, start: number): Promise<number> {
  const [first] = clients as [Client];
  const total = meters.length * HOURS;
  let next = 0;
  async function write(client: Client): Promise<void> {
    for (let i = next++; i < total; i = next++) {
      const time = start + Math.floor(i / meters.length) * HOUR_MS;
      await client.write([{ ref: refOf(i % meters.length, "kwh"), times: [time], values: [1] }]);
    }
  }
  const writers = () => Array.from({ length: WRITERS }, (_, i) => write(clients[i % clients.length] as Client));
  const elapsedMs = await timeMs(() => Promise.all(writers()).then(first.settle));
  const { times } = await first.read(refOf(meters.length - 1, BILLING.stream));
  assert.equal(times.filter((time) => time >= start).length, HOURS);
  return Math.round((1000 * total) / elapsedMs);
}

function measureWith(bench: Bench, count: number) {
  return withStorage(bench, async (storage) => {
    const fleet = bench.fleet();
    const { elapsedMs } = await loadHeadrace(storage, fleet);
    return withServers(storage, count, async (clients) => {
      const [first] = clients;
      const { medianMs } = await timeJob(first, BILLING, bench.runs);
      await spotCheck(first, fleet, [BILLING]);
      await writesPerSecond(clients, fleet, fleet.end);
      return {
        servers: count,
        "bulk ingest (ms)": Math.round(elapsedMs),
        "billing (ms)": Math.round(medianMs),
        "writes a second": await writesPerSecond(clients, fleet, fleet.end + HOURS * HOUR_MS),
      };
    });
  });
}

export const servers: Section = {
  name: "servers",
  async measure(bench) {
    if (!bench.postgresUrl) return skipped("servers", "it needs DATABASE_URL");
    console.table([await measureWith(bench, 1), await measureWith(bench, 2)]);
    return [];
  },
};
