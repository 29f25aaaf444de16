// GraphQL over WebSocket, in graphql-ws's protocol.

import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { execute, type GraphQLError, subscribe } from "graphql";
import type { ConnectionInitMessage, ServerOptions } from "graphql-ws";
import { type Extra, useServer } from "graphql-ws/use/ws";
import type { Logger } from "pino";
import { WebSocketServer } from "ws";
import type { Engine } from "../engine/api.ts";
import type { Refusal } from "../errors.ts";
import { createContext } from "../graphql/context.ts";
import { schema } from "../graphql/schema.ts";
import type { Gate } from "../keys/gate.ts";
import { MAX_SOCKET_MESSAGE_BYTES } from "../limits.ts";
import type { Access } from "./access.ts";
import { present, refusalResponse } from "./errors.ts";
import { refuseForeign, refuseOtherPaths } from "./guards.ts";
import { validatedQuery } from "./query-limits.ts";
import { socketKeys } from "./socket-keys.ts";

export interface Sockets {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** Asks the clients to leave, and ends every subscription. */
  close(): void;
}

/** Left to graphql-ws, a syntax error would close the whole socket. */
const onSubscribe: ServerOptions["onSubscribe"] = (_, __, { query, variables, operationName }) => {
  try {
    const { document, errors } = validatedQuery(query);
    return errors.length > 0 ? errors : { schema, document, variableValues: variables, operationName };
  } catch (error) {
    return [error as GraphQLError];
  }
};

function protocolOptions(
  engine: Engine,
  gate: Gate,
  log: Logger,
): ServerOptions<ConnectionInitMessage["payload"], Extra> {
  const { onConnect, callerOf } = socketKeys(gate);
  const presented = (errors: readonly GraphQLError[]) => errors.map((error) => present(error, log).toJSON());
  const starting = new Set<Promise<unknown>>();
  // The protocol acknowledges no subscription, so the answer to any later message stands for that.
  async function untilLive(): Promise<void> {
    await setImmediate();
    await Promise.allSettled(starting);
  }
  return {
    onConnect,
    context: (connection, _, { variables }) => createContext(engine, gate.keys, callerOf(connection), variables),
    onSubscribe,
    subscribe(args) {
      const started = subscribe(args).finally(() => starting.delete(started));
      starting.add(started);
      return started;
    },
    execute: (args) => untilLive().then(() => execute(args)),
    onPing: untilLive,
    onNext: (_, __, ___, ____, { data, errors }) => errors && { data, errors: presented(errors) },
    onError: (_, __, ___, errors) => presented(errors),
  };
}

export function createSockets(engine: Engine, { gate, reach }: Access, log: Logger): Sockets {
  const server = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_SOCKET_MESSAGE_BYTES,
    verifyClient({ req }, answer) {
      try {
        refuseForeign(reach, req);
        refuseOtherPaths(req);
      } catch (error) {
        const { status, type, body } = refusalResponse(error as Refusal);
        return answer(false, status, body, { "Content-Type": type });
      }
      answer(true);
    },
  });
  // It takes a subscription's next event only when the socket has accepted the last.
  useServer({ ...protocolOptions(engine, gate, log), isProd: true }, server);
  // ws itself closes on a bad or oversized frame, with the right code. graphql-ws would print that as a bug of ours.
  server.on("connection", (client) =>
    client.removeAllListeners("error").on("error", ({ message }) => log.info(`A WebSocket was closed: ${message}`)),
  );
  return {
    upgrade: (request, socket, head) =>
      server.handleUpgrade(request, socket, head, (client) => server.emit("connection", client, request)),
    close() {
      server.close();
      // Sockets go first: a client reconnects after this code, but not after its subscription has completed.
      for (const client of server.clients) client.close(1001, "The server is stopping.");
      engine.endSubscriptions();
    },
  };
}
