import type { ServerResponse } from "node:http";
import type { ExecutionResult, GraphQLError } from "graphql";
import { createGraphQLError, isAsyncIterable, mapAsyncIterator, type Plugin } from "graphql-yoga";
import type { Logger } from "pino";
import { Outage } from "../../db/connection/outage.ts";
import { Damage } from "../engine/storage/damage.ts";
import { Refusal, type RefusalCode } from "../errors.ts";
import { logFailure } from "../failures.ts";
import { withoutKeys } from "../keys/redact.ts";
import type { Hold } from "../memory.ts";

const STATUS: Partial<Record<RefusalCode, number>> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  LIMIT_EXCEEDED: 413,
};

const UNEXPECTED = "Unexpected error. The server's log has the details.";

export const replyOf = (status: number, body: unknown) => ({
  status,
  type: "application/json; charset=utf-8",
  body: JSON.stringify(body),
});

export type Reply = ReturnType<typeof replyOf>;

export function send(response: ServerResponse, { status, type, body }: Reply): void {
  if (status === STATUS.UNAUTHENTICATED) response.setHeader("www-authenticate", "Bearer");
  // With a length there is no chunked encoding, which small devices do not read.
  response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
}

/** For a request that is refused before GraphQL sees it. */
export const refusalResponse = ({ code, message, details: { retryable } }: Refusal): Reply =>
  replyOf(retryable ? 429 : (STATUS[code] ?? 400), { errors: [{ message, extensions: { code, retryable } }] });

/** Logs what was not the caller's mistake, and gives what the caller may know of it. */
function failureOf(error: unknown, log: Logger, path?: GraphQLError["path"]) {
  logFailure(log, error, "A request failed", { path });
  if (error instanceof Outage) return { status: 503, message: error.message, extensions: { code: "UNAVAILABLE" } };
  if (error instanceof Damage)
    return { status: 500, message: error.message, extensions: { ...error.details, code: "DAMAGED" } };
  return { status: 500, message: UNEXPECTED, extensions: { code: "INTERNAL_SERVER_ERROR" } };
}

export function failureResponse(error: unknown, log: Logger): Reply {
  const { status, ...told } = failureOf(error, log);
  return replyOf(status, { errors: [told] });
}

/** GraphQL wraps an error once for each layer that it passes. */
const rootCause = (error: Error): Error => {
  const { originalError } = error as GraphQLError;
  return originalError ? rootCause(originalError) : error;
};

export function present(error: GraphQLError, log: Logger): GraphQLError {
  const cause = rootCause(error);
  const { nodes, source, positions, path } = error;
  const restate = (message: string, extensions: Record<string, unknown>) =>
    createGraphQLError(withoutKeys(message), { nodes, source, positions, path, extensions });
  const { http } = error.extensions;
  if (cause instanceof Refusal) return restate(error.message, { ...cause.details, code: cause.code, http });
  // GraphQL's own complaints: about the request's syntax, its fields or its variables.
  if (cause.name === "GraphQLError") return restate(error.message, { code: "BAD_VALUE", http });
  const { status, message, extensions } = failureOf(cause, log, path);
  return restate(message, {
    ...extensions,
    ...(cause instanceof Outage ? { http: { status } } : { unexpected: true }),
  });
}

/** Gives every error a code, in place. Our own bugs are logged, and the caller learns nothing about them. */
export function withCodes(result: ExecutionResult, { refusal }: Hold, log: Logger): ExecutionResult {
  // What was read before the refusal no longer counts against the room, so it must go at once.
  if (refusal) {
    result.data &&= null;
    result.errors = [createGraphQLError(refusal.message, { originalError: refusal })];
  }
  result.errors &&= [...new Set(result.errors)].map((error) => present(error, log));
  return result;
}

export const useErrorCodes = (log: Logger): Plugin<Record<never, never>, { hold: Hold }> => ({
  onResultProcess({ result, setResult, serverContext: { hold } }) {
    if (Array.isArray(result)) return;
    const coded = (one: ExecutionResult) => withCodes(one, hold, log);
    setResult(isAsyncIterable(result) ? mapAsyncIterator(result, coded) : coded(result));
  },
});

/** A result as plain data, without the extensions that only tell Yoga which status to give. */
export const answerOf = ({ data, errors }: ExecutionResult) => ({
  errors: errors?.map((error) => ({
    ...error.toJSON(),
    extensions: { ...error.extensions, http: undefined, unexpected: undefined },
  })),
  data,
});
