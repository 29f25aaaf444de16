import type { RequestListener, ServerResponse } from "node:http";
import { createYoga, type GraphQLParams, type Plugin } from "graphql-yoga";
import type { Logger } from "pino";
import type { Engine } from "../engine/api.ts";
import { Refusal, type RefusalCode } from "../errors.ts";
import { createContext } from "../graphql/context.ts";
import { schema } from "../graphql/schema.ts";
import { readJsonBody } from "./body.ts";
import { useErrorCodes } from "./errors.ts";
import { refuseForeign } from "./guards.ts";

export const GRAPHQL_PATH = "/graphql";

const STATUS: Partial<Record<RefusalCode, number>> = { FORBIDDEN: 403, NOT_FOUND: 404, LIMIT_EXCEEDED: 413 };

interface Posted {
  body: unknown;
}

/** Yoga's own reader has no limit on size. It still checks the shape of what ours gives it. */
const usePostedBody: Plugin<Record<never, never>, Posted> = {
  onRequestParse({ request, serverContext, setRequestParser }) {
    if (request.method === "POST") setRequestParser(() => serverContext.body as GraphQLParams);
  },
};

function sendRefusal(response: ServerResponse, { code, message }: Refusal): void {
  response.writeHead(STATUS[code] ?? 400, { "content-type": "application/json; charset=utf-8" });
  response.end(JSON.stringify({ errors: [{ message, extensions: { code } }] }));
}

export function createHandler(engine: Engine, log: Logger): RequestListener {
  const yoga = createYoga<Posted>({
    schema,
    context: () => createContext(engine),
    graphqlEndpoint: GRAPHQL_PATH,
    cors: false,
    logging: false,
    maskedErrors: false,
    plugins: [usePostedBody, useErrorCodes(log)],
    graphiql: {
      title: "Headrace",
      defaultQuery: "{\n  templates {\n    nodes {\n      name\n      ddl\n    }\n  }\n}\n",
    },
    // The default page loads from a CDN. This one is 9 MB, so it is read when first asked for.
    renderGraphiQL: async (options) => (await import("@graphql-yoga/render-graphiql")).renderGraphiQL(options),
  });

  return async (request, response) => {
    try {
      response.setHeader("x-content-type-options", "nosniff").setHeader("x-frame-options", "DENY");
      refuseForeign(request);
      if (request.url?.split("?", 1)[0] !== GRAPHQL_PATH) {
        throw new Refusal("NOT_FOUND", `There is nothing at ${request.url}. The API is at ${GRAPHQL_PATH}.`);
      }
      await yoga(request, response, { body: request.method === "POST" ? await readJsonBody(request) : null });
    } catch (error) {
      if (error instanceof Refusal) return sendRefusal(response, error);
      log.error({ err: error }, "A request failed");
      response.destroy();
    }
  };
}
