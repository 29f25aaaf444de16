import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { openConnection } from "../../db/connection/connections.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { administer } from "../../load-tests/bench/scratch-database.ts";
import { folderWith, freePort, HAS_POSTGRES, owner, startCluster } from "../faults/cluster.ts";
import { spawnServer } from "../support/command.ts";
import { listOf } from "../support/random.ts";
import { overSse } from "../support/subscriptions.ts";
import { eventually, serve, TABLE } from "./serving.ts";

const binaries = folderWith("pgbouncer", "/usr/sbin");

/** In session mode, with pgbouncer's defaults but for its pause after a failed login. */
async function pooledCluster(...settings: string[]) {
  const [cluster, port] = [await startCluster(), await freePort()];
  writeFileSync(join(cluster.folder, "users"), '"postgres" ""');
  writeFileSync(
    join(cluster.folder, "pgbouncer.ini"),
    [
      ...["[databases]", `postgres = host=127.0.0.1 port=${cluster.port}`],
      ...[
        "[pgbouncer]",
        "pool_mode = session",
        "listen_addr = 127.0.0.1",
        `listen_port = ${port}`,
        "unix_socket_dir =",
      ],
      ...["auth_type = trust", "auth_file = users", "server_login_retry = 1", ...settings],
    ].join("\n"),
  );
  const options = { cwd: cluster.folder, stdio: "ignore", ...owner() } as const;
  const pooler = spawn(join(binaries ?? "", "pgbouncer"), ["pgbouncer.ini"], options);
  const ended = once(pooler, "exit");
  onTestFinished(async () => {
    pooler.kill("SIGKILL");
    await ended;
  });
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  await eventually(() => administer(url, "select")).toHaveLength(1);
  return { cluster, url };
}

describe.skipIf(!HAS_POSTGRES || !binaries)("behind pgbouncer", () => {
  test("every session has its settings, also one that another client had before", async () => {
    const { cluster, url } = await pooledCluster();
    await cluster.query("alter role postgres set extra_float_digits = -3; alter role postgres set lock_timeout = 1");
    const query = sql`select 1748736000123::float8 as time, current_setting('enable_seqscan') as seqscan,
      current_setting('lock_timeout') as patience from pg_sleep(0.05)`;
    for (const _ of ["new", "reused"]) {
      const database = await openPostgres(url);
      const rows = await Promise.all(
        listOf(10, () => database.transaction("", async (tx) => (await tx.execute(query))[0])),
      );
      await database.close();
      expect(rows).toEqual(Array(10).fill({ time: 1748736000123, seqscan: "off", patience: "0" }));
    }
  });

  test("servers derive and hear each other, and subscribers refetch when one is killed", async () => {
    const { url } = await pooledCluster();
    const [victim, survivor] = [await spawnServer({ url }), await serve(url)];
    await victim.ddl(TABLE);
    const updates = await overSse(survivor.url, "subscription { sampleUpdates { from } }");
    // Enough for chunks, which are stored by COPY.
    const values = listOf(3000, (i) => i + 1);
    await victim.write("t/a/v", values, values);
    expect(Date.parse((await updates.next()).from)).toBe(1);
    await survivor.expectDerived(...values);
    expect(survivor.logged).toEqual([]);
    await victim.stop("SIGKILL");
    expect(await updates.next()).toMatchObject({ code: "REFETCH" });
  });

  test("a server that gets no connection from a full pool gives up, and says why", async () => {
    const { url } = await pooledCluster("default_pool_size = 1");
    const { client } = await openConnection(url, "first");
    onTestFinished(() => client.end());
    await expect(openPostgres(`${url}?connect_timeout=1`)).rejects.toThrow(/no answer.*pooler/);
  });

  test("a crash of Postgres is UNAVAILABLE, and passes", async () => {
    const { cluster, url } = await pooledCluster();
    const server = await serve(url);
    await server.ddl(TABLE);
    await cluster.query(`create function hang() returns trigger language plpgsql as 'begin perform pg_sleep(60); end';
      create trigger hang after insert on components execute function hang()`);
    const writing = server.tryWrite(1);
    await eventually(() => cluster.query("select from pg_stat_activity where wait_event = 'PgSleep'")).toHaveLength(1);
    await cluster.crash();
    expect(await writing).toBe("UNAVAILABLE");
    expect([await server.tryWrite(2), await server.ready()]).toEqual(["UNAVAILABLE", 503]);
    await cluster.start();
    await cluster.query("drop trigger hang on components");
    await eventually(() => server.tryWrite(3)).toBe("stored");
    await server.expectDerived(3);
  });
});
