import type { EventEmitter } from "node:events";
import type { RequestListener } from "node:http";
import { replyOf, send } from "./errors.ts";
import type { Sockets } from "./sockets.ts";

/** How long requests under way may take to finish once the server is stopping. */
export const STOP_GRACE_MS = 5_000;

const STOPPING = replyOf(503, {
  errors: [{ message: "The server is stopping.", extensions: { code: "UNAVAILABLE" } }],
});

/** Keeps track of what is under way, so that it can be ended without ending the HTTP server, which may not be ours. */
export function drainable(handler: RequestListener, sockets: Sockets) {
  type Exchange = EventEmitter & { destroyed: boolean; destroy(): void };
  const underWay = new Set<Exchange>();
  let isStopping = false;

  function track(exchange: Exchange): void {
    if (!exchange.destroyed) underWay.add(exchange.once("close", () => underWay.delete(exchange)));
  }

  return {
    handler(...[request, response]: Parameters<RequestListener>): void {
      track(response);
      if (isStopping) send(response, STOPPING);
      else handler(request, response);
    },
    upgrade(...[request, socket, head]: Parameters<Sockets["upgrade"]>): void {
      track(socket);
      sockets.upgrade(request, socket, head);
    },
    async close(): Promise<void> {
      isStopping = true;
      sockets.close();
      const ends = [...underWay].map((exchange) => new Promise((resolve) => exchange.once("close", resolve)));
      await new Promise((resolve) => {
        const deadline = setTimeout(resolve, STOP_GRACE_MS);
        Promise.all(ends).then(() => resolve(clearTimeout(deadline)));
      });
      for (const exchange of underWay) exchange.destroy();
    },
  };
}
