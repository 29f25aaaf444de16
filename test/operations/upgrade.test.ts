// What the migrations do to queues and to older servers. fixtures.test.ts checks the values.
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { restore } from "../../db/backup/restore.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { openStorage } from "../../db/connection/open.ts";
import { freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { freshServer } from "../support/server.ts";
import { inDatabase } from "./contents.ts";

const BACKUP = fileURLToPath(new URL("../fixtures/version-2.backup", import.meta.url));

const summaryOf = (
  entries: string,
) => `select (select version from catalog), (select definitions::json->'version' from catalog) as format,
  (select count(*) from checkpoints) as checkpoints,
  (select ${entries} from stale where from_ms = '-infinity' and to_ms = 'infinity') as stale`;

test("an upgrade makes every derived stream stale, drops the checkpoints, and leaves no catalog for an older server", async () => {
  const { location, open, remove } = await freshStorage({ blank: true });
  onTestFinished(remove);
  await restore(BACKUP, () => openStorage(location, null), shippedMigrations().slice(0, 3));
  const [before] = await inDatabase(location, (run) => run(summaryOf("count(*)")));
  expect(before).toEqual({ version: 1, format: 1, checkpoints: 1, stale: 0 });
  await (await open()).close();
  // Two meters with three each, an account with two, a dial, a shop and a mill.
  const [after] = await inDatabase(location, (run) => run(summaryOf("sum(length(offsets))")));
  expect(after).toEqual({ version: 2, format: 2, checkpoints: 0, stale: 11 });
  const asking = "select unit, encode(offsets, 'hex') as offsets, ticket from stale where column_id = 0";
  expect([...(await inDatabase(location, (run) => run(asking)))]).toEqual([{ unit: 0, offsets: "00", ticket: -1 }]);
  const olderDdl = `insert into catalog values (3, '{"version":1,"nextId":1,"templates":[]}')`;
  await expect(inDatabase(location, (run) => run(olderDdl))).rejects.toThrow(/upgrade_this_server/);
});

test.runIf(TEST_DATABASE_URL)(
  "a server that is left running through the next upgrade stores nothing, and is not ready",
  async () => {
    const logged: string[] = [];
    const server = await freshServer({ log: pino({ level: "error" }, { write: (line) => logged.push(line) }) });
    onTestFinished(server.stop);
    await server.ddl("CREATE TABLE t (v DOUBLE, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))");
    await server.write("t/a/v", [1], [1]);
    await server.settle();
    const sql = [
      "lock table catalog in exclusive mode",
      `update catalog set version = version + 1, definitions = replace(definitions, '{"version":2,', '{"version":3,')`,
      `insert into stale select column_id, unit, -1, '\\x01', '-infinity', 'infinity', '' from units where column_id > 0`,
    ];
    const later = [...shippedMigrations(), { folderMillis: 9e12, sql, bps: true, hash: "" }];
    await (await server.storage.open(later)).close();

    await expect.poll(async () => (await fetch(new URL("/ready", server.url))).status, { timeout: 60_000 }).toBe(503);
    await expect(server.write("t/a/v", [2], [2])).rejects.toMatchObject({ code: "INTERNAL_SERVER_ERROR" });
    expect(logged.join()).toContain("upgrade Headrace");
    expect(await inDatabase(server.storage.location, (run) => run("select from stale"))).toHaveLength(1);
  },
);
