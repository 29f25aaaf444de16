// Rounds of work, each with a fault in it and a full check after it. FAULT_SECONDS and FAULT_SEED set the long mode.
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { deriveAll } from "../model/derive.ts";
import { findComponent, type Store, writtenSamples } from "../model/store.ts";
import { freshFolder } from "../support/database.ts";
import { seeded } from "../support/random.ts";
import { refOf } from "../support/server.ts";
import { HAS_POSTGRES, startCluster } from "./cluster.ts";
import { follow } from "./follower.ts";
import { type Servers, startServers } from "./servers.ts";
import { STREAMS, startWorkload } from "./workload.ts";

const IS_LONG = Boolean(process.env.FAULT_SECONDS);
const SECONDS = Number(process.env.FAULT_SECONDS || 15);
const SEED = Number(process.env.FAULT_SEED || 1);
const TIMEOUT_MS = (SECONDS + 240) * 1000;

/** It does its harm, and gives the function that mends it. */
type Fault = (below: (limit: number) => number) => Promise<() => Promise<unknown>>;

const killOne =
  (servers: Servers): Fault =>
  async (below) => {
    const index = below(servers.all.length);
    await servers.kill(index);
    return () => servers.revive(index);
  };

async function checkStored(servers: Servers, store: Store) {
  await servers.insist(0, (server) => server.settle());
  const stored = new Map<string, [number, unknown][]>();
  for (const { path } of STREAMS) stored.set(path, await servers.insist(0, (server) => server.read(path)));
  for (const { path } of STREAMS.filter(({ isDerived }) => !isDerived)) {
    const { template, component, stream } = refOf(path);
    // `samples` leaves out a link's nulls. They show in the totals.
    const acknowledged = writtenSamples(findComponent(store, template, component), stream).filter(
      ({ value }) => value !== null,
    );
    expect(stored.get(path), `the writes to ${path}`).toEqual(acknowledged.map(({ time, value }) => [time, value]));
  }
  for (const { ref, outcome } of deriveAll(store)) {
    const path = Object.values(ref).join("/");
    expect(stored.get(path), path).toEqual(outcome.samples);
    const query = "query ($ref: StreamRef!) { stream(ref: $ref) { derivation { state } } }";
    const { stream } = await servers.insist(0, (server) => server.call(query, { ref }));
    expect(stream.derivation.state, path).toBe(outcome.state);
  }
  return stored;
}

/** Each fault comes once, and then they are drawn until the time is up. */
async function endure(servers: Servers, faults: Record<string, Fault>, seconds: number) {
  const below = seeded(SEED);
  const workload = await startWorkload(servers, SEED);
  const pathsOf = (derived: boolean) =>
    STREAMS.filter(({ isDerived }) => isDerived === derived).map(({ path }) => path);
  const followers = servers.all.flatMap((_, home) => [
    follow(servers, home, "sampleUpdates", pathsOf(false)),
    follow(servers, home, "derivationUpdates", pathsOf(true)),
  ]);
  const names = Object.keys(faults);
  const survived: Record<string, number> = {};

  async function round(name: string) {
    const work = new AbortController();
    async function harm() {
      await setTimeout(300 + below(1200));
      const mend = await faults[name](below);
      // Work that goes on can hide what a subscriber has missed, so half of the rounds end with the fault.
      if (below(2) === 0) work.abort();
      await setTimeout(below(500));
      await mend();
      await setTimeout(below(500));
      work.abort();
    }
    await Promise.all([workload.runUntil(work.signal), harm()]);
    const stored = await checkStored(servers, workload.store);
    for (const { paths, samplesOf } of followers) {
      const message = `a subscriber's copy after "${name}"`;
      await expect
        .poll(() => paths.map(samplesOf), { timeout: 30_000, message })
        .toEqual(paths.map((path) => stored.get(path)));
    }
    survived[name] = (survived[name] ?? 0) + 1;
  }

  const began = Date.now();
  async function rounds() {
    for (const name of names) await round(name);
    while (Date.now() < began + seconds * 1000) await round(names[below(names.length)]);
    await Promise.all(followers.map(({ stop }) => stop()));
  }
  await Promise.all([rounds(), ...followers.map(({ running }) => running)]);
  await servers.stopAll();

  const total = (what: "events" | "refetches") => followers.reduce((sum, { heard }) => sum + heard[what], 0);
  const heard = { events: total("events"), refetches: total("refetches") };
  if (IS_LONG)
    console.log({
      survived,
      ...workload.acknowledged,
      refused: servers.refused(),
      ...heard,
      logLines: servers.logged.length,
    });
  expect(heard.events).toBeGreaterThan(0);
  expect(
    servers.logged.filter((line) => !/cannot be reached|was cut off|keys could not be read|trace-warnings/.test(line)),
  ).toEqual([]);
  const faultCount = Object.values(survived).reduce((sum, count) => sum + count);
  expect(servers.logged.length).toBeLessThanOrEqual(2 * faultCount * servers.all.length);
}

test.skipIf(!HAS_POSTGRES)("servers on Postgres lose nothing through faults", { timeout: TIMEOUT_MS }, async () => {
  const cluster = await startCluster();
  const servers = await startServers({ url: cluster.url }, IS_LONG ? 3 : 2);
  const faults: Record<string, Fault> = {
    "kill a server": killOne(servers),
    "crash Postgres": () => cluster.crash().then(() => cluster.start),
    async "cut connections"(below) {
      for (let cuts = 1 + below(4); cuts > 0; cuts--) {
        await cluster.query(`select pg_terminate_backend(pid) from pg_stat_activity
          where application_name like 'headrace%' and pid % 3 <> ${below(4)}`);
        await setTimeout(below(200));
      }
      return async () => {};
    },
  };
  // It lasts until the others have cut that server off, which is too long for the short mode.
  const hang: Fault = async (below) => {
    const server = servers.all[below(servers.all.length)];
    server.signal("SIGSTOP");
    return () => setTimeout(below(2) * 12_000).then(() => server.signal("SIGCONT"));
  };
  await endure(servers, IS_LONG ? { ...faults, "stop a server": hang } : faults, SECONDS);
});

test("a server on the embedded database loses nothing when it is killed", { timeout: TIMEOUT_MS }, async () => {
  const servers = await startServers({ folder: freshFolder() }, 1);
  await endure(servers, { "kill the server": killOne(servers) }, SECONDS / 4);
});
