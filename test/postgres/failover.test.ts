import { tmpdir } from "node:os";
import { describe, expect, test } from "vitest";
import { type Cluster, HAS_POSTGRES, startCluster } from "../faults/cluster.ts";
import { overSse } from "../support/subscriptions.ts";
import { eventually, serve, TABLE } from "./serving.ts";

const bothOf = (one: Cluster, other: Cluster) =>
  `postgres://postgres@127.0.0.1:${one.port},127.0.0.1:${other.port}/postgres`;

async function caughtUp(primary: Cluster, standby: Cluster) {
  const [{ lsn }] = await primary.query("select pg_current_wal_lsn() as lsn");
  await eventually(async () => (await standby.query(`select pg_last_wal_replay_lsn() >= '${lsn}' as is`))[0].is).toBe(
    true,
  );
}

describe.skipIf(!HAS_POSTGRES)("a failover", () => {
  test("a standby serves reads, is UNAVAILABLE to writes and not ready, and works once it is promoted", async () => {
    const cluster = await startCluster();
    const server = await serve(cluster.url);
    await server.ddl(TABLE);
    await server.tryWrite(1);
    await server.expectDerived(1);
    cluster.put("standby.signal", "");
    await cluster.restart();

    await eventually(() => server.read("t/a/twice")).toEqual([[1, 2]]);
    await expect(server.write("t/a/v", [2], [2])).rejects.toMatchObject({
      code: "UNAVAILABLE",
      message: expect.stringContaining("read-only"),
    });
    await expect(server.ddl("CREATE TABLE u (v DOUBLE)")).rejects.toMatchObject({ code: "UNAVAILABLE" });
    await eventually(server.ready).toBe(503);
    const late = await serve(cluster.url);

    await cluster.promote();
    await eventually(() => Promise.all([server.ready(), late.ready()])).toEqual([200, 200]);
    expect([await server.tryWrite(3), await late.tryWrite(4)]).toEqual(["stored", "stored"]);
    await server.expectDerived(1, 3, 4);
  });

  test("sessions that began while the database was read-only are replaced", async () => {
    const cluster = await startCluster();
    const server = await serve(cluster.url);
    await server.ddl(TABLE);
    await cluster.query("alter database postgres set default_transaction_read_only = on");
    await cluster.restart();
    await eventually(server.ready).toBe(503);
    expect(await server.tryWrite(1)).toBe("UNAVAILABLE");
    await cluster.query("begin read write; alter database postgres reset default_transaction_read_only; commit");
    await eventually(server.ready).toBe(200);
    expect(await server.tryWrite(2)).toBe("stored");
    await server.expectDerived(2);
  });

  test("with several hosts, servers and their subscribers follow the primary while the old one stays up", async () => {
    const old = await startCluster();
    const next = await startCluster(tmpdir(), old.url);
    const [server, other] = [await serve(bothOf(next, old)), await serve(bothOf(old, next))];
    await server.ddl(TABLE);
    await server.tryWrite(1);
    await server.expectDerived(1);
    const query = "subscription { sampleUpdates { from } }";
    const updates = await overSse(other.url, query);

    await old.query("alter system set default_transaction_read_only = on");
    await old.query("select pg_reload_conf()");
    await eventually(() => Promise.all([server.ready(), other.ready()])).toEqual([503, 503]);
    expect(await server.tryWrite(2)).toBe("UNAVAILABLE");
    await caughtUp(old, next);
    await next.promote();

    await eventually(() => Promise.all([server.ready(), other.ready()])).toEqual([200, 200]);
    let update = await updates.next();
    if (update.from) update = await updates.next();
    expect(update).toMatchObject({ code: "REFETCH" });
    const sessions = "select from pg_stat_activity where application_name like 'headrace%'";
    await eventually(async () => (await old.query(sessions)).length).toBe(0);
    await eventually(async () => {
      const anew = await overSse(other.url, query);
      await server.write("t/a/v", [3], [Math.random()]);
      return Date.parse((await anew.next()).from);
    }).toBe(3);
    await server.tryWrite(3);
    await other.expectDerived(1, 3);
  });

  test("definitions that the new primary never got are not mistaken for the next ones", async () => {
    const old = await startCluster();
    const server = await serve(old.url);
    await server.ddl("CREATE TABLE t (v DOUBLE)");
    const next = await startCluster(tmpdir(), old.url);
    await next.promote();
    const follower = await serve(bothOf(old, next));
    const twice = (formula: string) =>
      `ALTER TABLE t ADD COLUMN twice DOUBLE DERIVED AS '${formula}' DEPENDS ON (x FROM v)`;
    await follower.ddl(twice("x * 100"));
    await follower.settle();
    const other = await serve(next.url);
    await other.ddl(twice("x * 2"));
    await other.close();

    await old.crash();
    await eventually(() => follower.tryWrite(1)).toBe("stored");
    await follower.expectDerived(1);
  });
});
