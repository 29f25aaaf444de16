import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { headrace, spawnServer } from "../support/command.ts";
import { freshFolder, freshStorage } from "../support/database.ts";

test("an acknowledged write survives kill -9, and is derived after the restart", async () => {
  const { location, remove } = await freshStorage();
  onTestFinished(remove);
  // Steps so small that the kill comes long before the last.
  const first = await spawnServer(location, { MAX_DERIVATION_INTVLS: "10" });
  await first.ddl("CREATE TABLE meter (kwh DOUBLE, twice DOUBLE DERIVED AS 'k * 2' DEPENDS ON (k FROM kwh))");
  const times = Array.from({ length: 20_000 }, (_, i) => i * 1000);
  const values = times.map((time) => time / 8000);
  await first.write("meter/m1/kwh", times, values);
  await first.stop("SIGKILL");

  const second = await spawnServer(location);
  expect(await second.read("meter/m1/kwh")).toEqual(times.map((time) => [time, time / 8000]));
  await second.settle();
  expect(await second.read("meter/m1/twice")).toEqual(times.map((time) => [time, time / 4000]));
  expect(await second.stop("SIGTERM")).toEqual({ code: 0, stderr: "" });
});

test("a second server is refused the folder and the port, and the first goes on", async () => {
  const folder = freshFolder();
  const first = await spawnServer({ folder });
  expect(await headrace(["serve", "--port", "0", "--data", folder])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`error: ${folder} is in use by another Headrace server`),
  });
  const { port } = new URL(first.url);
  expect(await headrace(["serve", "--port", port, "--data", freshFolder()])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`error: Port ${port} is taken`),
  });
  expect(await first.ddl("CREATE TABLE meter (kwh DOUBLE)")).toBe(1);
  expect(await first.stop("SIGINT")).toEqual({ code: 0, stderr: "" });

  const args = ["export", "--url", first.url, "--template", "meter", "--component", "m1", "--stream", "kwh"];
  expect(await headrace(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(`Cannot reach ${first.url}`) });
});

test.each([
  [["--port", "http"], {}, /whole number from 0 to 65535/],
  [["--port", "0"], { MAX_DERIVATION_INTVLS: "lots" }, /MAX_DERIVATION_INTVLS is "lots"/],
  [["--port", "0"], { DATABASE_URL: "secret" }, /^error: DATABASE_URL must look like postgres:/],
])("serve %j with %j is refused", async (args, environment, message) => {
  const { code, stderr } = await headrace(["serve", "--data", freshFolder(), ...args], environment);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test("the demo moves money from one bill to the other, from the month of the move, and cleans up", async () => {
  const { code, stdout, stderr } = await headrace(["demo", "--meters", "10"]);
  expect([code, stderr]).toEqual([0, ""]);
  const changed = [...stdout.matchAll(/(\w+) 2025 +[\d.]+ \(-[\d.]+\) +[\d.]+ \(\+[\d.]+\)/g)];
  expect(changed.map((match) => match[1])).toEqual(["Sep", "Oct", "Nov", "Dec"]);
  expect(stdout.match(/\([+-]\d/g)).toHaveLength(8);
  expect(existsSync(/database in (.+)/.exec(stdout)[1])).toBe(false);
});
