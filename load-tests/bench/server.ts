import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Client, connect } from "./client.ts";
import type { Storage } from "./storage.ts";

export const COMMAND = fileURLToPath(new URL("../../api/cli/main.js", import.meta.url));
const START_TIMEOUT_MS = 120_000;

interface Launch extends Pick<Storage, "serveArguments" | "environment"> {
  nodeArguments?: string[];
}

export async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

async function untilAnswering(server: ChildProcess, client: Client): Promise<void> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  for (;;) {
    try {
      return await client.ping();
    } catch (cause) {
      const hasEnded = server.exitCode !== null || server.signalCode !== null;
      if (hasEnded || Date.now() > deadline) throw new Error("The server did not start.", { cause });
      await setTimeout(100);
    }
  }
}

/** Runs a fresh `headrace serve` for as long as the work takes, so that it never competes with the peer. */
export async function withServer<T>(
  { serveArguments, environment, nodeArguments = [] }: Launch,
  work: (client: Client, pid: number) => Promise<T>,
): Promise<T> {
  const port = await freePort();
  const server = spawn(
    process.execPath,
    [...nodeArguments, COMMAND, "serve", "--port", String(port), ...serveArguments],
    {
      env: { ...process.env, ...environment },
      stdio: ["ignore", "ignore", "inherit"],
    },
  );
  const exited = once(server, "exit");
  try {
    const client = connect(`http://127.0.0.1:${port}/graphql`);
    await untilAnswering(server, client);
    return await work(client, server.pid as number);
  } finally {
    server.kill("SIGTERM");
    await exited;
  }
}

export function withServers<T>(
  launch: Launch,
  count: number,
  work: (clients: [Client, ...Client[]]) => Promise<T>,
): Promise<T> {
  return withServer(launch, (client) =>
    count === 1 ? work([client]) : withServers(launch, count - 1, (others) => work([client, ...others])),
  );
}
