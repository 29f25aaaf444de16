import { setTimeout } from "node:timers/promises";
import { pino } from "pino";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import type { Stream } from "../../api/engine/model/nouns.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { spawnServer } from "../support/command.ts";
import { NOW, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";
import { overSse } from "../support/subscriptions.ts";
import { HAS_POSTGRES, startCluster } from "./cluster.ts";

const TWICE = "twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v)";
const PATIENTLY = { timeout: 60_000, interval: 100 };

/** Its clock is its signature on the runs that it makes. */
async function engineAt(url: string, now: number) {
  const database = await openPostgres(url);
  const engine = await openEngine(database, { clock: () => now, log: pino({ level: "silent" }), maxIntervals: 100 });
  onTestFinished(() => engine.close().then(database.close));
  return { ...engine, peers: database.peers };
}

async function twoProcesses() {
  const { url } = await startCluster();
  const [victim, survivor] = await Promise.all([spawnServer({ url }), spawnServer({ url })]);
  await victim.ddl(`CREATE TABLE t (v DOUBLE, ${TWICE})`);
  const admin = postgres(url, { max: 1 });
  onTestFinished(() => admin.end());
  const waitingFor = async (kind: string) =>
    (await admin`select from pg_locks where not granted and mode = 'ExclusiveLock' and locktype = ${kind}`).length;
  return { url, victim, survivor, admin, waitingFor };
}

describe.skipIf(!HAS_POSTGRES)("several servers", () => {
  test("share a backfill, hear of each other's runs, and settle while the other keeps working", async () => {
    const { url } = await startCluster();
    const [one, other] = [await engineAt(url, NOW), await engineAt(url, NOW + 1)];
    await expect.poll(() => [one, other].map(({ peers }) => peers?.count()), PATIENTLY).toEqual([1, 1]);
    const ids = listOf(600, (i) => `c${i}`);
    const times = listOf(200, (i) => i);
    await one.applyDdl("CREATE TABLE t (v DOUBLE)");
    await one.writeSamples(ids.map((id) => series(`t/${id}/v`, times, times)));
    const filter = { derived: true, template: "t", stream: "twice", component: null };
    const subscriptions = await Promise.all([one, other].map((engine) => engine.subscribe(filter, null)));

    await one.applyDdl(`ALTER TABLE t ADD COLUMN ${TWICE}`);
    // A batch ends early for a write on its own server, so the backfill takes many on any machine.
    let isBusy = true;
    async function keepBusy(engine: typeof one) {
      for (let time = 0; isBusy; time++)
        await engine.writeSamples([series(`t/live${+(engine === one)}/v`, [time], [time])]);
    }
    const busy = Promise.all([one, other].map(keepBusy));
    expect(await other.settle(100_000)).toBe(true);
    const streams = (await one.findStreams(ids.map((id) => refOf(`t/${id}/twice`)))) as Stream[];
    const statuses = await one.derivationStatuses(streams);
    expect(new Set(statuses.map((status) => status?.lastRun?.at))).toEqual(new Set([NOW, NOW + 1]));
    const pages = await one.readSamples(streams.map((stream) => ({ stream, range: ALL_TIME, first: 1000 })));
    for (const page of pages) expect(page.values).toEqual(times.map((time) => time * 2));
    for (const events of subscriptions) {
      const unheard = new Set(ids);
      for await (const { stream } of events) if (unheard.delete(stream.component.id) && unheard.size === 0) break;
      expect(unheard.size).toBe(0);
    }

    // The queue is never empty, and the first server always has more to do.
    async function keepQueueing() {
      while (isBusy) {
        await one.rederive({ template: "t", stream: "twice", components: ids.slice(0, 50), range: ALL_TIME });
        await setTimeout(20);
      }
    }
    const queueing = keepQueueing();
    for (const value of [1, 2, 3]) {
      await other.writeSamples([series("t/c299/v", [0], [value])]);
      expect(await other.settle(60_000)).toBe(true);
      expect((await other.readSamples([{ stream: streams[299], range: ALL_TIME, first: 1 }]))[0].values).toEqual([
        value * 2,
      ]);
    }
    isBusy = false;
    await Promise.all([busy, queueing]);
  });

  test("one killed during its commit leaves the others to derive, and their subscribers to refetch", async () => {
    const { url, victim, survivor, admin, waitingFor } = await twoProcesses();
    const updates = await overSse(survivor.url, "subscription { sampleUpdates { from } }");
    // A server that stops in order has told all it knows.
    await (await spawnServer({ url })).stop("SIGTERM");
    await survivor.call("{ updatesCursor }");
    await setTimeout(1500);
    await victim.write("t/a/v", [1000], [1]);
    expect(Date.parse((await updates.next()).from)).toBe(1000);
    await victim.settle();

    await admin.unsafe(`select pg_advisory_lock(1);
      create function hold() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(1); return null; end';
      create constraint trigger hold after insert on changes initially deferred for each row execute function hold()`);
    const unanswered = expect(victim.write("t/a/v", [2000], [2])).rejects.toThrow("Cannot reach");
    await expect.poll(() => waitingFor("advisory"), PATIENTLY).toBe(1);
    await victim.stop("SIGKILL");
    await unanswered;
    await admin`select pg_advisory_unlock(1)`;

    expect(await updates.next()).toMatchObject({ code: "REFETCH" });
    expect((await survivor.read("t/a/v")).at(-1)).toEqual([2000, 2]);
    await expect.poll(async () => (await survivor.read("t/a/twice")).at(-1), PATIENTLY).toEqual([2000, 4]);
  });

  test("one that hangs with a unit's lock is cut off, and works again when it wakes", async () => {
    const { victim, survivor, admin, waitingFor } = await twoProcesses();
    await admin.unsafe(`select pg_advisory_lock(1);
      create function hold() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(1); return null; end';
      create trigger hold after insert or update on units for each row execute function hold()`);
    survivor.signal("SIGSTOP");
    await victim.write("t/a/v", [1], [1]);
    await expect.poll(() => waitingFor("advisory"), PATIENTLY).toBe(1);
    victim.signal("SIGSTOP");
    survivor.signal("SIGCONT");
    await admin`select pg_advisory_unlock(1)`;

    await survivor.write("t/a/v", [2], [2]);
    await survivor.settle();
    await survivor.write("t/a/v", [3], [3]);
    await survivor.settle();
    expect(await survivor.read("t/a/twice")).toEqual([1, 2, 3].map((time) => [time, time * 2]));
    expect((await survivor.stop("SIGTERM")).stderr).toContain("was cut off");

    victim.signal("SIGCONT");
    await expect.poll(() => victim.write("t/a/v", [4], [4]), PATIENTLY).toBeTruthy();
    await victim.settle();
    expect(await victim.read("t/a/twice")).toEqual([1, 2, 3, 4].map((time) => [time, time * 2]));
  });
});
