// Work gets done, and is waited for, whatever else goes on beside it.
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMetrics } from "../../api/engine/derive/metrics.ts";
import { type StartDeriver, startScheduler } from "../../api/engine/derive/scheduler.ts";
import type { Database } from "../../db/connection/database.ts";
import { RESTRUCTURING } from "../../db/connection/openings.ts";
import { freshDatabase, TEST_DATABASE_URL } from "../support/database.ts";
import { enginesOnOneDatabase, HOUR, NOW, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { keepReporting } from "../support/reporting.ts";

const open = enginesOnOneDatabase();
const CLAIM_OF_CHANGES = "insert on units for each row when (new.column_id = 0)";
const CLAIM_OF_ROWS = "insert on units for each row when (new.column_id > 0)";
const HOURLY = "held DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED DEPENDS ON (x FROM v FILL_FORWARD) UNTIL NOW";
let hooks = 0;

/** Runs PL/pgSQL, which may read `calls`, before each such event until the test ends. Gives the way to count the calls. */
async function before(database: Database, event: string, code: string) {
  const execute = (statement: string) => database.transaction(`${RESTRUCTURING}; ${statement}`, async () => {});
  const name = `hook${++hooks}`;
  await execute(`create sequence ${name} minvalue 0; select nextval('${name}');
    create function ${name}() returns trigger language plpgsql as $$ declare calls int8 = nextval('${name}');
      begin ${code}; return coalesce(new, old); end $$;
    create trigger ${name} before ${event} execute function ${name}()`);
  onTestFinished(() => execute(`drop function ${name} cascade`));
  return () => database.transaction("", async (tx) => (await tx.execute(sql.raw(`table ${name}`)))[0].last_value);
}

test("the end of a chain is derived while writes keep coming, though a transaction has time for only one step", async () => {
  const { database, write, settle, read } = await open(`CREATE TABLE chain (v DOUBLE,
    a DOUBLE DERIVED AS 'v + 1' DEPENDS ON (v FROM v), b DOUBLE DERIVED AS 'a + 1' DEPENDS ON (a FROM a))`);
  await write("chain/a/v", [0], [0]);
  await settle();
  const transactions = await before(database, CLAIM_OF_CHANGES, "perform pg_sleep(0.1)");
  await write("chain/a/v", [1], [1]);
  const stop = keepReporting((count) => write("chain/a/v", [1 + count], [1]), 0);
  await settle();
  expect(await transactions()).toBeLessThan(16);
  expect((await read("chain/a/b"))[1]).toEqual([1, 3]);
  await stop();
});

test("large work and changes are derived, though a timer is due in every transaction", async () => {
  let now = NOW;
  const { engine, write, settle, read } = await open(
    `CREATE TABLE ticking (v DOUBLE, ${HOURLY});
    CREATE TABLE fleet (v DOUBLE, d DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM v))`,
    { clock: () => (now += HOUR) },
  );
  await write("ticking/a/v", [NOW], [1]);
  await settle();
  await engine.writeSamples(listOf(100, (i) => series(`fleet/m${i}/v`, [NOW], [i])));
  await settle();
  expect(await read("fleet/m99/d")).toEqual([[NOW, 198]]);
  await engine.applyDdl("DROP TABLE ticking");
});

test("a slow script whose inputs keep changing is stored, though its deriver keeps losing races", async () => {
  const { engine, database, write, settle, read } = await open(`CREATE TABLE slow (v DOUBLE, SCRIPT s LANGUAGE js
    SERIES OUTPUTS (y DOUBLE) DEPENDS ON (x FROM v) AS $$for (let i = 0; i < 5e6; i++); y = x$$)`);
  await before(database, CLAIM_OF_CHANGES, "if calls % 2 = 0 then raise 'lost' using errcode = '40001'; end if");
  await write("slow/a/v", [NOW], [0]);
  const stop = keepReporting((count) => write("slow/a/v", [NOW], [count]));
  await settle();
  expect(await read("slow/a/y")).toHaveLength(1);
  await stop();
  await engine.applyDdl("DROP TABLE slow");
});

test.runIf(TEST_DATABASE_URL)(
  "a slow write is stored while another server keeps writing to the same pack",
  async () => {
    const quick = await open("CREATE TABLE rivals (v DOUBLE)");
    // A transaction asks for the time once it has its snapshot.
    const slow = await open("", { clock: () => setTimeout(100, NOW) as never });
    await quick.engine.createComponents("rivals", ["a", "b", "c"]);
    const stop = keepReporting((count) => quick.write("rivals/b/v", [count], [1]), 0);
    await slow.engine.writeSamples(["a", "c"].map((id) => series(`rivals/${id}/v`, [1], [1])));
    const count = await stop();
    expect([await quick.read("rivals/a/v"), await quick.read("rivals/c/v")]).toEqual([[[1, 1]], [[1, 1]]]);
    expect(await quick.read("rivals/b/v")).toHaveLength(count);
  },
);

test.runIf(TEST_DATABASE_URL)("a settle waits for the timers that another server is firing as it begins", async () => {
  let now = NOW;
  const { engine, database, settle, read } = await open(`CREATE TABLE due (v DOUBLE, ${HOURLY})`, { clock: () => now });
  await engine.writeSamples(listOf(100, (i) => series(`due/m${i}/v`, [NOW - 2 * HOUR], [i])));
  await settle();
  const { length } = await read("due/m99/held");
  const fired = await before(database, "delete on alarms for each row", "perform pg_sleep(1) where calls = 1");
  await before(database, CLAIM_OF_ROWS, "perform pg_sleep(0.3)");
  now += HOUR;
  await expect.poll(fired, { timeout: 60_000 }).toBeGreaterThan(0);
  const other = await open("", { clock: () => now });
  expect(await other.settled("due/m99/held")).toHaveLength(length + 1);
});

test("work that only another deriver may take, as a script's, does not wait for that one's next poll", async () => {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  let isQueued = false;
  const idle = { newestTicket: 1, awaitsTimers: false, hasAdvanced: false, hasWork: false, hasLargeWork: false };
  const startDeriver: StartDeriver = async ({ index }) => ({
    async derive() {
      if (index === 1) isQueued = false;
      return { ...idle, oldestTicket: isQueued ? 1 : Infinity, awaitsOthers: isQueued, isUrgent: false };
    },
    hasten() {},
    async close() {},
  });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const scheduler = await startScheduler(database, 2, startDeriver, createMetrics(database), pino({ level: "silent" }));
  onTestFinished(scheduler.stop);
  await vi.advanceTimersByTimeAsync(0);
  isQueued = true;
  scheduler.wake();
  await vi.advanceTimersByTimeAsync(100);
  expect(isQueued).toBe(false);
});
