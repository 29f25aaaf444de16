// A browser can give a WebSocket no headers, so its key comes as `Authorization` in the connection's parameters.
import assert from "node:assert";
import { CloseCode, type ConnectionInitMessage, type Context } from "graphql-ws";
import type { Extra } from "graphql-ws/use/ws";
import type { Refusal } from "../errors.ts";
import type { Caller, Gate } from "../keys/gate.ts";
import { admitRequest, bearerIn } from "./access.ts";

type Connection = Context<ConnectionInitMessage["payload"], Extra>;

export function socketKeys(gate: Gate) {
  const callers = new WeakMap<Connection, Caller>();

  async function onConnect(connection: Connection): Promise<boolean> {
    const { socket, request } = connection.extra;
    const { Authorization, authorization = Authorization } = connection.connectionParams ?? {};
    const refuse = ({ message }: Refusal) => socket.close(CloseCode.Forbidden, message);
    const caller = await admitRequest(gate, request, bearerIn(authorization)).catch(refuse);
    if (!caller || socket.readyState !== socket.OPEN) return false;
    callers.set(connection, caller);
    socket.once("close", caller.watch(refuse));
    return true;
  }

  const callerOf = (connection: Connection): Caller =>
    callers.get(connection) ?? assert.fail("The protocol runs nothing before a connection is accepted.");

  return { onConnect, callerOf };
}
