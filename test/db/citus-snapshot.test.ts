import { sql } from "drizzle-orm";
import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { loadHeads, saveHeads } from "../../api/engine/storage/heads.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { distribute } from "../../db/citus/distribute.ts";
import { READING, WRITING } from "../../db/connection/openings.ts";
import { Outage } from "../../db/connection/outage.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { insertChunks } from "../../db/queries/chunks.ts";
import { emptyHead } from "../../db/queries/heads.ts";
import { selectPacks } from "../../db/queries/packs.ts";
import { administer, createDatabase } from "../../load-tests/bench/scratch-database.ts";
import { TEST_DATABASE_URL, WORKERS } from "../support/database.ts";
import { NOW, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";

const STREAMS = listOf(12, (i) => ({ component: 32 * i + 1, column: 1 }));
const PACKS = STREAMS.map((_, pack) => ({ column: 1, pack, stamp: 0 }));
const CHUNK = { component: 1, column: 1, first: 0, last: 0, data: new Uint8Array(1) };

async function openCluster() {
  const cluster = await createDatabase(TEST_DATABASE_URL, WORKERS);
  onTestFinished(cluster.remove);
  await distribute(cluster.url);
  async function open() {
    const database = await openPostgres(cluster.url);
    onTestFinished(() => database.close());
    return database;
  }
  return { ...cluster, open };
}

/** A cluster with a head for each of `STREAMS`, and a counter on the coordinator. */
async function openCounters() {
  const cluster = await openCluster();
  await administer(cluster.url, "create table counter as select 1 as version");
  const database = await cluster.open();
  await database.transaction(WRITING, (tx) => saveHeads(tx, STREAMS.map(emptyHead)));
  return { ...cluster, database };
}

async function versionsSeen(tx) {
  const rows = [...(await tx.execute(sql`select version from counter`)), ...(await selectPacks(tx, PACKS))];
  return [...new Set(rows.map(({ version }) => version))];
}

async function advance(tx) {
  await tx.execute(sql`update counter set version = version + 1`);
  await saveHeads(tx, await loadHeads(tx, STREAMS));
}

/** Gives all that `read` saw while `writing` went on. */
async function during(writing: Promise<unknown>, read: () => Promise<unknown>) {
  let isWriting = true;
  const seen = [];
  const reading = listOf(3, async () => {
    while (isWriting) seen.push(await read());
  });
  const written = writing.finally(() => {
    isWriting = false;
  });
  await Promise.all([written, ...reading]);
  return seen;
}

async function repeat(count: number, step: (i: number) => Promise<unknown>) {
  for (let i = 1; i <= count; i++) await step(i);
}

describe.runIf(WORKERS.length > 0)("on Citus", () => {
  test("a transaction sees a commit on all nodes or on none, and no later one", async () => {
    const { database } = await openCounters();
    const writing = repeat(40, () => database.transaction(WRITING, advance));
    const seen = await during(writing, () => database.transaction(READING, versionsSeen));
    expect(seen.filter((versions) => versions.length !== 1)).toEqual([]);

    const late = await database.transaction(READING, async (tx) => {
      await database.transaction(WRITING, advance);
      return versionsSeen(tx);
    });
    expect(late).toEqual([41]);
  });

  test("two servers that move meters while they derive never count one twice or not at all", async () => {
    const { open } = await openCluster();
    const engines = [];
    for (const database of [await open(), await open()]) {
      const engine = await openEngine(database, { clock: () => NOW, log: pino({ level: "silent" }) });
      onTestFinished(() => engine.close());
      engines.push(engine);
    }
    await engines[0].applyDdl(`
      CREATE TABLE feeder (total DOUBLE DERIVED DEPENDS ON (u VIA meter(feeder).used FAN SUM NO_FILL_FORWARD));
      CREATE TABLE meter (used DOUBLE INTERVAL BASE_CYCLE 'hour', feeder STRING REFERENCES feeder)`);
    await engines[0].createComponents("feeder", ["a", "b"]);
    // Each server has six meters. One write swaps the two on feeder `a`, whose readings always add up to 100.
    const swap = (server: number, round: number) =>
      engines[server].writeSamples(
        listOf(6, (i) => {
          const place = (i + 2 * round) % 6;
          return [
            series(`meter/${server}-${i}/feeder`, [0], [place < 2 ? "a" : "b"]),
            series(`meter/${server}-${i}/used`, [0], [[round, 100 - round][place] ?? 1000]),
          ];
        }).flat(),
      );
    await swap(0, 0);
    await swap(1, 0);
    await engines[0].settle(60_000);
    const streams = await engines[0].findStreams([refOf("feeder/a/total"), refOf("feeder/b/total")]);
    async function totals() {
      const pages = await engines[1].readSamples(streams.map((stream) => ({ stream, range: ALL_TIME, first: 9 })));
      return pages.map((page) => page.values[0]).join();
    }
    const writing = Promise.all([0, 1].map((server) => repeat(20, (round) => swap(server, round))));
    expect(new Set(await during(writing, totals))).toEqual(new Set(["200,8000"]));
    expect(await engines[1].settle(60_000)).toBe(true);
    expect(await totals()).toBe("200,8000");
  });

  test("a write to a single shard commits in two phases", async () => {
    const { database, url } = await openCounters();
    const records = async () => (await administer(url, "select gid from pg_dist_transaction")).map(({ gid }) => gid);
    const before = await records();
    await database.transaction(WRITING, (tx) => tx.execute(sql`delete from head_packs where pack = 0`));
    expect((await records()).filter((gid) => !before.includes(gid))).toHaveLength(1);
  });

  test("a commit that a crash left prepared on the workers is finished before anything is read", async () => {
    const { database, url, workerUrls } = await openCounters();
    const gid = (group: number) => `citus_0_1_4000000000_${group}`;
    for (const workerUrl of workerUrls) {
      const [{ groupid }] = await administer(workerUrl, "select groupid from pg_dist_local_group");
      const shards = await administer(
        url,
        `select shardid from pg_dist_shard join pg_dist_placement using (shardid)
          where logicalrelid = 'head_packs'::regclass and groupid = ${groupid}`,
      );
      await administer(url, `insert into pg_dist_transaction (groupid, gid) values (${groupid}, '${gid(groupid)}')`);
      const updates = shards.map(({ shardid }) => `update head_packs_${shardid} set version = 2`).join(";");
      await administer(workerUrl, `begin; ${updates}; prepare transaction '${gid(groupid)}'`);
    }
    await administer(url, "update counter set version = 2");
    expect(await database.transaction(READING, versionsSeen)).toEqual([2]);
  });

  test.each([
    ["reads", versionsSeen],
    ["copies", (tx) => insertChunks(tx, [CHUNK])],
  ])("a transaction that %s after it has lost the workers is an outage, and the next one works", async (_, goOn) => {
    const { database, workerUrls } = await openCounters();
    const cutOff = database.transaction(WRITING, async (tx) => {
      await database.transaction(WRITING, advance);
      for (const workerUrl of workerUrls) {
        await administer(
          workerUrl,
          `select pg_terminate_backend(pid, 10000) from pg_stat_activity
            where datname = current_database() and state = 'idle in transaction'`,
        );
      }
      return goOn(tx);
    });
    await expect(cutOff).rejects.toBeInstanceOf(Outage);
    expect(await database.transaction(READING, versionsSeen)).toEqual([2]);
  });

  test("a chunk that another transaction stored first is a lost race, as on one Postgres", async () => {
    const { database } = await openCounters();
    const store = () => database.transaction(WRITING, (tx) => insertChunks(tx, [CHUNK]));
    await store();
    await expect(store()).rejects.toMatchObject({ code: "23505" });
  });

  test("the planner's settings hold on the workers", async () => {
    const { database } = await openCounters();
    const settings = await database.transaction(READING, (tx) =>
      tx.execute(sql`select distinct current_setting('enable_seqscan') as seqscan, current_setting('jit') as jit,
        inet_server_port() as port from head_packs`),
    );
    expect([...settings].sort((a, b) => a.port - b.port)).toEqual(
      WORKERS.map(({ port }) => ({ seqscan: "off", jit: "off", port: Number(port) })).sort((a, b) => a.port - b.port),
    );
  });
});
