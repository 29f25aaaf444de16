// What the scheduler promises: the queue, the order of work, and races between derivers.
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { entryAt, staleRangesOf } from "../../api/engine/model/queues.ts";
import { mustBeRace } from "../../api/engine/storage/races.ts";
import type { Database } from "../../db/connection/database.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { WRITING } from "../../db/connection/openings.ts";
import { UNIT_KEYS, unpackStale } from "../../db/queries/packed-stale.ts";
import { countStale, queueStale, removeStale } from "../../db/queries/stale.ts";
import { currentTickets, fireTimers, hurry, setTimers } from "../../db/queries/timers.ts";
import { claimStale } from "../../db/queries/units.ts";
import { diceFor } from "../model/dice.ts";
import { freshDatabase, freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { enginesOnOneDatabase, HOUR, NOW, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";

const open = enginesOnOneDatabase();
const COLUMN = 7;
const OWNERSHIP = { owner: COLUMN, isWhole: false };

async function emptyDatabase(): Promise<Database> {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  return database;
}

const [dice] = diceFor(1, 1);
const ENTRIES = listOf(600, () => ({
  component: dice.pick([1, UNIT_KEYS - 1, UNIT_KEYS, 2 * UNIT_KEYS + dice.below(UNIT_KEYS), 2 ** 33]),
  ticket: dice.pick([-1, 5, 2 ** 40]),
  ...dice.pick([
    { from: -Infinity, to: Infinity },
    { from: Infinity, to: -Infinity },
    { from: -dice.below(3), to: NOW + dice.below(3) },
  ]),
}));
const UNITS = [0, 1, 2, 2 ** 33 / UNIT_KEYS];

const sorted = (entries: typeof ENTRIES) =>
  entries.map(({ component, ticket, from, to }) => `${component} ${ticket} ${from + 0} ${to}`).sort();

async function takeAll(database: Database) {
  const rows = await database.transaction(WRITING, (tx) => claimStale(tx, COLUMN, OWNERSHIP, UNITS));
  const stale = unpackStale(COLUMN, rows);
  return sorted(Array.from(stale.components, (_, i) => entryAt(stale, i)));
}

test("the queue keeps every entry as it is, and counts and removes them by stream", async () => {
  const database = await emptyDatabase();
  const keys = [1, 2, UNIT_KEYS, 2 ** 33];
  await database.transaction(WRITING, async (tx) => {
    await queueStale(tx, [staleRangesOf(COLUMN, ENTRIES), staleRangesOf(COLUMN + 1, ENTRIES)]);
    const streams = keys.map((component) => ({ component, column: COLUMN }));
    const counts = keys.map((key) => ENTRIES.filter(({ component }) => component === key).length);
    expect(await countStale(tx, streams)).toEqual(counts);
    await removeStale(tx, COLUMN, [1]);
  });
  expect(await takeAll(database)).toEqual(sorted(ENTRIES.filter(({ component }) => component !== 1)));
});

test("so does the migration that packs it", async () => {
  const storage = await freshStorage({ blank: true });
  const migrations = shippedMigrations();
  const packing = migrations.findIndex((migration) => migration.sql.join().includes("unpacked_stale"));
  const old = await storage.open(migrations.slice(0, packing));
  const rows = ENTRIES.map(
    ({ component, from, to, ticket }) => `(${component}, ${COLUMN}, '${from}', '${to}', ${ticket})`,
  );
  await old.transaction("", async (tx) => void (await tx.execute(sql.raw(`insert into stale values ${rows}`))));
  await old.close();
  const database = await storage.open();
  onTestFinished(() => database.close().then(storage.remove));
  expect(await takeAll(database)).toEqual(sorted(ENTRIES));
});

test.runIf(TEST_DATABASE_URL)("a unit has one owner, who has seen all that the last one committed", async () => {
  const database = await emptyDatabase();
  const queue = () => database.transaction(WRITING, (tx) => queueStale(tx, [staleRangesOf(COLUMN, ENTRIES)]));
  const unitsOf = (rows: { unit: number }[]) => [...new Set(rows.map(({ unit }) => unit))].sort();
  await queue();
  await database.transaction(WRITING, async (tx) => {
    expect(unitsOf(await claimStale(tx, COLUMN, OWNERSHIP, UNITS, 1))).toEqual([0]);
    const beside = await database.transaction(WRITING, (other) => claimStale(other, COLUMN, OWNERSHIP, UNITS, 2));
    expect(unitsOf(beside)).toEqual([1, 2]);
  });
  // The two have no row of the queue in common, and still the later must not go on.
  const late = database.transaction(WRITING, async (tx) => {
    await tx.execute(sql`select`);
    await database.transaction(WRITING, (other) => claimStale(other, COLUMN, OWNERSHIP, [0]));
    await claimStale(tx, COLUMN, OWNERSHIP, [0]);
  });
  expect(await late.catch(mustBeRace)).toBe(true);
});

test.runIf(TEST_DATABASE_URL)("work that is held back beside a settle still counts for that settle", async () => {
  const database = await emptyDatabase();
  const hold = (tx) => setTimers(tx, COLUMN, [{ component: 1, due: NOW + HOUR, held: true }]);
  await database.transaction(WRITING, (tx) => queueStale(tx, [staleRangesOf(COLUMN, ENTRIES)]));
  await database.transaction(WRITING, async (tx) => {
    await claimStale(tx, COLUMN, OWNERSHIP, UNITS);
    await database.transaction(WRITING, (other) => hurry(other, NOW));
    await hold(tx);
  });
  await database.transaction(WRITING, async (tx) => {
    const { hurried, oldestTimer } = await currentTickets(tx);
    expect(oldestTimer).toBeLessThanOrEqual(hurried);
    expect(await fireTimers(tx, NOW)).toBe(true);
    expect(await claimStale(tx, COLUMN, OWNERSHIP, UNITS)).toMatchObject([{ ticket: oldestTimer }]);
    // A deriver that knows of the settle holds back only what came after it.
    await hold(tx);
    expect([await fireTimers(tx, NOW), (await currentTickets(tx)).oldestTimer]).toEqual([false, null]);
  });
});

test("a lost race fails no stream, however often it happens", async () => {
  const { engine, database, write, settled, status } = await open(
    "CREATE TABLE racing (v DOUBLE, d DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))",
  );
  const execute = (statement: string) => database.transaction(statement, async () => {});
  await execute(`create sequence races; create function race() returns trigger language plpgsql as $$ begin
      if new.column_id > 0 and nextval('races') <= 8 then raise 'lost' using errcode = '40001'; end if; return new; end $$;
    create trigger race before insert on units for each row execute function race()`);
  await write("racing/a/v", [1], [1]);
  expect(await settled("racing/a/d")).toEqual([[1, 2]]);
  expect(await status("racing/a/d")).toMatchObject({ state: "UP_TO_DATE", error: null });
  expect(await (await engine.metrics()).metrics()).toContain("turn_failures_total 0");
  await execute("drop trigger race on units");
});

test("a chain after one write is derived in one transaction, if the time allows", async () => {
  const { database, write, settle } = await open(`CREATE TABLE chain (v DOUBLE,
    a DOUBLE DERIVED AS 'v + 1' DEPENDS ON (v FROM v), b DOUBLE DERIVED AS 'a + 1' DEPENDS ON (a FROM a))`);
  const lastOwners = () =>
    database.transaction("", async (tx) => {
      const rows = await tx.execute(sql`select xmin::text as owner from units order by column_id desc limit 2`);
      return new Set(rows.map(({ owner }) => owner)).size;
    });
  let time = 0;
  const afterWrite = () => write("chain/a/v", [++time], [1]).then(() => settle().then(lastOwners));
  await expect.poll(afterWrite, { timeout: 60_000 }).toBe(1);
});

test("a fan is derived once, after all its members, whichever derivers they go to", async () => {
  const database = await emptyDatabase();
  const options = { clock: () => NOW, log: pino({ level: "silent" }) };
  const engines = [await openEngine(database, options), await openEngine(database, options)];
  onTestFinished(async () => void (await Promise.all(engines.map((engine) => engine.close()))));
  const [engine] = engines;
  await engine.applyDdl(`CREATE TABLE meter (v DOUBLE, site STRING REFERENCES site, cost DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM v));
    CREATE TABLE site (bill DOUBLE DERIVED DEPENDS ON (x VIA meter(site).cost FAN SUM NO_FILL_FORWARD))`);
  const ids = listOf(3 * UNIT_KEYS, (i) => `m${i}`);
  await engine.createComponents("site", ["s"]);
  await engine.writeSamples(ids.map((id) => series(`meter/${id}/site`, [0], ["s"])));
  async function bills() {
    expect(await Promise.all(engines.map((each) => each.settle(60_000)))).toEqual([true, true]);
    const texts = await Promise.all(engines.map(async (each) => (await each.metrics()).metrics()));
    return texts.reduce(
      (sum, text) => sum + Number(/streams_total\{template="site",column="bill"\} (\d+)/.exec(text)?.[1] ?? 0),
      0,
    );
  }
  // A dependent waits only so long, which a machine that is busy with other things may exceed.
  let time = NOW;
  async function billsOfRound() {
    const before = await bills();
    time++;
    await engine.writeSamples(ids.map((id) => series(`meter/${id}/v`, [time], [1])));
    return (await bills()) - before;
  }
  await expect.poll(billsOfRound, { timeout: 60_000 }).toBe(1);
});
