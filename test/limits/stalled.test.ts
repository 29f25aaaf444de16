// Clients that ask for much and stop reading. Together they ask for more than the server's whole heap.
import { once } from "node:events";
import { request } from "node:http";
import { finished } from "node:stream/promises";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { listOf } from "../support/random.ts";
import { overSocket, overSse, socketClient } from "../support/subscriptions.ts";
import { cappedServer } from "./capped.ts";

const server = await cappedServer({}, 256);
await server.ddl("CREATE TABLE t (text STRING, poke DOUBLE)");

const JUNE = Date.UTC(2025, 5);
const TEXTS = listOf(16, (i) => `${i}€${"x".repeat(1e6)}`);
await server.write(
  "t/a/text",
  listOf(16, (i) => JUNE + i),
  TEXTS,
);

const CLIENTS = 12;
const FIELDS = 'component { stream(name: "text") { samples { values } } }';
const QUERY = `{ stream(ref: { template: "t", component: "a", stream: "poke" }) { ${FIELDS} } }`;
const SUBSCRIPTION = `subscription { sampleUpdates(stream: "poke") { stream { ${FIELDS} } } }`;
const textsIn = ({ stream }) => stream.component.stream.samples.values;

let pokes = 0;
const poke = () => server.write("t/a/poke", [JUNE], [++pokes]);

/** Each gives a function that reads on, and tells whether the server has cut the connection. */
async function stallOverHttp(query: string, accept: string) {
  const outgoing = request(server.url, { method: "POST", headers: { "content-type": "application/json", accept } });
  onTestFinished(() => void outgoing.destroy());
  const [response] = await once(outgoing.end(JSON.stringify({ query })), "response");
  const wasCut = finished(response).then(
    () => false,
    () => true,
  );
  return () => response.resume() && wasCut;
}

async function stallOverSocket(query: string) {
  const socket = new WebSocket(server.url.replace("http", "ws"), "graphql-transport-ws");
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.send('{"type":"connection_init"}');
  await once(socket, "message");
  socket.send(JSON.stringify({ type: "subscribe", id: "1", payload: { query } }));
  if (query === SUBSCRIPTION) {
    socket.send('{"type":"ping"}');
    await once(socket, "message");
  }
  socket.pause();
  const wasCut = Promise.race([once(socket, "close").then(() => true), once(socket, "message").then(() => false)]);
  return () => {
    socket.resume();
    return wasCut;
  };
}

test.each([
  ["HTTP", () => stallOverHttp(QUERY, "application/json"), false],
  ["an event stream", () => stallOverHttp(SUBSCRIPTION, "text/event-stream"), true],
  ["a socket's query", () => stallOverSocket(QUERY), false],
  ["a socket's subscription", () => stallOverSocket(SUBSCRIPTION), true],
])("over %s, those that stalled first make way for one that reads", async (_, stall, needsEvent) => {
  const readers: (() => Promise<boolean>)[] = [];
  for (let i = 0; i < CLIENTS; i++) {
    readers.push(await stall());
    if (needsEvent) await poke();
    // Small requests are served meanwhile.
    expect(await server.call('{ component(template: "t", id: "a") { id } }')).toEqual({ component: { id: "a" } });
  }
  // Nearly all the room, so that it is served only once none of them holds an answer.
  const thrice = `{ ${["a", "b", "c"].map((alias) => `${alias}: ${QUERY.slice(1, -1)}`)} }`;
  const isServed = () => server.call(thrice).then(({ c }) => textsIn({ stream: c }).join() === TEXTS.join(), String);
  await expect.poll(isServed, { timeout: 120_000, interval: 1000 }).toBe(true);
  expect(await readers[0]?.()).toBe(true);
});

test("long answers and events reach a socket whole, among short ones", async () => {
  const client = socketClient(server.url);
  const events = client.iterate({ query: SUBSCRIPTION });
  const ask = async (query: string) => (await client.iterate({ query }).next()).value.data;
  await ask("{ __typename }");
  await poke();
  const [event, long, ...short] = await Promise.all([
    events.next(),
    ask(QUERY),
    ...listOf(20, () => ask("{ __typename }")),
  ]);
  expect(textsIn(event.value.data.sampleUpdates).join() === TEXTS.join()).toBe(true);
  expect(textsIn(long).join() === TEXTS.join()).toBe(true);
  expect(short).toEqual(listOf(20, () => ({ __typename: "Query" })));
});

test.each([overSse, overSocket])("subscribers that have read a long event hold none of it (%#)", async (subscribe) => {
  for (let i = 0; i < CLIENTS; i++) {
    const id = `${subscribe.name}${i}`;
    const text = 'component { stream(name: "text") { samples { next } } }';
    await server.call(
      `mutation { componentCopy(template: "t", id: "a", newId: "${id}", withSamples: true) { __typename } }`,
    );
    const events = await subscribe(
      server.url,
      `subscription { sampleUpdates(component: "${id}") { stream { ${text} } } }`,
    );
    await server.write(`t/${id}/poke`, [JUNE], [-1]);
    expect(await events.next()).toEqual({ stream: { component: { stream: { samples: { next: null } } } } });
  }
});
