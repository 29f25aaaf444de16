// To add a version, see "Stored fixtures" in docs/operations.md.
import { createWriteStream, readdirSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { startServer } from "../../api/server/server.ts";
import { restore } from "../../db/backup/restore.ts";
import { openStorage } from "../../db/open.ts";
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

test.each(names)("%s opens, finishes its queued work, and has its values", async (name) => {
  const { location, remove } = await freshStorage({ blank: true });
  onTestFinished(remove);
  await restore(`${FOLDER}${name}.backup`, () => openStorage(location, null));
  const { rows } = await contentsOf(location);
  for (const table of ["changes", "stale", "alarms", "checkpoints", "links", "reference_buckets"]) {
    expect(rows[table].length, table).toBeGreaterThan(0);
  }
  const server = await startServer({ storage: location, port: 0, clock: () => NOW });
  onTestFinished(server.close);
  const client = clientOf(server.url);
  await client.settle();
  await (await import(`${FOLDER}${name}.ts`)).check(client.read);
});
