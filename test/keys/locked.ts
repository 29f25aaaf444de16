import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { connectAsync } from "mqtt";
import { onTestFinished } from "vitest";
import { clientOf, freshServer } from "../support/server.ts";
import { overSse, socketClient } from "../support/subscriptions.ts";

export const TABLES =
  "CREATE TABLE t (v DOUBLE, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v)) WITH (EARLIEST = '1970-01-01')";
export const UPDATES = "subscription { sampleUpdates { from } }";
export const WRONG = `hrk_${"0123456789ab".repeat(4)}`;

export const bearer = (key?: string) => (key ? { authorization: `Bearer ${key}` } : {});

export async function makeKey(client, ...scopes: string[]): Promise<{ id: string; secret: string }> {
  const { keyCreate } = await client.call(
    `mutation { keyCreate(name: "${scopes.join("-").toLowerCase()}", scopes: [${scopes}]) { secret key { id } } }`,
  );
  return { id: keyCreate.key.id, secret: keyCreate.secret };
}

export const revoke = (client, id: string) => client.call(`mutation { keyRevoke(id: "${id}") { key { revokedAt } } }`);

/** A server with a table and a key of each scope. Its own calls are the admin's. */
export async function lockedServer(options = {}) {
  const server = await freshServer({ mqttPort: 0, ...options });
  await server.ddl(TABLES);
  const admin = (await makeKey(server, "ADMIN")).secret;
  const client = clientOf(server.url, admin);
  const [read, write] = [(await makeKey(client, "READ")).secret, (await makeKey(client, "WRITE")).secret];
  return { ...server, ...client, keys: { read, write, admin } };
}

/** Through node:http, as `fetch` will not send every header. */
export async function send(url: string | URL, method: string, headers = {}, body?: object) {
  const outgoing = request(url, { method, headers: { "content-type": "application/json", ...headers } });
  const [response] = await once(outgoing.end(body && JSON.stringify(body)), "response");
  const answer = await text(response);
  const code = /"code":"(\w+)"/.exec(answer)?.[1];
  return { status: response.statusCode, headers: response.headers, text: answer, code };
}

export const ask = (url: string, headers = {}, query = "{ updatesCursor }") => send(url, "POST", headers, { query });

export const feed = (url: string, search: string, headers = {}) =>
  send(new URL(`/api/feed?compTmplId=t&${search}`, url), "PUT", headers);

export async function device(url: string, options = {}) {
  const client = await connectAsync(url, { reconnectPeriod: 0, ...options });
  onTestFinished(() => client.endAsync(true));
  return client.on("error", () => {});
}

/** Opens an event stream, a socket and an MQTT connection. `open` then tells which of them still are. */
export async function connections({ url, mqttUrl }, key?: string, mqttOptions = {}) {
  const open = new Set(["events", "socket", "mqtt"]);
  const events = await overSse(url, UPDATES, bearer(key));
  (async () => {
    while (await events.next());
  })()
    .catch(() => {})
    .finally(() => open.delete("events"));
  const socket = socketClient(url, bearer(key));
  const closing = new Promise((resolve) => socket.on("closed", resolve)).finally(() => open.delete("socket"));
  socket.subscribe({ query: UPDATES }, { next() {}, error() {}, complete() {} });
  await socket.iterate({ query: "{ __typename }" }).next();
  const mqtt = await device(mqttUrl, { username: key, ...mqttOptions });
  mqtt.on("close", () => open.delete("mqtt"));
  return { open: () => [...open], closing, socket };
}
