// Paraguay stayed on summer time from October 2024, which zone data has known since 2025a. Coyhaique came in 2025b.
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DAY_MS as DAY } from "../../api/time/cycles.ts";
import { restore } from "../../db/backup/restore.ts";
import { openStorage } from "../../db/connection/open.ts";
import { headrace, spawnServer } from "../support/command.ts";
import { emptyFolder, freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { HOUR, refused } from "../support/engine.ts";

/** A Node whose zone data is 2024b or older. */
const OLD_NODE = process.env.HEADRACE_OLD_NODE;

const [OLD_JUNE, NEW_JUNE] = [Date.parse("2025-06-01T00:00-04:00"), Date.parse("2025-06-01T00:00-03:00")];
const JANUARY = Date.parse("2025-01-01T00:00-03:00");

const ddl = `CREATE TABLE meter (
  kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM,
  billed DOUBLE INTERVAL BASE_CYCLE 'day',
  daily DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (k FROM kwh)) WITH (TIMEZONE_ID = 'America/Asuncion')`;

type Server = Awaited<ReturnType<typeof spawnServer>>;

async function newLocation(options = {}) {
  const storage = await freshStorage(options);
  onTestFinished(storage.remove);
  return storage.location;
}

const onOldNode = (location) => spawnServer(location, {}, [], OLD_NODE);

async function fillUnderOldRules(server: Server) {
  await server.ddl(ddl);
  const hours = Array.from({ length: 48 }, (_, i) => OLD_JUNE + i * HOUR);
  await server.write("meter/m/kwh", hours, Array(48).fill(1));
  await server.write("meter/m/billed", [JANUARY, OLD_JUNE, OLD_JUNE + DAY], [5, 10, 20]);
  await server.settle();
}

async function expectNewRules(server: Server) {
  await refused(server.write("meter/m/billed", [OLD_JUNE], [99]), "OFF_GRID");
  await server.write("meter/m/billed", [NEW_JUNE], [11]);
  await server.write("meter/m/kwh", [NEW_JUNE + DAY], [2]);
  await server.settle();
  expect(await server.read("meter/m/billed")).toEqual([
    [JANUARY, 5],
    [NEW_JUNE, 11],
    [NEW_JUNE + DAY, 20],
  ]);
  expect(await server.read("meter/m/daily")).toEqual([23, 25, 1].map((kwh, i) => [NEW_JUNE + i * DAY, kwh]));
  expect((await headrace(["verify", "--url", server.url])).stdout).toContain("0 problems");
}

async function restored(file: string) {
  const location = await newLocation({ blank: true });
  await restore(file, () => openStorage(location, null));
  return location;
}

async function backupOf(server: Server) {
  const file = join(emptyFolder(), "backup");
  expect(await headrace(["backup", file, "--url", server.url])).toMatchObject({ code: 0 });
  return file;
}

describe.runIf(OLD_NODE)("with two Nodes", () => {
  test("a newer Node moves the days, and going back to the older one does not undo that", async () => {
    const location = await newLocation();
    const old = await onOldNode(location);
    await fillUnderOldRules(old);
    await old.stop("SIGTERM");

    const newer = await spawnServer(location);
    await expectNewRules(newer);
    await newer.ddl("CREATE TABLE south (v DOUBLE INTERVAL BASE_CYCLE 'day') WITH (TIMEZONE_ID = 'America/Coyhaique')");
    await newer.stop("SIGTERM");

    const again = await onOldNode(location);
    await expectNewRules(again);
    await refused(again.write("south/s/v", [OLD_JUNE], [1]), "OFF_GRID");
    await again.write("south/s/v", [NEW_JUNE], [1]);
    await again.stop("SIGTERM");
  });

  test("a backup from either Node is restored on the other", async () => {
    const old = await onOldNode(await newLocation());
    await fillUnderOldRules(old);
    const newer = await spawnServer(await restored(await backupOf(old)));
    await expectNewRules(newer);
    const again = await onOldNode(await restored(await backupOf(newer)));
    await expectNewRules(again);
    await Promise.all([old, newer, again].map((server) => server.stop("SIGTERM")));
  });

  test.runIf(TEST_DATABASE_URL)("a running server takes up the rules of a newer one that starts", async () => {
    const location = await newLocation();
    const old = await onOldNode(location);
    await fillUnderOldRules(old);
    const newer = await spawnServer(location);
    await expectNewRules(old);
    await Promise.all([old, newer].map((server) => server.stop("SIGTERM")));
  });

  test.runIf(TEST_DATABASE_URL)(
    "a running server brings its rules to a zone that an older one uses first",
    async () => {
      const location = await newLocation();
      const [old, newer] = await Promise.all([onOldNode(location), spawnServer(location)]);
      await old.ddl(ddl);
      await newer.write("meter/m/billed", [NEW_JUNE], [1]);
      await refused(old.write("meter/m/billed", [OLD_JUNE], [2]), "OFF_GRID");
      await Promise.all([old, newer].map((server) => server.stop("SIGTERM")));
    },
  );
});
