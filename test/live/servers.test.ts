import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../api/client/client.ts";
import { writeRequest } from "../../api/client/operations.ts";
import { startServer } from "../../api/server/server.ts";
import { freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { listOf } from "../support/random.ts";
import { freshServer } from "../support/server.ts";
import { overSse } from "../support/subscriptions.ts";

async function twoServers() {
  const writing = await freshServer();
  const hearing = await startServer({ storage: writing.storage.location, port: 0 });
  onTestFinished(() => hearing.close().then(writing.stop));
  await writing.ddl("CREATE TABLE t (v DOUBLE, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))");
  return { writing, hearing };
}

describe.skipIf(!TEST_DATABASE_URL)("two servers on one Postgres", () => {
  test("each hears a commit once, even one that needs many notifications", async () => {
    const { writing, hearing } = await twoServers();
    const query = "subscription { sampleUpdates { from stream { component { id } } } }";
    const listeners = [await overSse(hearing.url, query), await overSse(writing.url, query)];
    const derived = await overSse(
      hearing.url,
      'subscription { derivationUpdates(component: "last") { stream { samples { values } } } }',
    );
    const ids = listOf(200, (i) => `${'é"\\'.repeat(30)}${i}`);
    const series = ids.map((component) => ({
      ref: { template: "t", component, stream: "v" },
      times: [1],
      values: [1],
    }));
    await connect(writing.url).post(writeRequest(series));
    await writing.write("t/last/v", [2], [21]);
    for (const listener of listeners) {
      for (const id of [...ids, "last"]) expect((await listener.next()).stream.component.id).toBe(id);
    }
    expect((await derived.next()).stream.samples.values).toEqual([42]);
  });

  test("a lost connection for listening means a refetch, and voids cursors", async () => {
    const { writing, hearing } = await twoServers();
    const { updatesCursor } = await connect(hearing.url).call("{ updatesCursor }");
    const updates = await overSse(hearing.url, "subscription { sampleUpdates { from } }");
    const admin = postgres(writing.storage.location.url);
    await admin`select pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and application_name like 'headrace listener %'`.finally(() => admin.end());
    expect(await updates.next()).toMatchObject({ code: "REFETCH" });
    const resumed = await overSse(hearing.url, `subscription { sampleUpdates(after: "${updatesCursor}") { from } }`);
    expect(await resumed.next()).toMatchObject({ code: "REFETCH" });
    const anew = await overSse(hearing.url, "subscription { sampleUpdates { from } }");
    await writing.write("t/a/v", [1000], [1]);
    expect(Date.parse((await anew.next()).from)).toBe(1000);
  });

  test("a server knows whether another is listening", async () => {
    const storage = await freshStorage();
    const [one, other] = [await storage.open(), await storage.open()];
    onTestFinished(() => Promise.all([one.close(), other.close()]).then(storage.remove));
    const ignore = () => {};
    await one.listen("news", ignore, ignore);
    expect([await one.peers?.areListening(), await other.peers?.areListening()]).toEqual([false, true]);
  });
});
