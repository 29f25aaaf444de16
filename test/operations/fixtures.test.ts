// To add a version, see "Stored fixtures" in docs/operations.md.
import { createWriteStream, readdirSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import type { MigrationMeta } from "drizzle-orm/migrator";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { startServer } from "../../api/server/server.ts";
import { checkBackup } from "../../db/backup/file.ts";
import { restore } from "../../db/backup/restore.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { openStorage, type Storage } from "../../db/connection/open.ts";
import { freshDatabase, freshStorage } from "../support/database.ts";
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

test.each(names)("a database of %s opens, finishes its queued work, and has its values", async (name) => {
  const header = await checkBackup(`${FOLDER}${name}.backup`);
  const itsOwn = shippedMigrations().filter(({ folderMillis }) => header.migrations.includes(folderMillis));
  const location = await restored(name, itsOwn);
  const { rows } = await contentsOf(location);
  for (const table of (await import(`${FOLDER}${name}.ts`)).FILLED_TABLES) {
    expect(rows[table].length, table).toBeGreaterThan(0);
  }
  await checkServed(name, location);
});

test.each(names)("a backup of %s is restored, and has the same values", async (name) => {
  await checkServed(name, await restored(name));
});
