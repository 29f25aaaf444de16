// Counts, times and logs requests. Nothing that a client wrote is kept, since any of it may hold a key.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Logger } from "pino";
import { Histogram, Registry } from "prom-client";
import { SECONDS_BUCKETS, secondsSince } from "../../engine/derive/metrics.ts";

/** `route` is one of a few fixed names. */
type Observe = (route: string, request: IncomingMessage, response: ServerResponse) => void;

export function observeRequests(log: Logger): { observe: Observe; registry: Registry } {
  const registry = new Registry();
  const durations = new Histogram({
    name: "headrace_request_seconds",
    help: "HTTP requests, from their headers to the end of the answer",
    labelNames: ["route", "status"],
    buckets: SECONDS_BUCKETS,
    registers: [registry],
  });
  const observe: Observe = (route, { method }, response) => {
    const began = performance.now();
    response.once("close", () => {
      const [seconds, status] = [secondsSince(began), response.writableFinished ? response.statusCode : "cut"];
      durations.observe({ route, status }, seconds);
      log.debug({ method, route, status, durationMs: Math.round(seconds * 1000) }, "request");
    });
  };
  return { observe, registry };
}
