// To add a version, see "Stored fixtures" in docs/operations.md.
import { once } from "node:events";
import { createWriteStream, readdirSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import type { MigrationMeta } from "drizzle-orm/migrator";
import { pino } from "pino";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { startServer } from "../../api/server/server.ts";
import { checkBackup } from "../../db/backup/file.ts";
import { restore } from "../../db/backup/restore.ts";
import { CITUS_OBJECTS, PROBE } from "../../db/citus/snapshot.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { openStorage, type Storage } from "../../db/connection/open.ts";
import { administer, createDatabase } from "../../load-tests/bench/scratch-database.ts";
import { start } from "../support/command.ts";
import { freshDatabase, freshStorage, TEST_DATABASE_URL, WORKERS } from "../support/database.ts";
import { NOW } from "../support/engine.ts";
import { clientOf } from "../support/server.ts";
import { contentsOf } from "./contents.ts";

const FOLDER = fileURLToPath(new URL("../fixtures/", import.meta.url));
const { NEW_FIXTURE } = process.env;
const names = readdirSync(FOLDER).flatMap((file) => /^version-\d+(?=\.ts$)/.exec(file) ?? []);

test.runIf(NEW_FIXTURE)("a new fixture is made, and never over an old one", async () => {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  const engine = await openEngine(database, { clock: () => NOW, log: pino({ level: "silent" }) });
  await (await import(`${FOLDER}${NEW_FIXTURE}.ts`)).fill(engine);
  await pipeline(engine.backup(), createWriteStream(`${FOLDER}${NEW_FIXTURE}.backup`, { flags: "wx" }));
});

async function restored(name: string, migrations?: MigrationMeta[]) {
  const { location, remove } = await freshStorage({ blank: true });
  onTestFinished(remove);
  await restore(`${FOLDER}${name}.backup`, () => openStorage(location, null), migrations);
  return location;
}

/** No request waits for the work: the server must finish it by itself. */
async function checkServed(name: string, storage: Storage) {
  const server = await startServer({ storage, port: 0, clock: () => NOW });
  onTestFinished(server.close);
  const queues = async () =>
    (await (await fetch(new URL("/metrics", server.url))).text()).match(/^headrace_backlog.*/gm);
  await expect
    .poll(queues, { timeout: 60_000 })
    .toEqual(["headrace_backlog_changes 0", "headrace_backlog_stale_ranges 0"]);
  const client = clientOf(server.url);
  await (await import(`${FOLDER}${name}.ts`)).check(client.read, client);
}

async function migrationsOf(name: string) {
  const header = await checkBackup(`${FOLDER}${name}.backup`);
  return shippedMigrations().filter(({ folderMillis }) => header.migrations.includes(folderMillis));
}

/** A database with the tables that the fixture's own release had. */
const asItWas = async (name: string) => restored(name, await migrationsOf(name));

test.each(names)("a database of %s opens, finishes its queued work, and has its values", async (name) => {
  const location = await asItWas(name);
  const { rows } = await contentsOf(location);
  for (const table of (await import(`${FOLDER}${name}.ts`)).FILLED_TABLES) {
    expect(rows[table].length, table).toBeGreaterThan(0);
  }
  await checkServed(name, location);
});

test.each(names)("a backup of %s is restored, and has the same values", async (name) => {
  await checkServed(name, await restored(name));
});

test.runIf(WORKERS.length > 0)("a database that version 1 distributed over Citus opens with its values", async () => {
  const { url, remove } = await createDatabase(TEST_DATABASE_URL, WORKERS);
  onTestFinished(remove);
  await restore(`${FOLDER}version-1.backup`, () => openStorage({ url }, null), await migrationsOf("version-1"));
  await administer(
    url,
    `set citus.multi_shard_modify_mode = 'sequential'; ${CITUS_OBJECTS};
    select create_distributed_table('${PROBE}', 'component', shard_count => 4);
    select create_distributed_table(name, 'component', colocate_with => '${PROBE}'),
      truncate_local_data_after_distributing_table(name) from unnest('{heads,chunks}'::regclass[]) name`,
  );
  await checkServed("version-1", { url });
});

test.runIf(TEST_DATABASE_URL)("a server that is killed after it has repacked the heads has lost nothing", async () => {
  const location = await asItWas("version-1");
  const before = await contentsOf(location);
  const client = postgres(location.url, { onnotice: () => {} });
  onTestFinished(() => client.end());
  // A later migration than that of the heads creates this table, and must wait to learn whether the name is free.
  const blocker = await client.reserve();
  await blocker.unsafe("begin; create table units ()");
  const server = start(["serve", "--port", "0"], { DATABASE_URL: location.url });
  const waiting = () => client`select query from pg_stat_activity
    where datname = current_database() and wait_event = 'transactionid'`;
  await expect.poll(async () => (await waiting())[0]?.query, { timeout: 60_000 }).toContain('CREATE TABLE "units"');
  server.kill("SIGKILL");
  await once(server, "exit");
  await blocker.unsafe("rollback");
  blocker.release();

  expect(await contentsOf(location)).toEqual(before);
  await checkServed("version-1", location);
});
