import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { Refusal } from "../errors.ts";
import { GRAPHQL_PATH } from "./handler.ts";

const LOOPBACK = "127.0.0.1";

/** How long requests under way may take to finish once the server is stopping. */
const STOP_GRACE_MS = 5_000;

/** Well above clients' idle times, so that they do not reuse a connection just as we close it. */
const KEEP_ALIVE_MS = 120_000;

export interface RunningServer {
  /** Where GraphQL is served. */
  url: string;
  close(): Promise<void>;
}

export async function listen(handler: RequestListener, port: number): Promise<RunningServer> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handler).listen(port, LOOPBACK);
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new Refusal("IN_USE", `Port ${port} is taken. Stop what listens there, or choose another with --port.`);
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${GRAPHQL_PATH}`,
    async close() {
      // `close` ends only the connections that are idle at that moment.
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      const deadline = setTimeout(() => server.closeAllConnections(), STOP_GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
