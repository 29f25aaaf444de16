// Reading a meter's first day while the three jobs are derived again and again, beside the same on an idle server.
import { setTimeout } from "node:timers/promises";
import type { Client } from "../client.ts";
import { assertEqualRows, type Rows } from "../compare.ts";
import { type Fleet, hourlySamples, type Meter } from "../fleet.ts";
import { addJobs, dropJobs, JOBS } from "../jobs.ts";
import { timeMs } from "../measures.ts";
import { type Section, skipped } from "../section.ts";
import { withServer } from "../server.ts";
import { spotCheck } from "../spot-check.ts";

const WARM_UP_QUERIES = 100;
const QUERIES = 500;
const PAUSE_MS = 20;
const GOAL_MS = 50;

const FIRST_DAY = "query ($ref: StreamRef!, $to: Instant) { stream(ref: $ref) { samples(to: $to) { times values } } }";
const REDERIVE =
  "mutation ($template: String!, $stream: String!) { derivationsRederive(template: $template, stream: $stream) { __typename } }";

async function timeQuery(client: Client, { start, meters }: Fleet, id: number): Promise<number> {
  const ref = { template: "meter", component: String(id), stream: "kwh" };
  const to = new Date(start + 86_400_000).toISOString();
  const answer = client.request<{ stream: { samples: Rows } }>(FIRST_DAY, { ref, to });
  const elapsedMs = await timeMs(() => answer);
  const expected = hourlySamples((meters[id] as Meter).readings.subarray(0, 24));
  assertEqualRows(`meter/${id}/kwh`, (await answer).stream.samples, expected);
  return elapsedMs;
}

/** A query does not wait for the one before it, or a stall would count only once. */
async function p99Ms(client: Client, fleet: Fleet, queries: number): Promise<number> {
  const timings = await Promise.all(
    Array.from({ length: queries }, async (_, i) => {
      await setTimeout(i * PAUSE_MS);
      return timeQuery(client, fleet, i % fleet.meters.length);
    }),
  );
  return timings.sort((a, b) => a - b)[Math.ceil(queries * 0.99) - 1] as number;
}

async function whileRederiving<T>(client: Client, work: () => Promise<T>): Promise<T> {
  let isDone = false;
  async function rederive(): Promise<void> {
    while (!isDone) {
      for (const { template, stream } of JOBS) await client.request(REDERIVE, { template, stream });
      await client.settle();
    }
  }
  const finish = () => {
    isDone = true;
  };
  const [, result] = await Promise.all([rederive(), work().finally(finish)]);
  return result;
}

export const latency: Section = {
  name: "latency",
  async measure({ fleet, loaded }) {
    return withServer((await loaded()).storage, async (client) => {
      await addJobs(client, JOBS);
      await p99Ms(client, fleet(), WARM_UP_QUERIES);
      const against = { name: "idle", value: await p99Ms(client, fleet(), QUERIES) };
      const headrace = await whileRederiving(client, () => p99Ms(client, fleet(), QUERIES));
      await spotCheck(client, fleet(), JOBS);
      await dropJobs(client, JOBS);
      if (against.value > GOAL_MS) {
        const figures = `${Math.round(against.value)} ms when idle and ${Math.round(headrace)} ms when re-deriving`;
        return skipped("the verdict on latency", `the machine is too busy, with a p99 of ${figures}`);
      }
      const name = "a small query's p99, re-deriving";
      return [{ name, server: "warm", unit: "ms", headrace, against, goal: { exceedsByAtMost: GOAL_MS } }];
    });
  },
};
