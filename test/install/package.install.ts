// Installs the package as a user does, outside the checkout: the last build as a tarball, and the last commit by git.
import { execFile } from "node:child_process";
import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** Without the checkout's own tools, which `npm run` puts on the path, and without vitest's NODE_ENV. */
const environment = {
  ...process.env,
  NODE_ENV: undefined,
  PATH: process.env.PATH?.replace(/[^:]*node_modules\/\.bin:/g, ""),
};

async function run(cwd: string, command: string, ...args: string[]) {
  return promisify(execFile)(command, args, { cwd, env: environment }).catch((error) => {
    throw new Error(error.message + error.stdout);
  });
}

const SOURCES = {
  async tarball(folder: string) {
    const { stdout } = await run(CHECKOUT, "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
    return `./${stdout.trim().split("\n").at(-1)}`;
  },
  git: async () => `git+${pathToFileURL(CHECKOUT)}`,
};

test.concurrent.for(["tarball", "git"] as const)("it works when installed from %s", async (source, context) => {
  const folder = await mkdtemp(join(tmpdir(), "headrace-install-"));
  context.onTestFinished(() => rm(folder, { recursive: true, force: true }));
  await writeFile(join(folder, "package.json"), "{}");

  const flags = ["--engine-strict", "--prefer-offline", "--no-audit", "--no-fund"];
  const installed = await run(folder, "npm", "install", ...flags, await SOURCES[source](folder));
  expect(installed.stderr).not.toMatch(/EBADENGINE|ERESOLVE|deprecated/);
  const { packages } = JSON.parse(await readFile(join(folder, "package-lock.json"), "utf8"));
  expect(Object.keys(packages).filter((path) => /\/(typescript|vite|assemblyscript|react)$/.test(path))).toEqual([]);

  const demo = await run(folder, "node_modules/.bin/headrace", "demo", "--meters", "2", "--data", "data");
  expect(demo.stdout).toMatch(/Sep 2025/);
  expect(demo.stderr).toBe("");

  await copyFile(new URL("host.mts", import.meta.url), join(folder, "host.mts"));
  const types = ["--typeRoots", join(CHECKOUT, "node_modules/@types"), "--types", "node"];
  await run(folder, join(CHECKOUT, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", ...types, "host.mts");
  expect(JSON.parse((await run(folder, process.execPath, "host.mjs")).stdout)).toEqual({
    doubled: [8, 42],
    assets: expect.arrayContaining(["200 text/javascript", "200 text/css"]),
    hasGraphiql: true,
  });
});
