// PGlite as a durable server with one connection.
import { existsSync, fsyncSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { flush } from "./flush.ts";
import { SESSION_SETTINGS } from "./session.ts";

/** Emscripten's `fdatasync` does nothing, so the log must use `fsync`. */
const SETTINGS = { fsync: "on", wal_sync_method: "fsync", ...SESSION_SETTINGS };

const START_PARAMETERS = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
  ...Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
];

/** The part of Emscripten's bridge to Node's files that `fsync` needs. */
interface NodeBridge {
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
  realPath(node: unknown): string;
  tryFSOperation(operation: () => void): void;
}

/** PGlite's own file system ignores `fsync`. */
class DurableFS extends NodeFS {
  override async init(...parameters: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...parameters);
    const addFsync = (module: unknown) => {
      const bridge = (module as { NODEFS: NodeBridge }).NODEFS;
      bridge.stream_ops.fsync = ({ nfd, node }) => {
        bridge.tryFSOperation(() => (nfd === undefined ? flush(bridge.realPath(node)) : fsyncSync(nfd)));
        return 0;
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addFsync] } };
  }
}

/** Built aside and then renamed, so that a start which is killed half way leaves no half of a cluster. */
async function createCluster(path: string): Promise<void> {
  const draft = `${path}.draft`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create({ fs: new NodeFS(draft) })).close();
  for (const entry of readdirSync(draft, { recursive: true, encoding: "utf8" })) flush(join(draft, entry));
  flush(draft);
  renameSync(draft, path);
  flush(dirname(path));
  flush(dirname(dirname(path)));
}

export async function startPglite(path: string): Promise<PGlite> {
  if (!existsSync(path)) await createCluster(path);
  return PGlite.create({ fs: new DurableFS(path), startParams: START_PARAMETERS });
}
