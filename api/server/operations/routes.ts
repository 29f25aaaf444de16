// The paths for whoever runs the server, in front of all the others.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import type { Logger } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import type { Engine } from "../../engine/api.ts";
import { Refusal } from "../../errors.ts";
import type { Scope } from "../../keys/scopes.ts";
import { type Access, authorize } from "../access.ts";
import { FEED_PATH } from "../devices/feed.ts";
import { failureResponse, refusalResponse, replyOf, send } from "../errors.ts";
import { GRAPHQL_PATH, refuseForeign } from "../guards.ts";
import { backupsOf, sendVerification } from "./downloads.ts";
import { readinessOf } from "./readiness.ts";
import { observeRequests } from "./requests.ts";

interface Route {
  methods: string[];
  /** Null needs no key and takes any host name: a probe calls by address, and learns nothing. */
  scope: Scope | null;
  serve(response: ServerResponse, query: URLSearchParams): Promise<void> | void;
}

const READING = ["GET", "HEAD"];

let ofProcess: Registry | undefined;

/** Their observers cannot be stopped, so they start once, and only if somebody asks. */
function processMetrics(): Registry {
  if (ofProcess) return ofProcess;
  ofProcess = new Registry();
  collectDefaultMetrics({ register: ofProcess });
  return ofProcess;
}

function routesOf(engine: Engine, log: Logger, requests: Registry): Map<string, Route> {
  const isReady = readinessOf(engine);
  const health: Route["serve"] = (response) => send(response, replyOf(200, { alive: true }));
  const ready: Route["serve"] = async (response) => {
    const ready = await isReady();
    send(response, replyOf(ready ? 200 : 503, { ready }));
  };
  const metrics: Route["serve"] = async (response) => {
    const all = Registry.merge([await engine.metrics(), requests, processMetrics()]);
    send(response, { status: 200, type: all.contentType, body: await all.metrics() });
  };
  const verify: Route["serve"] = (response, query) => sendVerification(engine, query.get("template"), response);
  return new Map<string, Route>([
    ["/health", { methods: READING, scope: null, serve: health }],
    ["/ready", { methods: READING, scope: null, serve: ready }],
    ["/metrics", { methods: READING, scope: "read", serve: metrics }],
    ["/backup", { methods: ["POST"], scope: "admin", serve: backupsOf(engine, log) }],
    ["/verify", { methods: ["POST"], scope: "admin", serve: verify }],
  ]);
}

export function withOperations(others: RequestListener, engine: Engine, access: Access, log: Logger): RequestListener {
  const { observe, registry } = observeRequests(log);
  const routes = routesOf(engine, log, registry);

  async function serve(
    { methods, scope, serve }: Route,
    path: string,
    request: IncomingMessage,
    response: ServerResponse,
  ) {
    if (scope) {
      refuseForeign(access.reach, request);
      const caller = await authorize(access.gate, request, scope);
      response.once(
        "close",
        caller.watch(() => response.destroy()),
      );
    }
    if (!methods.includes(request.method ?? "")) throw new Refusal("BAD_VALUE", `Call ${path} with ${methods[0]}.`);
    await serve(response, new URLSearchParams(request.url?.slice(path.length)));
  }

  return (request, response) => {
    const path = request.url?.split("?", 1)[0] ?? "";
    const route = routes.get(path);
    observe(route || path === GRAPHQL_PATH || path === FEED_PATH ? path : "other", request, response);
    if (!route) return others(request, response);
    response.setHeader("x-content-type-options", "nosniff");
    serve(route, path, request, response).catch((error) => {
      if (error.code === "ERR_STREAM_PREMATURE_CLOSE") return;
      const reply = error instanceof Refusal ? refusalResponse(error) : failureResponse(error, log);
      if (response.headersSent) response.destroy();
      else send(response, reply);
    });
  };
}
