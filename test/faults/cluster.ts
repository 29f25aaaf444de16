// A Postgres cluster of a test's own, to set up as an operator would, to crash and to fill.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import postgres from "postgres";
import { inject, onTestFinished } from "vitest";

const DEBIAN = "/usr/lib/postgresql";

/** The first of these folders, or else of the path, that has the program. */
export const folderWith = (program: string, ...folders: string[]) =>
  [...folders, ...(process.env.PATH ?? "").split(delimiter)].find((folder) => existsSync(join(folder, program)));

const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort().reverse() : [];
const binaries = folderWith("initdb", ...versions.map((version) => join(DEBIAN, version, "bin")));

export const HAS_POSTGRES = binaries !== undefined;

/** The one value that a query gives, through libpq. */
export async function psql(url: string, query: string) {
  const { stdout } = await promisify(execFile)(join(binaries ?? "", "psql"), ["-XwAtc", query, url]);
  return stdout.trim();
}

/** Postgres refuses to run as root. */
export function owner() {
  if (process.getuid?.() !== 0) return null;
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "postgres"])));
  return { uid, gid };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** With a `primary`, it is a standby of the cluster at that URL. Its socket is in its `folder`. */
export async function startCluster(parent = inject("scratchFolder"), primary?: string) {
  const [folder, user, port] = [mkdtempSync(join(parent, "headrace-cluster-")), owner(), await freePort()];
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (tool: string, ...args: string[]) =>
    promisify(execFile)(join(binaries ?? "", tool), args, { cwd: folder, ...user });
  const control = (...args: string[]) => run("pg_ctl", ...args, "-w", "-D", "data");
  const start = () => control("start", "-l", "/dev/null", "-o", `-p ${port} -h 127.0.0.1 -k '${folder}'`);
  /** Without a checkpoint, as in a crash. It may have ended by itself. */
  const crash = () => control("stop", "-m", "immediate").catch(() => {});
  onTestFinished(() => crash().then(() => rmSync(folder, { recursive: true })));
  await (primary
    ? run("pg_basebackup", "-D", "data", "-d", primary, "--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
    : run("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync"));
  await start();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  return {
    url,
    port,
    folder,
    start,
    crash,
    restart: () => control("stop", "-m", "fast").then(start),
    promote: () => control("promote"),
    /** Puts a file into its data folder, for it alone to read. */
    put(name: string, content: string | Buffer) {
      writeFileSync(join(folder, "data", name), content, { mode: 0o600 });
      if (user) chownSync(join(folder, "data", name), user.uid, user.gid);
    },
    query(text: string) {
      const client = postgres(url, { max: 1, onnotice: false });
      return client.unsafe(text).finally(() => client.end());
    },
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
