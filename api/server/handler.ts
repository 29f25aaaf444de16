import assert from "node:assert";
import type { RequestListener } from "node:http";
import { createYoga, type GraphQLParams, type Plugin } from "graphql-yoga";
import type { Logger } from "pino";
import { Outage } from "../../db/connection/outage.ts";
import type { Engine } from "../engine/api.ts";
import { Refusal } from "../errors.ts";
import { createContext } from "../graphql/context.ts";
import { schema } from "../graphql/schema.ts";
import { type Access, admitRequest } from "./access.ts";
import { holdOf, readJsonBody } from "./body.ts";
import { serveCors } from "./cors.ts";
import { FEED_PATH, serveFeed } from "./devices/feed.ts";
import { failureResponse, refusalResponse, send, useErrorCodes } from "./errors.ts";
import { refuseForeign, refuseOtherPaths } from "./guards.ts";
import { type Answering, useLongAnswers } from "./long-answers.ts";
import { queryCaches, useQueryLimits } from "./query-limits.ts";
import { createStudio } from "./studio.ts";

interface Exchange extends Answering {
  body: unknown;
}

/** Yoga's own reader has no limit on size. It still checks the shape of what ours gives it. */
const usePostedBody: Plugin<Record<never, never>, Exchange> = {
  onRequestParse({ request, serverContext, setRequestParser }) {
    if (request.method === "POST") setRequestParser(() => serverContext.body as GraphQLParams);
  },
};

export function createHandler(engine: Engine, { gate, reach }: Access, log: Logger): RequestListener {
  const yoga = createYoga<Exchange>({
    schema,
    context: ({ caller, params, hold }) =>
      createContext(engine, gate.keys, caller ?? assert.fail("Only a page needs no key."), params.variables, hold),
    // The path is checked below. Yoga would check Express's `originalUrl`, which begins with the mount point.
    graphqlEndpoint: "*",
    cors: false,
    logging: false,
    maskedErrors: false,
    parserAndValidationCache: queryCaches(),
    plugins: [usePostedBody, useQueryLimits, useErrorCodes(log), useLongAnswers()],
    graphiql: {
      title: "Headrace",
      defaultHeaders: '{ "Authorization": "Bearer " }',
      shouldPersistHeaders: false,
      defaultQuery: "{\n  templates {\n    nodes {\n      name\n      ddl\n    }\n  }\n}\n",
    },
    // The default page loads from a CDN. This one is 9 MB, so it is read when first asked for.
    renderGraphiQL: async (options) => (await import("@graphql-yoga/render-graphiql")).renderGraphiQL(options),
  });

  const serveStudio = createStudio();

  return async (request, response) => {
    const hold = holdOf(response);
    try {
      response.setHeader("x-content-type-options", "nosniff").setHeader("x-frame-options", "DENY");
      if (serveCors(reach, request, response)) return;
      refuseForeign(reach, request);
      if (request.url?.split("?", 1)[0] === FEED_PATH) return await serveFeed(engine, gate, log, request, response);
      if (serveStudio(request, response)) return;
      refuseOtherPaths(request);
      const isForPage = request.method === "GET" && request.headers.accept?.includes("text/html");
      // Before the body is read, so that a stranger cannot make the server hold one.
      const caller = isForPage ? null : await admitRequest(gate, request);
      await yoga(request, response, {
        response,
        hold,
        caller,
        body: request.method === "POST" ? await readJsonBody(request, response) : null,
      });
    } catch (error) {
      if (error instanceof Refusal) return send(response, refusalResponse(error));
      if (error instanceof Outage) return send(response, failureResponse(error, log));
      log.error({ err: error }, "A request failed");
      response.destroy();
    } finally {
      hold.release();
    }
  };
}
