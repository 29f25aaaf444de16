import { describe, expect, onTestFinished, test } from "vitest";
import { saveHeads } from "../../api/engine/storage/heads.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { WRITING } from "../../db/connection/openings.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { emptyHead } from "../../db/queries/heads.ts";
import { administer, createDatabase } from "../../load-tests/bench/scratch-database.ts";
import { headrace } from "../support/command.ts";
import { TEST_DATABASE_URL, WORKERS } from "../support/database.ts";

const distribute = (url: string, ...args: string[]) => headrace(["db", "distribute", ...args], { DATABASE_URL: url });
const failure = (message: RegExp) => ({ code: 1, stdout: "", stderr: expect.stringMatching(message) });

async function newDatabase(workers: URL[]) {
  const created = await createDatabase(TEST_DATABASE_URL, workers);
  onTestFinished(created.remove);
  return created;
}

test("the embedded database cannot be distributed", async () => {
  expect(await distribute("")).toEqual(failure(/Set DATABASE_URL/));
});

test.runIf(TEST_DATABASE_URL)("a database without Citus is refused untouched", async () => {
  const { url } = await newDatabase([]);
  expect(await distribute(url)).toEqual(failure(/no Citus.*CREATE EXTENSION/));
  expect(await administer(url, "select from pg_tables where schemaname = 'public'")).toHaveLength(0);
});

describe.runIf(WORKERS.length > 0)("on Citus", () => {
  test("a coordinator without workers is refused", async () => {
    const { url } = await newDatabase([]);
    await administer(url, "create extension citus");
    expect(await distribute(url)).toEqual(failure(/no Citus workers.*citus_add_node/));
  });

  test("the rows move to the workers once, while no server is connected, and later migrations follow", async () => {
    const { url, workerUrls } = await newDatabase(WORKERS);
    const database = await openPostgres(url);
    onTestFinished(() => database.close());
    const heads = Array.from({ length: 50 }, (_, pack) => emptyHead({ component: 32 * pack, column: 1 }));
    await database.transaction(WRITING, (tx) => saveHeads(tx, heads));
    await administer(url, "insert into chunks select 32 * pack, 1, 0, 1, int8send(pack) from head_packs");
    const rowsOf = async (table: string) => [...(await administer(url, `select * from ${table} order by 1, 2`))];
    const contents = () => Promise.all(["head_packs", "chunks"].map(rowsOf));
    const before = await contents();
    expect(await distribute(url)).toEqual(failure(/Stop every server/));

    await administer(
      url,
      `select pg_terminate_backend(pid, 10000) from pg_stat_activity
        where datname = current_database() and application_name like 'headrace%'`,
    );
    expect((await distribute(url, "--shards", "6")).stdout).toMatch(/now distributed \(shards: 6,/);
    expect((await distribute(url)).stdout).toMatch(/already \(shards: 6,/);
    expect(await contents()).toEqual(before);
    expect(await administer(url, "select pg_relation_size('chunks')::int4 as bytes")).toEqual([{ bytes: 0 }]);
    expect(await database.transaction(WRITING, async (tx) => tx.isDistributed), "a server that was cut off").toBe(true);

    const later = { folderMillis: 2 ** 50, sql: ["alter table chunks add note text"], bps: true, hash: "" };
    await (await openPostgres(url, [...shippedMigrations(), later])).close();
    for (const workerUrl of workerUrls) {
      const columns = await administer(
        workerUrl,
        `select distinct attname::text, attstorage::text from pg_attribute
          where attrelid::regclass::text ~ '^chunks_\\d+$' and attname in ('data', 'note') order by 1`,
      );
      expect(columns.map(Object.values).join(" ")).toBe("data,e note,x");
    }
  });
});
