import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { openGate } from "../../api/keys/gate.ts";
import { keyStoreOn } from "../../api/keys/store.ts";
import { startServer } from "../../api/server/server.ts";
import { freshDatabase, freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { listOf } from "../support/random.ts";
import { clientOf, freshServer } from "../support/server.ts";
import { socketClient } from "../support/subscriptions.ts";
import { ask, bearer, connections, makeKey, revoke, TABLES, WRONG } from "./locked.ts";

const PATIENT = { timeout: 20_000 };

describe.for(["one server", "two servers"])("on %s", (count) => {
  /** Keys are changed through `first`, and clients connect to `second`. */
  async function servers() {
    const first = await freshServer({ mqttPort: 0 });
    const other =
      count === "two servers" &&
      (await startServer({ storage: first.storage.location, port: 0, mqttPort: 0, workers: 0 }));
    onTestFinished(async () => {
      if (other) await other.close();
      await first.stop();
    });
    await first.ddl(TABLES);
    return { first, second: other || first };
  }
  const check = test.skipIf(count === "two servers" && !TEST_DATABASE_URL);

  check("the first key ends keyless connections, and revoking a key ends its own", async () => {
    const { first, second } = await servers();
    const keyless = await connections(second);
    const admin = clientOf(first.url, (await makeKey(first, "ADMIN")).secret);
    await expect.poll(keyless.open, PATIENT).toEqual([]);
    expect((await ask(second.url)).status).toBe(401);

    const [lost, kept] = [await makeKey(admin, "READ", "WRITE"), await makeKey(admin, "READ", "WRITE")];
    const will = { topic: "headrace/t/will/v", payload: "1" };
    const [ofLost, ofKept] = [await connections(second, lost.secret, { will }), await connections(second, kept.secret)];
    await revoke(admin, lost.id);
    await expect.poll(ofLost.open, PATIENT).toEqual([]);
    expect(await ofLost.closing).toMatchObject({ code: 4403, reason: expect.stringContaining("revoked") });
    expect((await ask(second.url, bearer(lost.secret))).text).toContain("revoked");
    await clientOf(second.url, kept.secret).write("t/later/v", [1], [1]);
    expect(await admin.call('{ component(template: "t", id: "will") { id } }')).toEqual({ component: null });
    expect(ofKept.open()).toHaveLength(3);
  });
});

test("a socket gets the first key, and revoking the last leaves the server shut, also after a restart", async () => {
  const storage = await freshStorage();
  let server = await startServer({ storage: storage.location, port: 0, workers: 0 });
  onTestFinished(() => server.close().then(storage.remove));
  const query = 'mutation { keyCreate(name: "only", scopes: ADMIN) { secret key { id } } }';
  const { secret, key } = (await socketClient(server.url).iterate({ query }).next()).value.data.keyCreate;
  expect((await revoke(clientOf(server.url, secret), key.id)).keyRevoke.key.revokedAt).not.toBeNull();
  const statuses = async () => [(await ask(server.url)).status, (await ask(server.url, bearer(secret))).status];
  expect(await statuses()).toEqual([401, 401]);
  await server.close();
  server = await startServer({ storage: storage.location, port: 0, workers: 0 });
  expect(await statuses()).toEqual([401, 401]);
});

test("right keys ask nothing of the database, and wrong ones share a read", async () => {
  const { database, drop } = await freshDatabase();
  const { secret } = await keyStoreOn(database, Date.now).create("device", ["write"]);
  let transactions = 0;
  function transaction(opening, work) {
    transactions++;
    return database.transaction(opening, work);
  }
  const log = pino({ level: "silent" });
  const gate = await openGate({ ...database, transaction }, { isExposed: false, clock: Date.now, log });
  onTestFinished(() => gate.close().then(drop));
  transactions = 0;
  for (let i = 0; i < 1000; i++) (await gate.admit(secret)).require("Writing", "write");
  expect(transactions).toBe(0);
  const outcomes = await Promise.allSettled(listOf(1000, (i) => gate.admit(WRONG + i)));
  expect(new Set(outcomes.map(({ reason }) => reason.code))).toEqual(new Set(["UNAUTHENTICATED"]));
  expect(transactions).toBe(database.peers ? 1 : 0);
});
