import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import { openEmbedded } from "../../db/connection/embedded.ts";
import { checkPostgresVersion } from "../../db/connection/migrate.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { administer } from "../../load-tests/bench/scratch-database.ts";
import { emptyFolder, freshFolder, freshStorage, TEST_DATABASE_URL } from "../support/database.ts";

const migration = (folderMillis, ...statements) => ({ folderMillis, sql: statements, bps: true, hash: "" });
const first = migration(1, "CREATE TABLE steps (n int)", "INSERT INTO steps VALUES (1)");
const second = migration(2, "INSERT INTO steps VALUES (2)");

async function readAndClose(opening, query = sql`SELECT n FROM steps ORDER BY n`) {
  const database = await opening;
  const rows = await database.transaction("", (tx) => tx.execute(query));
  await database.close();
  return rows.map((row) => row.n);
}

test("migrations apply once, all or none, and an older release is refused", async () => {
  const { open, remove } = await freshStorage({ blank: true });
  onTestFinished(remove);
  expect(await readAndClose(open([first]))).toEqual([1]);
  await expect(open([first, second, migration(3, "SELECT 1/0")])).rejects.toThrow(/zero/);
  expect(await readAndClose(open([first, second]))).toEqual([1, 2]);
  await expect(open([first])).rejects.toThrow(/newer release/);
  expect(await readAndClose(open([first, second]))).toEqual([1, 2]);
});

test.runIf(TEST_DATABASE_URL)("servers that start together migrate once", async () => {
  const { open, remove } = await freshStorage({ blank: true });
  onTestFinished(remove);
  const seen = await Promise.all([1, 2, 3, 4].map(() => readAndClose(open([first, second]))));
  expect(seen).toEqual(Array(4).fill([1, 2]));
});

test("Postgres 15 is the oldest that is accepted", () => {
  expect(() => checkPostgresVersion("14.12 (Debian 14.12-1)")).toThrow(/14\.12.*15 or later/);
  expect(() => checkPostgresVersion("15.0")).not.toThrow();
});

test.runIf(TEST_DATABASE_URL)("a database that is not in UTF-8 is refused", async () => {
  const name = `headrace_test_latin_${process.pid}`;
  await administer(TEST_DATABASE_URL, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'`);
  onTestFinished(() => administer(TEST_DATABASE_URL, `DROP DATABASE ${name} WITH (FORCE)`));
  const url = Object.assign(new URL(TEST_DATABASE_URL), { pathname: name }).href;
  await expect(openPostgres(url)).rejects.toThrow(/LATIN1.*UTF8/);
});

test.runIf(TEST_DATABASE_URL)("times arrive whole from a database that is set to round numbers", async () => {
  const { location, open, remove } = await freshStorage({ blank: true });
  onTestFinished(remove);
  await administer(
    location.url,
    `ALTER DATABASE ${new URL(location.url).pathname.slice(1)} SET extra_float_digits = -3`,
  );
  expect(await readAndClose(open([]), sql`SELECT 1748736000123::float8 AS n`)).toEqual([1748736000123]);
});

test("the embedded database ignores what the environment says about other servers", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PGPORT", "5432,5433").stubEnv("PGTARGETSESSIONATTRS", "standby");
  vi.stubEnv("PGREQUIREAUTH", "scram-sha-256").stubEnv("PGCHANNELBINDING", "require");
  expect(await readAndClose(openEmbedded(freshFolder(), [first]))).toEqual([1]);
});

test("a folder has one owner at a time, who syncs each commit", async () => {
  const folder = freshFolder();
  const owner = await openEmbedded(folder, []);
  await expect(openEmbedded(folder, [])).rejects.toThrow(/in use by another Headrace server/);
  await owner.close();
  const settings = sql`SELECT current_setting(name) AS n FROM unnest('{fsync,wal_sync_method,synchronous_commit}'::text[]) name`;
  expect(await readAndClose(openEmbedded(folder, []), settings)).toEqual(["on", "fsync", "on"]);
});

test("somebody else's folder is refused untouched", async () => {
  const folder = emptyFolder();
  writeFileSync(join(folder, "thesis.tex"), "");
  await expect(openEmbedded(folder, [])).rejects.toThrow(/thesis\.tex.*not a Headrace data folder/);
  expect(readdirSync(folder)).toEqual(["thesis.tex"]);
});

test("what a killed first start left behind is replaced", async () => {
  const folder = emptyFolder();
  writeFileSync(join(folder, "headrace.lock"), "");
  mkdirSync(join(folder, "postgres.draft"));
  writeFileSync(join(folder, "postgres.draft", "PG_VERSION"), "1");
  expect(await readAndClose(openEmbedded(folder, [first]))).toEqual([1]);
  expect(readdirSync(folder).sort()).toEqual(["headrace.lock", "postgres"]);
});
