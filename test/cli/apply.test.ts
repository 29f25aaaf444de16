import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { headrace } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { freshServer } from "../support/server.ts";

const COMMAND = fileURLToPath(new URL("../../dist/api/cli/main.js", import.meta.url));

const server = await freshServer();
afterAll(server.stop);

let tables = 0;

/** A new table with two samples, and a file that changes it. */
async function changing(change: string) {
  const table = `t${++tables}`;
  await server.ddl(`CREATE TABLE ${table} (kwh DOUBLE, unused DOUBLE)`);
  await server.write(`${table}/m/kwh`, [1000, 2000], [1, 2.5]);
  const file = join(emptyFolder(), "change.sql");
  writeFileSync(file, `ALTER TABLE ${table} ${change}`);
  const ddl = async () => (await server.call(`{ template(name: "${table}") { ddl } }`)).template.ddl;
  const before = await ddl();
  return { table, file, isApplied: async () => (await ddl()) !== before };
}

const apply = (...args: string[]) => headrace(["apply", "--url", server.url, ...args]);

test.each([
  ["DROP COLUMN kwh", "kwh as stored: 2 samples on 1 component"],
  ["ALTER COLUMN kwh INTEGER", "kwh that its new type hides from formulas and rollups: 1 sample on 1 component"],
])("outside a terminal, %s needs --allow-loss", async (change, loss) => {
  const { table, file, isApplied } = await changing(change);
  const shown = expect.stringContaining(`${table}.${loss}\n`);
  const refused = await apply(file);
  expect(refused).toEqual({ code: 1, stdout: "", stderr: shown });
  expect(refused.stderr).toContain("--allow-loss");
  expect(await isApplied()).toBe(false);
  expect(await apply(file, "--allow-loss")).toEqual({ code: 0, stdout: "Applied 1 statement.\n", stderr: shown });
  expect(await isApplied()).toBe(true);
});

test.each(["DROP COLUMN unused", "ALTER COLUMN kwh FLOAT"])("%s loses nothing, and asks nothing", async (change) => {
  const { file } = await changing(change);
  expect(await apply(file)).toEqual({ code: 0, stdout: "Applied 1 statement.\n", stderr: "" });
});

// util-linux's `script` gives the command a terminal. Other systems' takes other options.
test.runIf(process.platform === "linux").each([
  ["y", "y\r", true],
  ["YES", "YES\r", true],
  ["n", "n\r", false],
  ["Enter", "\r", false],
  ["Ctrl+C", "\x03", false],
  ["Ctrl+D", "\x04", false],
])("in a terminal it asks, and takes %s", async (_, keys, isYes) => {
  const { table, file, isApplied } = await changing("DROP COLUMN kwh");
  const line = '"$NODE" "$COMMAND" apply "$FILE" --url "$URL"';
  const terminal = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"], {
    env: {
      ...process.env,
      HEADRACE_KEY: "",
      SHELL: "/bin/sh",
      NODE: process.execPath,
      COMMAND,
      FILE: file,
      URL: server.url,
    },
  });
  onTestFinished(() => void terminal.kill("SIGKILL"));
  let screen = "";
  terminal.stdout.on("data", (piece) => {
    screen += piece;
  });
  await expect.poll(() => screen, { timeout: 30_000 }).toContain("[y/N]");
  expect(screen).toContain(`${table}.kwh as stored: 2 samples on 1 component`);
  expect(await isApplied()).toBe(false);
  terminal.stdin.write(keys);
  expect((await once(terminal, "close"))[0]).toBe(isYes ? 0 : 1);
  expect(screen).toContain(isYes ? "Applied 1 statement." : "Nothing was applied.");
  expect(await isApplied()).toBe(isYes);
});
