import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { keyStoreOn } from "../../api/keys/store.ts";
import { headrace, spawnServer, start } from "../support/command.ts";
import { emptyFolder, freshStorage } from "../support/database.ts";
import { clientOf, freshServer } from "../support/server.ts";
import { socketClient } from "../support/subscriptions.ts";
import { ask, bearer, device, feed, send, TABLES, WRONG } from "./locked.ts";

const SLOW = 180_000;

test("keys are made, used, listed and revoked through a server", { timeout: SLOW }, async () => {
  const server = await freshServer();
  onTestFinished(server.stop);
  const run = (key: string, ...args: string[]) => headrace([...args, "--url", server.url], { HEADRACE_KEY: key });
  const first = await run("", "keys", "create", "ops", "--scope", "admin");
  expect(first).toMatchObject({ stdout: expect.stringMatching(/^hrk_[0-9a-f]{48}\n$/), code: 0 });
  expect(first.stderr).toContain("From now on");
  const admin = first.stdout;
  const viewer = (await run(admin, "keys", "create", "a, b", "--scope", "write", "read")).stdout;

  const file = join(emptyFolder(), "tables.sql");
  writeFileSync(file, TABLES);
  expect(await run("", "apply", file)).toMatchObject({ code: 1, stderr: expect.stringContaining("HEADRACE_KEY") });
  expect((await run(viewer, "apply", file)).stderr).toContain("needs a key with the scope admin");
  expect((await run(admin, "apply", file)).code).toBe(0);

  const list = (await run(admin, "keys", "list")).stdout;
  expect(list).toMatch(
    /^id,name,scopes,created,revoked\n\w{12},ops,admin,[^,]+Z,\n\w{12},"a, b",read write,[^,]+Z,\n$/,
  );
  const watcher = start(["watch", "--url", server.url], { HEADRACE_KEY: viewer });
  expect(String(await once(watcher.stderr, "data"))).toContain("Watching");
  const ended = Promise.all([text(watcher.stderr), once(watcher, "exit")]);
  expect((await run(admin, "keys", "revoke", list.split("\n")[2].slice(0, 12))).stdout).toContain("(a, b)");
  expect(await ended).toEqual([expect.stringMatching(/^error: The key has been revoked/), [1, null]]);

  for (const args of [
    ["revoke", admin.trim()],
    ["list", `--key=${admin.trim()}`],
  ]) {
    const { code, stderr } = await run(admin, "keys", ...args);
    expect([code, stderr.includes("[a key]"), stderr.includes("hrk_")]).toEqual([1, true, false]);
  }
});

test("the database alone is enough to make a key, and the settings reach the server", { timeout: SLOW }, async () => {
  const { location, remove } = await freshStorage();
  onTestFinished(remove);
  const direct = (...args: string[]) =>
    headrace(["keys", ...args, ...(location.url ? ["--direct"] : ["--data", location.folder])], {
      DATABASE_URL: location.url ?? "",
    });
  const lost = await direct("create", "lost", "--scope", "admin");
  expect((await direct("revoke", /key (\w{12})/.exec(lost.stderr)[1])).code).toBe(0);
  const spare = await direct("create", "spare", "--scope", "admin");
  const settings = { HEADRACE_HOSTS: "a.example, b.example", HEADRACE_ORIGINS: "https://c.example" };
  const server = await spawnServer(location, settings, ["--host", "localhost"]);
  const headers = { host: "b.example", origin: "https://c.example" };
  const statusWith = async ({ stdout }) => (await ask(server.url, { ...headers, ...bearer(stdout.trim()) })).status;
  expect([await statusWith(lost), await statusWith(spare)]).toEqual([401, 200]);
  await server.stop("SIGTERM");
});

test("a key reaches no answer, log or table, wherever it is put", { timeout: SLOW }, async () => {
  const storage = await freshStorage();
  onTestFinished(storage.remove);
  let database = await storage.open();
  const { secret: key } = await keyStoreOn(database, Date.now).create("all", ["admin"]);
  // A failure of our own, whose error quotes the row.
  await database.maintain("alter table components add check (template < 0 or id not like 'hrk%')");
  await database.close();
  const child = start(
    ["serve", "--port", "0", "--mqtt-port", "0", ...(storage.location.url ? [] : ["--data", storage.location.folder])],
    { DATABASE_URL: storage.location.url ?? "", LOG_LEVEL: "trace" },
  );
  const logged = text(child.stderr);
  let printed = "";
  child.stdout.on("data", (piece) => (printed += piece));
  await expect.poll(() => printed, { timeout: SLOW }).toContain("mqtt://");
  const [url, mqttUrl] = [/http:\S+/.exec(printed)[0], /mqtt:\S+/.exec(printed)[0]];
  const client = clientOf(url, key);
  await client.ddl(TABLES);

  const answers = [
    await feed(url, `compId=a&v=1&api_key=${key}`),
    await feed(url, `compId=a&v=1&api_key=${WRONG}`),
    await feed(url, `compId=a&v=${key}&api_key=${key}`),
    await feed(url, `compId=${key}&nope=1&api_key=${key}`),
    await feed(url, `compId=${key}&v=1&api_key=${key}`),
    await send(new URL(`/api/feeds/${key}?api_key=${key}`, url), "PUT"),
    await ask(url, { authorization: key }),
    await ask(url, { origin: `https://${key}.example` }),
    await ask(url, bearer(key), `{ ${key} }`),
    await ask(url, bearer(key), `mutation { ddlApply(sql: "${key}") { statements } }`),
    await ask(url, bearer(key), `mutation { keyRevoke(id: "${key}") { key { id } } }`),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 401, 400, 404, 500, 404, 401, 403, 200, 200, 200]);
  const overSocket = await socketClient(url, bearer(key))
    .iterate({ query: `{ ${key} }` })
    .next()
    .catch(JSON.stringify);
  await (await device(mqttUrl, { username: key, clientId: key })).publishAsync(`${key}/feed`, key, { qos: 1 });
  await device(mqttUrl, { username: WRONG }).catch(() => {});
  child.kill("SIGTERM");

  const log = await logged;
  database = await storage.open();
  const tables = await database
    .transaction("", (tx) =>
      tx.execute(sql`select r::text as row from refused_messages r union all select k::text from keys k`),
    )
    .then(JSON.stringify)
    .finally(database.close);
  for (const place of [answers.map(({ text }) => text).join(), overSocket, log, tables]) {
    expect(place).toContain("[a key]");
    for (const secret of [key, WRONG]) expect(place + printed).not.toContain(secret.slice(4, 16));
  }
});

test("a key made in a folder that was not there says so", { timeout: SLOW }, async () => {
  const parent = await mkdtemp(join(tmpdir(), "headrace-"));
  onTestFinished(() => rm(parent, { recursive: true }));
  const folder = join(parent, "mistyped");
  const { code, stderr } = await headrace(["keys", "create", "ops", "--scope", "admin", "--data", folder]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`Making a new database in ${folder}.`)]);
});
