// What an earlier release stored has no notices, and may hold definitions that are refused now.

import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../api/server/server.ts";
import { RESTRUCTURING } from "../../db/connection/openings.ts";
import { headrace } from "../support/command.ts";
import { freshStorage } from "../support/database.ts";
import { tamperWithHeads } from "../support/heads.ts";
import { listOf } from "../support/random.ts";
import { clientOf } from "../support/server.ts";
import { hours } from "./scene.ts";

const USED = "used LONG INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (x FROM reg FUNCTION DELTA NO_SPREAD)";

test("the first server after an upgrade gives stored samples their notices, and names what it would refuse", async () => {
  const storage = await freshStorage();
  onTestFinished(storage.remove);
  const before = await startServer({ storage: storage.location, port: 0, workers: 0 });
  const { ddl, write, settle } = clientOf(before.url);
  await ddl(`CREATE TABLE meter (kwh DOUBLE ROLLUP SUM, reg DOUBLE COUNTER, ${USED}, customerId STRING REFERENCES customer);
    CREATE TABLE customer (total DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (k VIA meter(customerId).kwh FAN SUM))`);
  const times = hours(...listOf(2000, (i) => i - 2000));
  await write("meter/m/kwh", times, times);
  await write("meter/m/reg", [0, ...times], [0, ...times.map(() => 1)]);
  await settle();
  await before.close();

  const database = await storage.open();
  await database.transaction(RESTRUCTURING, async (tx) => {
    for (const table of ["head_packs", "chunks"])
      await tx.execute(sql`delete from ${sql.raw(table)} where column_id < 0`);
    await tamperWithHeads(tx, ({ state }) => state === "STRAY" && { state: null, progress: null });
    await tx.execute(sql`update catalog set definitions = replace(definitions, ' NO_SPREAD', '')`);
    // The request for a survey, as the migrations leave it.
    await tx.execute(sql`insert into stale (column_id, unit, ticket, offsets, from_ms, to_ms, ranges)
      values (0, 0, -1, decode('00', 'hex'), 0, 0, '')`);
  });
  await database.close();

  const after = await startServer({ storage: storage.location, port: 0, workers: 0 });
  onTestFinished(after.close);
  const client = clientOf(after.url);
  await client.settle();
  const { stdout } = await headrace(["status", "--url", after.url]);
  expect(stdout).toContain("Notices of LEFT_OUT_NO_LINK, on 1 stream\n  meter/m/kwh\n    2,000 samples");
  expect(stdout).toContain("Notices of STRAY_SAMPLE, on 1 stream\n  meter/m/reg\n    1 sample from 1970");
  expect(stdout).toMatch(/Notices of definitions\n {2}meter\.used\n.*NO_SPREAD/);
  await client.ddl(`ALTER TABLE meter ALTER COLUMN ${USED}`);
  expect(await client.call("{ definitionNotices { subject } }")).toEqual({ definitionNotices: [] });
});
