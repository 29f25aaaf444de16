// What an operator sets on a role or a database.
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { sql } from "drizzle-orm";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { download } from "../../api/client/client.ts";
import { restore } from "../../db/backup/restore.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { HAS_POSTGRES, startCluster } from "../faults/cluster.ts";
import { listOf } from "../support/random.ts";
import { overSse } from "../support/subscriptions.ts";
import { eventually, serve, TABLE } from "./serving.ts";

const OLD_BACKUP = fileURLToPath(new URL("../fixtures/version-1.backup", import.meta.url));
const IN_PUBLIC = "select relname from pg_class where relnamespace = 'public'::regnamespace";

const as = (user: string, url: string) => url.replace("postgres@", `${user}@`);

describe.skipIf(!HAS_POSTGRES)("on a Postgres server", () => {
  test("users with only their own schemas work side by side, and hear nothing of each other", async () => {
    const cluster = await startCluster();
    await cluster.query("revoke all on schema public from public; create user ann; create user bob; create user cy");
    await expect(serve(as("ann", cluster.url))).rejects.toThrow(/ann may not create.*CREATE SCHEMA AUTHORIZATION ann/);
    await cluster.query(`create schema authorization ann; create schema "Bob's" authorization bob;
      create schema authorization cy`);
    const ann = await serve(as("ann", cluster.url));
    const bob = await serve(`${as("bob", cluster.url)}?options=-c%20search_path%3D%22Bob's%22`);
    await Promise.all([ann.ddl(TABLE), bob.ddl(TABLE)]);
    await bob.tryWrite(3);
    const query = "subscription { sampleUpdates { from } }";
    const [annHears, bobHears] = [await overSse(ann.url, query), await overSse(bob.url, query)];
    await ann.tryWrite(1);
    expect(Date.parse((await annHears.next()).from)).toBe(1);
    await ann.expectDerived(1);
    // Through a second server, so that it travels as a notification, behind any of Ann's.
    await (await serve(`${as("bob", cluster.url)}?search_path=%22Bob's%22`)).tryWrite(2);
    expect(Date.parse((await bobHears.next()).from)).toBe(2);
    await bob.expectDerived(2, 3);
    expect((await buffer(download(bob.url, "/backup"))).length).toBeGreaterThan(0);

    await restore(OLD_BACKUP, () => openPostgres(as("cy", cluster.url), null));
    expect(await (await serve(as("cy", cluster.url))).read("kinds/k/i")).toHaveLength(2);
    expect([...(await cluster.query(IN_PUBLIC))]).toEqual([]);
  });

  test("sequences that the first release left in public move to the tables' schema", async () => {
    const cluster = await startCluster();
    await cluster.query("create schema authorization postgres");
    await restore(OLD_BACKUP, () => openPostgres(cluster.url, null), shippedMigrations().slice(0, 3));
    await cluster.query("alter sequence tickets set schema public; alter sequence reference_ids set schema public");
    const [before] = await cluster.query("select last_value from tickets");
    await (await openPostgres(cluster.url)).close();
    expect([...(await cluster.query(IN_PUBLIC))]).toEqual([]);
    expect((await cluster.query("select last_value from tickets"))[0]).toEqual(before);
  });

  test("a publication of all tables stops nothing, and a server whose deriving keeps failing is not ready", async () => {
    const cluster = await startCluster();
    await cluster.query("create publication everything for all tables");
    await restore(OLD_BACKUP, () => openPostgres(cluster.url, null));
    const server = await serve(cluster.url);
    await server.ddl(TABLE);
    await server.tryWrite(1);
    await server.expectDerived(1);
    const tables = await cluster.query("select tablename from pg_publication_tables");
    expect(tables.length).toBeGreaterThan(10);
    // Postgres checks the replica identity even where no row matches.
    await cluster.query(tables.map(({ tablename }) => `delete from ${tablename} where random() < 0`).join(";"));
    expect([await server.ready(), server.logged]).toEqual([200, []]);

    await cluster.query("alter table changes replica identity nothing");
    await server.tryWrite(2);
    await eventually(server.ready).toBe(503);
    expect(server.logged.join()).toContain("replica identity");
    await cluster.query("alter table changes replica identity full");
    await eventually(server.ready).toBe(200);
    await server.expectDerived(1, 2);
  });

  test("the time limits of a role or a database end nothing", async () => {
    const cluster = await startCluster();
    await cluster.query("create user ann; create schema authorization ann");
    const admin = postgres(cluster.url, { max: 1 });
    onTestFinished(() => admin.end());
    await admin.unsafe(`alter role ann set lock_timeout = 1; alter role ann set statement_timeout = 200;
      alter database postgres set idle_in_transaction_session_timeout = 1;
      alter database postgres set idle_session_timeout = 400;
      alter database postgres set default_transaction_isolation = serializable`);
    const server = await serve(as("ann", cluster.url));
    await server.ddl(TABLE);
    const updates = await overSse(server.url, "subscription { sampleUpdates { from } }");

    await admin.unsafe("begin; lock table ann.catalog");
    const writing = server.tryWrite(1);
    await setTimeout(1200);
    await admin`commit`;
    expect(await writing).toBe("stored");
    expect(Date.parse((await updates.next()).from)).toBe(1);
    await server.expectDerived(1);
    expect(server.logged).toEqual([]);

    const database = await openPostgres(as("ann", cluster.url));
    onTestFinished(database.close);
    const [row] = await database.transaction("", async (tx) => {
      await tx.execute(sql`select pg_sleep(0.3)`);
      await setTimeout(50);
      return tx.execute(sql`select current_setting('transaction_isolation') as isolation`);
    });
    expect(row).toEqual({ isolation: "read committed" });
  });

  test("a statement that an operator cancels is UNAVAILABLE, and fails no stream", async () => {
    const cluster = await startCluster();
    const server = await serve(cluster.url);
    await server.ddl(TABLE);
    const admin = postgres(cluster.url, { max: 1 });
    onTestFinished(() => admin.end());
    await admin.unsafe("begin; lock table head_packs");
    const writing = server.tryWrite(1);
    const cancel = "select pg_cancel_backend(pid) from pg_locks where not granted";
    await eventually(async () => (await cluster.query(cancel)).length).toBeGreaterThan(0);
    expect(await writing).toBe("UNAVAILABLE");
    await admin`commit`;
    await server.tryWrite(2);
    await server.expectDerived(2);
  });

  test("under a role's limit on connections, transactions share those that there are", async () => {
    const cluster = await startCluster();
    await cluster.query("create user ann connection limit 3; create schema authorization ann");
    const database = await openPostgres(as("ann", cluster.url));
    onTestFinished(database.close);
    const sleep = () => database.transaction("", (tx) => tx.execute(sql`select pg_sleep(0.02)`));
    expect(await Promise.all(listOf(30, sleep))).toHaveLength(30);
  });
});
