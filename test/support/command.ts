// The built command as a process of its own. `npm test` builds it first.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { clientOf } from "./server.ts";

/** Node's arguments. V8 would otherwise spend seconds on optimizing parts of PGlite that run only while it starts. */
export const COMMAND = [
  "--wasm-tiering-budget=100000000",
  fileURLToPath(new URL("../../dist/api/cli/main.js", import.meta.url)),
];

export function start(args: string[], environment: object, node = process.execPath) {
  // A developer's own DATABASE_URL must never be written to.
  const child = spawn(node, [...COMMAND, ...args], {
    env: { ...process.env, DATABASE_URL: "", HEADRACE_KEY: "", ...environment },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

export async function headrace(args: string[], environment = {}) {
  const child = start(args, environment);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { stdout, stderr, code };
}

export async function spawnServer(
  location: { url?: string; folder?: string },
  environment = {},
  args: string[] = [],
  node?: string,
) {
  const child = start(
    ["serve", "--port", "0", ...args, ...(location.folder ? ["--data", location.folder] : [])],
    {
      DATABASE_URL: location.url ?? "",
      ...environment,
    },
    node,
  );
  const ended = Promise.all([once(child, "exit"), text(child.stderr)]).then(([[code], stderr]) => ({ code, stderr }));
  const first = await Promise.race([once(child.stdout, "data"), ended]);
  if (!Array.isArray(first)) throw new Error(`The server ended: ${first.stderr}`);
  return {
    ...clientOf(/http:\S+/.exec(String(first[0]))?.[0] ?? ""),
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    stop(signal: NodeJS.Signals) {
      child.kill(signal);
      return ended;
    },
  };
}
