// Derivers on worker threads. Those load the last build.
import type { Worker } from "node:worker_threads";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import type { Stream } from "../../api/engine/model/nouns.ts";
import { MAX_WORKER_SILENCE_S } from "../../api/limits.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { openStorage } from "../../db/connection/open.ts";
import { UNIT_KEYS } from "../../db/queries/packed-stale.ts";
import { freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { HOUR, NOW, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";

const storage = await freshStorage();
const database = await openStorage(storage.location, undefined, true);
afterAll(() => database.close().then(storage.remove));

async function open(ddl: string, workers: number, clock = () => NOW) {
  const threads: Worker[] = [];
  const logged: { msg: string; err?: { type: string; message: string } }[] = [];
  const noteThread = (thread: Worker) => threads.push(thread);
  process.on("worker", noteThread);
  const log = pino({ level: "info" }, { write: (line) => logged.push(JSON.parse(line)) });
  const engine = await openEngine(database, { clock, log, workers });
  onTestFinished(async () => {
    await engine.close();
    process.off("worker", noteThread);
    expect(threads.filter(({ threadId }) => threadId !== -1)).toEqual([]);
  });
  await engine.applyDdl(ddl);
  async function settled(paths: string[]) {
    expect(await engine.settle(60_000)).toBe(true);
    const streams = (await engine.findStreams(paths.map(refOf))) as Stream[];
    const pages = await engine.readSamples(streams.map((stream) => ({ stream, range: ALL_TIME, first: 1000 })));
    return pages.map(({ values }) => values);
  }
  return { engine, threads, logged, settled };
}

test("workers share a fleet, follow the given clock, and tell of their updates, scripts and batches", async () => {
  let now = NOW;
  const { engine, threads, logged, settled } = await open(
    `CREATE TABLE meter (v DOUBLE, site STRING REFERENCES site, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v),
      SCRIPT s LANGUAGE js OUTPUTS (y DOUBLE) DEPENDS ON (x FROM twice) AS $$if (x < 0) throw Error("below 0"); y = x + 1$$);
    CREATE TABLE site (total DOUBLE DERIVED DEPENDS ON (x VIA meter(site).y FAN SUM NO_FILL_FORWARD),
      tick DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED AS '1' EFFECTIVE '2026-01-01T09:00:00Z')`,
    2,
    () => now,
  );
  expect(threads).toHaveLength(TEST_DATABASE_URL ? 2 : 1);
  const ids = listOf(2 * UNIT_KEYS + 10, (i) => `m${i}`);
  const events = await engine.subscribe({ derived: true, template: "meter", stream: "twice", component: "m300" }, null);
  await engine.createComponents("site", ["s"]);
  await engine.writeSamples(
    ids.flatMap((id, i) => [series(`meter/${id}/site`, [NOW], ["s"]), series(`meter/${id}/v`, [NOW], [i])]),
  );
  expect(await settled(["site/s/total", "site/s/tick"])).toEqual([[ids.length ** 2], [1, 1]]);
  expect(await settled(ids.map((id) => `meter/${id}/y`))).toEqual(ids.map((_, i) => [2 * i + 1]));
  expect((await events.next()).value).toMatchObject({ range: { from: NOW, to: NOW + 1 } });
  expect(await (await engine.metrics()).metrics()).toMatch(
    /run_streams_total\{template="meter",column="twice"\} [1-9]/,
  );
  expect(logged).toEqual([]);

  now += HOUR;
  await engine.writeSamples([series("meter/m1/v", [NOW], [-1])]);
  expect(await settled(["site/s/tick"])).toEqual([[1, 1, 1]]);
  expect(logged).toMatchObject([{ err: { type: "ScriptError", message: expect.stringContaining("below 0") } }]);
  await engine.applyDdl("DROP TABLE meter; DROP TABLE site");
});

test("a thread that dies in the middle of its work is replaced, and nothing is lost", async () => {
  let onTransaction = () => {};
  const { engine, threads, logged, settled } = await open(
    "CREATE TABLE dying (v DOUBLE, d DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))",
    1,
    () => {
      onTransaction();
      return NOW;
    },
  );
  const ids = listOf(300, (i) => `c${i}`);
  const times = listOf(200, (i) => i * HOUR);
  await engine.writeSamples(ids.map((id) => series(`dying/${id}/v`, times, times)));
  // The thread asks for the time once its transaction has begun.
  await new Promise<void>((resolve) => (onTransaction = resolve));
  await threads[0].terminate();
  expect(await settled(ids.map((id) => `dying/${id}/d`))).toEqual(ids.map(() => times.map((time) => 2 * time)));
  expect([threads.length, logged.map(({ msg }) => msg)]).toEqual([2, [expect.stringContaining("will be replaced")]]);
  expect(await engine.isReady()).toBe(true);
  const left = await database.transaction("", async (tx) => [...(await tx.execute(sql`select from stale`))]);
  expect(left).toEqual([]);
});

test("so is one that shows no sign of life", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { engine, threads, logged, settled } = await open(
    "CREATE TABLE hanging (v DOUBLE, d DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))",
    1,
  );
  // For the server that much time passes at once, in which the thread has not stirred.
  vi.advanceTimersByTime(2000 * MAX_WORKER_SILENCE_S);
  await engine.writeSamples([series("hanging/a/v", [1], [1])]);
  expect(await settled(["hanging/a/d"])).toEqual([[2]]);
  expect([threads.length, logged[0].err?.message]).toEqual([2, expect.stringContaining("MAX_WORKER_SILENCE_S")]);
});

test.runIf(TEST_DATABASE_URL)("a stream that ends one thread after another fails, and holds up no other", async () => {
  const { engine, threads, settled } = await open(
    "CREATE TABLE deadly (v DOUBLE, d DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))",
    1,
  );
  await engine.createComponents("deadly", ["a"]);
  const [stream] = (await engine.findStreams([refOf("deadly/a/d")])) as Stream[];
  const run = (statement: string) =>
    database.transaction("", async (tx) => [...(await tx.execute(sql.raw(statement)))]);
  await run("create function stick() returns trigger language plpgsql as 'begin perform pg_sleep(600); end'");
  await run(`create trigger stick before insert on chunks for each row
    when (new.column_id = ${stream.column.id} and new.component = ${stream.component.key}) execute function stick()`);
  const times = listOf(100, (i) => i * HOUR);
  await engine.writeSamples([series("deadly/a/v", times, times)]);
  async function endIfStuck() {
    const stuck = "from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    if ((await run(`select ${stuck}`)).length > 0) {
      await threads.at(-1)?.terminate();
      await run(`select pg_terminate_backend(pid, 10000) ${stuck}`);
    }
    return (await engine.derivationStatuses([stream]))[0];
  }
  await expect
    .poll(endIfStuck, { timeout: 100_000 })
    .toMatchObject({ state: "FAILED", error: expect.stringContaining("ended its worker thread") });
  await engine.writeSamples([series("deadly/b/v", [1], [1])]);
  expect(await settled(["deadly/b/d"])).toEqual([[2]]);
});
