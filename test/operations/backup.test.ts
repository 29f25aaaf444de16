import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createWriteStream, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { pino } from "pino";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createMetrics } from "../../api/engine/derive/metrics.ts";
import { openEngine } from "../../api/engine/engine.ts";
import { operationsOn } from "../../api/engine/operations/operations.ts";
import { openGate } from "../../api/keys/gate.ts";
import { createHeadrace } from "../../api/server/headrace.ts";
import { frameOf } from "../../db/backup/file.ts";
import { restore } from "../../db/backup/restore.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { openStorage } from "../../db/connection/open.ts";
import { countRefusals } from "../../db/queries/devices.ts";
import { hurry } from "../../db/queries/timers.ts";
import { insertDisplaced } from "../../db/queries/zones.ts";
import { fill } from "../fixtures/version-1.ts";
import { emptyFolder, freshFolder, freshStorage } from "../support/database.ts";
import { NOW, series } from "../support/engine.ts";
import { contentsOf, inDatabase } from "./contents.ts";

const options = { clock: () => NOW, log: pino({ level: "silent" }) };
const later = (...sql) => [...shippedMigrations(), { folderMillis: 9e12, sql, bps: true, hash: "" }];
const into = (location) => () => openStorage(location, null);

function fileOf(bytes) {
  const file = join(emptyFolder(), "backup");
  writeFileSync(file, bytes);
  return file;
}

async function storage(terms = {}) {
  const made = await freshStorage(terms);
  onTestFinished(made.remove);
  return made;
}

let source: Awaited<ReturnType<typeof freshStorage>>;
let bytes: Buffer;
let contents: Awaited<ReturnType<typeof contentsOf>>;
beforeAll(async () => {
  source = await freshStorage();
  const database = await source.open();
  const engine = await openEngine(database, options);
  await fill(engine);
  const gate = await openGate(database, { ...options, isExposed: false });
  await gate.keys.create("reader", ["read"]).finally(gate.close);
  await database.transaction("", async (tx) => {
    await countRefusals(tx, [{ source: "mqtt", code: "BAD_VALUE", message: "no" }], NOW, 1);
    await hurry(tx, NOW);
    await insertDisplaced(tx, [{ component: 1, column: 1, time: 0, value: "1" }]);
  });
  bytes = await buffer(engine.backup());
  await database.close();
  contents = await contentsOf(source.location);
});
afterAll(() => source.remove());

test("every table and sequence moves to the embedded database and back, bit for bit", async () => {
  // A new table needs a row here, or the comparison would say nothing about it.
  expect(Object.keys(contents.rows).filter((table) => contents.rows[table].length === 0)).toEqual([]);
  const embedded = { folder: freshFolder() };
  await restore(fileOf(bytes), into(embedded));
  const database = await openStorage(embedded);
  const again = fileOf(await buffer(operationsOn(database, createMetrics(database), Date.now).backup()));
  await database.close();

  // A server has been started on this one, and has stored nothing.
  const { location, open } = await storage();
  await (await open()).close();
  await restore(again, into(location));
  expect(await contentsOf(location)).toEqual(contents);
});

test("a cut or a changed bit anywhere, another kind of file and a newer release's are refused before a database is opened", async () => {
  const open = vi.fn();
  const flipped = (at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
  const cuts = [0, 5, 100, bytes.length >> 1, bytes.length - 8, bytes.length - 1].map((end) => bytes.subarray(0, end));
  const flips = [0, 20, bytes.length >> 1, bytes.length - 6, bytes.length - 1].map(flipped);
  for (const bad of [...cuts, ...flips, Buffer.from("time,kwh\n"), gzipSync("time,kwh\n")]) {
    await expect(restore(fileOf(bad), open)).rejects.toThrow(/cut off, damaged or not a Headrace backup/);
  }
  await expect(restore(join(emptyFolder(), "absent"), open)).rejects.toThrow(/Cannot read .*absent/);
  await expect(restore(fileOf(bytes), open, shippedMigrations().slice(0, -1))).rejects.toThrow(/newer release/);
  const nextFormat = gzipSync(frameOf({ kind: "header", format: 2, migrations: [], takenAt: 0 }));
  await expect(restore(fileOf(nextFormat), open)).rejects.toThrow(/newer release/);
  expect(open).not.toHaveBeenCalled();
});

test("a restore is all or nothing, and migrates an older release's rows", async () => {
  const { location } = await storage({ blank: true });
  const file = fileOf(bytes);
  await expect(restore(file, into(location), later("SELECT 1/0"))).rejects.toThrow(/zero/);
  const unfinished = fileOf(gzipSync(gunzipSync(bytes).subarray(0, -1)));
  await expect(restore(unfinished, into(location))).rejects.toThrow(/ends too soon/);
  expect(Object.values((await contentsOf(location)).rows).flat()).toEqual([]);

  await restore(
    file,
    into(location),
    later("ALTER TABLE components RENAME id TO code", "UPDATE components SET code = upper(code)"),
  );
  const codes = await inDatabase(location, (run) => run("select code from components order by 1"));
  expect(codes.map(({ code }) => code)).toEqual(["C1", "C2", "K", "M1", "N"]);
});

test("a database that has data is not restored into, and one from a newer release is not opened: both are untouched", async () => {
  await expect(restore(fileOf(bytes), into(source.location))).rejects.toThrow(/not empty/);
  expect(await contentsOf(source.location)).toEqual(contents);

  await (await source.open(later("CREATE TABLE future (n int)", "INSERT INTO future VALUES (1)"))).close();
  const before = await contentsOf(source.location);
  // It has queued work, which a server that started would take up.
  await expect(createHeadrace({ storage: source.location, ...options })).rejects.toThrow(/newer release/);
  expect(await contentsOf(source.location)).toEqual(before);
});

test("writes go on beside a reader that has stalled, and are not in its snapshot", async () => {
  const database = await (await storage()).open();
  onTestFinished(database.close);
  const engine = await openEngine(database, options);
  onTestFinished(engine.close);
  await engine.applyDdl("CREATE TABLE note (text STRING)");
  // Far more than the buffers on its way hold.
  const ids = Array.from({ length: 48 }, (_, i) => `n${i}`);
  const texts = () => Array.from({ length: 65 }, () => randomBytes(1500).toString("base64"));
  const times = Array.from({ length: 65 }, (_, i) => i);
  await engine.writeSamples(ids.map((id) => series(`note/${id}/text`, times, texts())));

  const backup = engine.backup();
  await once(backup, "readable");
  await engine.writeSamples([...ids, "late"].map((id) => series(`note/${id}/text`, [100], ["late"])));
  const file = join(emptyFolder(), "backup");
  await pipeline(backup, createWriteStream(file));
  expect(readFileSync(file).length).toBeGreaterThan(4_000_000);
  const { location } = await storage();
  await restore(file, into(location));
  const query =
    "select (select count(*) from components) as components, (select sum(samples)::int8 from head_packs) as samples";
  expect([...(await inDatabase(location, (run) => run(query)))]).toEqual([{ components: 48, samples: 48 * 65 }]);

  // One that is given up ends its transaction, which would otherwise keep the database from closing.
  const abandoned = engine.backup();
  await once(abandoned, "readable");
  abandoned.destroy();
});
