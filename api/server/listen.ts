import { once } from "node:events";
import { createServer, IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo, Server, Socket } from "node:net";
import { Refusal } from "../errors.ts";
import { STOP_GRACE_MS } from "./drain.ts";
import { GRAPHQL_PATH } from "./guards.ts";
import type { Sockets } from "./sockets.ts";

export const LOOPBACK = "127.0.0.1";

/** Well above clients' idle times, so that they do not reuse a connection just as we close it. */
const KEEP_ALIVE_MS = 120_000;

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

/** Node would treat any `Upgrade` header as one, but a client that merely offers HTTP/2 expects an ordinary answer. */
class Request extends IncomingMessage {
  declare private asksForUpgrade: boolean;
  set upgrade(asks: boolean) {
    this.asksForUpgrade = asks;
  }
  get upgrade(): boolean {
    return this.asksForUpgrade && this.headers.upgrade?.toLowerCase() === "websocket";
  }
}

/** The address and port by which this machine reaches it. */
export function authorityOf(server: Server): string {
  const { address, family, port } = server.address() as AddressInfo;
  if (address === "0.0.0.0" || address === "::") return `${LOOPBACK}:${port}`;
  return family === "IPv6" ? `[${address}]:${port}` : `${address}:${port}`;
}

export async function untilListening(server: Server, port: number, option: string): Promise<void> {
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EADDRNOTAVAIL" || error.syscall === "getaddrinfo") {
      throw new Refusal(
        "BAD_VALUE",
        `--host is not an address of this machine (${error.message}). 0.0.0.0 is all of them.`,
      );
    }
    if (error.code !== "EADDRINUSE") throw error;
    throw new Refusal("IN_USE", `Port ${port} is taken. Stop what listens there, or choose another with ${option}.`);
  });
}

export async function listen(
  handler: RequestListener,
  port: number,
  upgrade?: Sockets["upgrade"],
  host = LOOPBACK,
): Promise<RunningServer> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, IncomingMessage: Request }, handler).listen(
    port,
    host,
  );
  const connections = new Set<Socket>();
  server.on("connection", (socket) => connections.add(socket.on("close", () => connections.delete(socket))));
  if (upgrade) server.on("upgrade", upgrade);
  await untilListening(server, port, "--port");
  return {
    url: `http://${authorityOf(server)}${GRAPHQL_PATH}`,
    async close() {
      // Clients open spare connections, as after leaving an event stream, and Node does not count those as idle.
      for (const socket of connections) if (socket.bytesRead === 0) socket.destroy();
      // `close` ends only the connections that are idle at that moment.
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      const deadline = setTimeout(() => server.closeAllConnections(), STOP_GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
