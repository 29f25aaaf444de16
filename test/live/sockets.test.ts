import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { MAX_SOCKET_MESSAGE_BYTES } from "../../api/limits.ts";
import { freshServer } from "../support/server.ts";
import { overSocket, overSse, socketClient } from "../support/subscriptions.ts";

const server = await freshServer();
afterAll(server.stop);
const open = (headers = {}, path = "/graphql") =>
  new WebSocket(new URL(path, server.url), "graphql-transport-ws", { headers });

test.each([
  [{ origin: "https://page.example" }, "/graphql", 403, "FORBIDDEN"],
  [{ origin: "null" }, "/graphql", 403, "FORBIDDEN"],
  [{ host: "rebound.example" }, "/graphql", 403, "FORBIDDEN"],
  [{}, "/other", 404, "NOT_FOUND"],
])("an upgrade with %j at %s is refused", async (headers, path, status, code) => {
  const [, response] = await once(open(headers, path), "unexpected-response");
  expect(response.statusCode).toBe(status);
  expect(await json(response)).toMatchObject({ errors: [{ extensions: { code } }] });
});

test("the server's own pages may connect, and a message may be just as long as the limit", async () => {
  const socket = open({ origin: new URL(server.url).origin });
  await once(socket, "open");
  socket.send('{"type":"ping"}'.padEnd(MAX_SOCKET_MESSAGE_BYTES));
  expect(String((await once(socket, "message"))[0])).toBe('{"type":"pong"}');
  socket.send('{"type":"ping"}'.padEnd(MAX_SOCKET_MESSAGE_BYTES + 1));
  expect((await once(socket, "close"))[0]).toBe(1009);
});

test("a request that offers HTTP/2 is answered as usual", async () => {
  const headers = { "content-type": "application/json", connection: "upgrade", upgrade: "h2c" };
  const [response] = await once(
    request(server.url, { method: "POST", headers }).end('{"query":"{ __typename }"}'),
    "response",
  );
  expect(await json(response)).toEqual({ data: { __typename: "Query" } });
});

test.each(["subscription {", "subscription { nothing }"])("`%s` is an error with a code", async (query) => {
  await expect(socketClient(server.url).iterate({ query }).next()).rejects.toMatchObject([
    { extensions: { code: "BAD_VALUE" } },
  ]);
});

test("stopping ends event streams, and tells sockets to come back", async () => {
  const stopping = await freshServer();
  const query = "subscription { derivationUpdates { from } }";
  const [events, socket] = [await overSse(stopping.url, query), await overSocket(stopping.url, query)];
  const closed = socket.next().catch((event) => event.code);
  await stopping.stop();
  expect([await events.next(), await closed]).toEqual([undefined, 1001]);
});
