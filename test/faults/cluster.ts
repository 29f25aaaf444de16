// A Postgres cluster of a test's own, to crash and to fill.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import postgres from "postgres";
import { onTestFinished } from "vitest";

const DEBIAN = "/usr/lib/postgresql";

const binaries = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).sort().reverse() : []).map((version) => join(DEBIAN, version, "bin")),
  ...(process.env.PATH ?? "").split(delimiter),
].find((folder) => existsSync(join(folder, "initdb")));

export const HAS_POSTGRES = binaries !== undefined;

/** Postgres refuses to run as root. */
function owner() {
  if (process.getuid?.() !== 0) return null;
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "postgres"])));
  return { uid, gid };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function startCluster(parent = tmpdir()) {
  const [folder, user, port] = [mkdtempSync(join(parent, "headrace-cluster-")), owner(), await freePort()];
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (tool: string, ...args: string[]) =>
    promisify(execFile)(join(binaries ?? "", tool), [...args, "-D", "data"], { cwd: folder, ...user });
  const start = () => run("pg_ctl", "start", "-w", "-l", "/dev/null", "-o", `-p ${port} -h 127.0.0.1 -k ''`);
  /** Without a checkpoint, as in a crash. It may have ended by itself. */
  const crash = () => run("pg_ctl", "stop", "-w", "-m", "immediate").catch(() => {});
  onTestFinished(() => crash().then(() => rmSync(folder, { recursive: true })));
  await run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync");
  await start();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  return {
    url,
    start,
    crash,
    query(text: string) {
      const client = postgres(url, { max: 1 });
      return client.unsafe(text).finally(() => client.end());
    },
  };
}
