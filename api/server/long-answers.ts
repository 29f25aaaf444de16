// Yoga would make a long answer one string, and make events ahead of a client that does not read them. So it gives
// these only their status and headers, and their bodies go through an outlet.
import type { ServerResponse } from "node:http";
import { finished } from "node:stream";
import { isAsyncIterable, type Plugin } from "graphql-yoga";
import type { Caller } from "../keys/gate.ts";
import type { Hold } from "../memory.ts";
import { answerOf } from "./errors.ts";
import { isLong, jsonPieces } from "./json-pieces.ts";
import { Outlet, type Results, sendEach, whole } from "./outlet.ts";

export interface Answering {
  response: ServerResponse;
  hold: Hold;
  /** Null for GraphiQL's page, which is public. */
  caller: Caller | null;
}

const EVENT_STREAM = "text/event-stream";
const PING = ":\n\n";
const PING_MS = 12_000;

function outletOf(response: ServerResponse): Outlet {
  const outlet = new Outlet({
    write: ({ text }, done) => response.write(text, done),
    destroy: () => response.destroy(),
  });
  finished(response, () => outlet.close());
  return outlet;
}

async function sendEvents(results: Results, { response, hold, caller }: Answering): Promise<void> {
  const outlet = outletOf(response);
  const ping = () => outlet.isIdle && outlet.send(whole(PING));
  // Some browsers take the headers only together with some of the body.
  ping();
  const pings = setInterval(ping, PING_MS);
  const stopWatching = caller?.watch(() => response.destroy());
  try {
    await sendEach(results, hold, (result) =>
      outlet.send(jsonPieces(answerOf(result), "event: next\ndata: ", "\n\n"), hold),
    );
    await outlet.send(whole("event: complete\ndata:\n\n"));
  } finally {
    clearInterval(pings);
    stopWatching?.();
  }
}

/** Comes after the plugin that gives errors their codes. */
export function useLongAnswers(): Plugin<Record<never, never>, Answering> {
  const withheld = new WeakMap<ServerResponse, Results>();
  return {
    onResultProcess({ result, setResult, resultProcessor, serverContext: { response } }) {
      if (Array.isArray(result)) return;
      if (isAsyncIterable(result)) {
        // Also if its client went before it began, or does not accept events.
        finished(response, () => result[Symbol.asyncIterator]().return?.());
        if (!resultProcessor) return;
        withheld.set(response, result);
        setResult({});
      } else if (resultProcessor && isLong(answerOf(result))) {
        withheld.set(response, [result]);
        setResult({ data: {}, errors: result.errors?.filter(({ extensions }) => extensions.http).slice(0, 1) });
      }
    },
    async onResponse({ response: { status, headers }, serverContext }) {
      const { response, hold } = serverContext;
      const results = withheld.get(response);
      if (!results) return;
      const type = headers.get("content-type") ?? "";
      if (type === EVENT_STREAM) {
        response.writeHead(status, Object.fromEntries(headers));
        await sendEvents(results, serverContext);
      } else {
        response.writeHead(status, { "content-type": type.startsWith("application/") ? type : "application/json" });
        await sendEach(results, hold, (result) => outletOf(response).send(jsonPieces(answerOf(result)), hold));
      }
      response.end();
    },
  };
}
