// GraphQL over WebSocket, in graphql-ws's protocol.

import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { type ExecutionArgs, execute, type GraphQLError, locatedError, subscribe } from "graphql";
import { type ConnectionInitMessage, MessageType, type ServerOptions } from "graphql-ws";
import { type Extra, useServer } from "graphql-ws/use/ws";
import type { Logger } from "pino";
import { type RawData, type WebSocket, WebSocketServer } from "ws";
import type { Engine } from "../engine/api.ts";
import { noteRounding } from "../engine/model/json.ts";
import type { Refusal } from "../errors.ts";
import { type Context, createContext } from "../graphql/context.ts";
import { makeRoomFor } from "../graphql/room.ts";
import { schema } from "../graphql/schema.ts";
import { weighJsonText } from "../json-weight.ts";
import type { Gate } from "../keys/gate.ts";
import { MAX_SOCKET_MESSAGE_BYTES } from "../limits.ts";
import type { Hold } from "../memory.ts";
import type { Access } from "./access.ts";
import { answerOf, present, refusalResponse, withCodes } from "./errors.ts";
import { refuseForeign, refuseOtherPaths } from "./guards.ts";
import { validatedQuery } from "./query-limits.ts";
import { OutletSocket, relayed } from "./socket-answers.ts";
import { socketKeys } from "./socket-keys.ts";

export interface Sockets {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** Asks the clients to leave, and ends every subscription. */
  close(): void;
}

type ProtocolOptions = ServerOptions<ConnectionInitMessage["payload"], Extra>;

/** Each socket's latest message as it came. graphql-ws calls `onSubscribe` before it takes the next. */
const messageInHand = new WeakMap<WebSocket, RawData>();

/** Left to graphql-ws, a syntax error would close the whole socket. */
const onSubscribe: ProtocolOptions["onSubscribe"] = ({ extra: { socket } }, _, { query, variables, operationName }) => {
  try {
    noteRounding(variables, () => String(messageInHand.get(socket)));
    const { document, errors } = validatedQuery(query);
    return errors.length > 0 ? errors : { schema, document, variableValues: variables, operationName };
  } catch (error) {
    return [error as GraphQLError];
  }
};

const holdIn = ({ contextValue }: ExecutionArgs): Hold => (contextValue as Context).spent.hold;

/** A failure becomes the operation's result, since graphql-ws would close the socket and skip `onOperation`. */
async function inRoom<Result>(args: ExecutionArgs, run: (args: ExecutionArgs) => Promise<Result>) {
  try {
    holdIn(args).grow(weighJsonText(JSON.stringify(args.variableValues ?? {})));
    makeRoomFor(args, holdIn(args));
    return await run(args);
  } catch (error) {
    return { errors: [locatedError(error, undefined)] };
  }
}

function protocolOptions(engine: Engine, gate: Gate, log: Logger): ProtocolOptions {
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
      const started = inRoom(args, subscribe).finally(() => starting.delete(started));
      starting.add(started);
      return started;
    },
    execute: (args) => inRoom(args, () => untilLive().then(() => execute(args))),
    onOperation: async ({ extra: { socket } }, id, _, args, result) =>
      relayed(await result, holdIn(args), (one) => {
        const payload = answerOf(withCodes(one, holdIn(args), log));
        return (socket as OutletSocket).sendJson({ id, type: MessageType.Next, payload }, holdIn(args));
      }),
    onPing: untilLive,
    onError: (_, __, ___, errors) => presented(errors),
  };
}

export function createSockets(engine: Engine, { gate, reach }: Access, log: Logger): Sockets {
  const server = new WebSocketServer({
    noServer: true,
    WebSocket: OutletSocket,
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
  server.on("connection", (client) => client.on("message", (message) => messageInHand.set(client, message)));
  useServer({ ...protocolOptions(engine, gate, log), isProd: true }, server);
  // ws itself closes on a bad or oversized frame, with the right code. graphql-ws would print that as a bug of ours.
  server.on("connection", (client) =>
    client.removeAllListeners("error").on("error", ({ message }) => log.info(`A WebSocket was closed: ${message}`)),
  );
  server.on("connection", (client) => client.once("close", () => client.abandonMessages()));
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
