import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { trackLag } from "../../api/engine/derive/lag.ts";
import { readinessOf } from "../../api/server/operations/readiness.ts";
import { startServer } from "../../api/server/server.ts";
import { openStorage } from "../../db/connection/open.ts";
import { headrace } from "../support/command.ts";
import { emptyFolder, freshFolder } from "../support/database.ts";
import { enginesOnOneDatabase } from "../support/engine.ts";
import { tamperWithHeads } from "../support/heads.ts";
import { clientOf, freshServer } from "../support/server.ts";

const DDL = `CREATE TABLE meter (kwh DOUBLE, twice DOUBLE DERIVED AS 'k * 2' DEPENDS ON (k FROM kwh),
  SCRIPT picky LANGUAGE js OUTPUTS (y DOUBLE) DEPENDS ON (k FROM kwh) AS $$ throw new Error("no"); $$)`;

async function newKey(client, scope) {
  const { keyCreate } = await client.call(`mutation { keyCreate(name: "${scope}", scopes: [${scope}]) { secret } }`);
  return keyCreate.secret;
}

test("each path needs its scope, metrics count, and the log has nothing that a client wrote", async () => {
  const lines = [];
  const server = await freshServer({ log: pino({ level: "debug" }, { write: (line) => lines.push(line) }) });
  await server.ddl(DDL);
  await server.write("meter/m1/kwh", [1, 2], [3, 4]);
  await server.settle();
  const admin = await newKey(server, "ADMIN");
  const reader = await newKey(clientOf(server.url, admin), "READ");
  const call = (method, path, key) =>
    fetch(new URL(path, server.url), {
      method,
      headers: { "content-type": "application/json", "x-note": "hush", ...(key && { authorization: `Bearer ${key}` }) },
    });
  async function statuses(method, path) {
    const found = [];
    for (const key of [null, reader, admin]) {
      const response = await call(method, path, key);
      found.push(await response.arrayBuffer().then(() => response.status));
    }
    return found;
  }
  expect(await statuses("GET", "/health?hush")).toEqual([200, 200, 200]);
  expect(await statuses("GET", "/ready")).toEqual([200, 200, 200]);
  expect((await statuses("GET", "/metrics")).slice(0, 2)).toEqual([401, 200]);
  expect(await statuses("POST", "/backup")).toEqual([401, 403, 200]);
  expect(await statuses("GET", "/backup")).toEqual([401, 403, 400]);
  expect(await statuses("POST", "/verify")).toEqual([401, 403, 200]);
  expect(await statuses("POST", "/verify?template=hush")).toEqual([401, 403, 404]);
  await statuses("GET", `/hush/${reader}`);

  const metrics = (await (await call("GET", "/metrics", reader)).text()).split("\n");
  expect(metrics).toEqual(
    expect.arrayContaining([
      "headrace_backlog_stale_ranges 0",
      "headrace_lag_seconds 0",
      'headrace_streams{state="FAILED"} 1',
      expect.stringMatching(/^headrace_run_seconds_count\{template="meter",column="twice"\} [1-9]/),
      'headrace_request_seconds_count{route="/health",status="200"} 3',
      'headrace_request_seconds_count{route="/backup",status="403"} 2',
      expect.stringMatching(/^process_resident_memory_bytes \d+/),
    ]),
  );
  await server.stop();
  const logged = lines.map((line) => JSON.parse(line));
  expect([logged[0], logged.at(-1)]).toMatchObject([{ msg: "started", url: server.url }, { msg: "stopped" }]);
  expect(logged).toContainEqual(expect.objectContaining({ msg: "run failed", stream: "meter/m1/y" }));
  expect(logged).toContainEqual(expect.objectContaining({ level: 20, method: "POST", route: "/backup", status: 401 }));
  for (const hidden of ["hush", reader, admin]) expect(lines.join() + metrics.join()).not.toContain(hidden);
});

const open = enginesOnOneDatabase();

test("work that nothing derives shows as backlog and lag, and a closed database is not ready", async () => {
  const { engine, write, database } = await open(
    "CREATE TABLE tank (x DOUBLE, y DOUBLE DERIVED DEPENDS ON (v FROM x))",
  );
  await engine.createComponents("tank", ["a", "b"]);
  await engine.settle(10_000);
  await engine.close();
  await write("tank/a/x", [1], [1]);
  await engine.rederive({ template: "tank", stream: "y", components: null, range: { from: 0, to: 1 } });
  const gauge = async (name) =>
    (await (await engine.metrics()).getSingleMetric(`headrace_${name}`).get()).values[0].value;
  expect([await gauge("backlog_changes"), await gauge("backlog_stale_ranges")]).toEqual([1, 2]);
  expect(await gauge("lag_seconds")).toBeGreaterThan(0);

  const isReady = readinessOf(engine);
  expect(await isReady()).toBe(true);
  await database.close();
  expect(await isReady()).toBe(false);
});

test("the lag is the age of the oldest ticket that is out", () => {
  const lag = trackLag();
  expect([lag(Infinity, 4, 0), lag(5, 6, 100), lag(5, 9, 300), lag(7, 9, 700), lag(Infinity, 9, 800)]).toEqual([
    0, 0, 200, 400, 0,
  ]);
});

test("the commands: back up a server, restore elsewhere, and verify exits with 1 for a wrong row", async () => {
  const server = await freshServer();
  onTestFinished(server.stop);
  await server.ddl(DDL);
  await server.write("meter/m1/kwh", [1000, 2000], [3, 4]);
  await server.write("meter/m2/kwh", [1000, 2000], [3, 5]);
  await server.settle();
  const [place, folder] = [emptyFolder(), freshFolder()];
  const file = join(place, "monday.backup");
  const [written, verified] = await Promise.all([
    headrace(["backup", file, "--url", server.url]),
    headrace(["verify", "--url", server.url]),
  ]);
  expect(written).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Wrote [\d,]+ bytes/) });
  expect(readdirSync(place)).toEqual(["monday.backup"]);
  expect([verified.code, verified.stdout.split("\n").at(-2)]).toEqual([
    0,
    "Checked 4 chunks and 2 derived streams, and skipped 2: 0 problems.",
  ]);
  const [repeated, restored] = await Promise.all([
    headrace(["backup", file, "--url", server.url]),
    headrace(["restore", file, "--data", folder]),
  ]);
  expect([repeated, restored]).toMatchObject([{ code: 1, stderr: expect.stringContaining("exists") }, { code: 0 }]);

  const database = await openStorage({ folder });
  await database.transaction("", (tx) =>
    tamperWithHeads(tx, ({ component, column, progress }, all) => {
      const other = all.find((head) => head.component === 2 && head.column === column);
      return component === 1 && progress !== null && { tail: other?.tail };
    }),
  );
  await database.close();
  const copy = await startServer({ storage: { folder }, port: 0, workers: 0 });
  onTestFinished(copy.close);
  const { code, stdout } = await headrace(["verify", "--url", copy.url]);
  expect([code, stdout]).toEqual([
    1,
    expect.stringContaining("DIFFERENT meter/m1/twice from 1970-01-01T00:00:02Z to 1970-01-01T00:00:02.001Z"),
  ]);
});
