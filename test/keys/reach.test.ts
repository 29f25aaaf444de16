import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { keyStoreOn } from "../../api/keys/store.ts";
import { createHeadrace } from "../../api/server/headrace.ts";
import { checkedReach, isExposed } from "../../api/server/reach.ts";
import { startServer } from "../../api/server/server.ts";
import { freshStorage } from "../support/database.ts";
import { freshServer } from "../support/server.ts";
import { ask, bearer, device, feed, send } from "./locked.ts";

const [NAME, APP] = ["data.example.com", "https://app.example.com"];

const storage = await freshStorage();
const database = await storage.open();
const { secret } = await keyStoreOn(database, Date.now).create("page", ["admin"]).finally(database.close);
const { url, close } = await startServer({
  storage: storage.location,
  port: 0,
  workers: 0,
  allowedHosts: ["Data.Example.com"],
  allowedOrigins: [`${APP}/`],
});
afterAll(() => close().then(storage.remove));

test.each([
  [{ host: NAME, origin: `https://${NAME}` }, 200],
  [{ host: `${NAME}:8443`, origin: `https://${NAME}:8443` }, 200],
  [{ origin: `https://${NAME}` }, 200],
  [{ host: "192.0.2.7:4000" }, 200],
  [{ host: NAME, origin: APP, "sec-fetch-site": "same-site", "sec-fetch-dest": "empty" }, 200],
  [{ host: `evil.${NAME}` }, 403],
  [{ host: NAME, origin: `${APP}.evil.example` }, 403],
  [{ host: NAME, origin: "http://app.example.com" }, 403],
])("what a proxy passes on as %j gets %i, over HTTP and a socket", async (headers, status) => {
  const answer = await ask(url, { ...headers, ...bearer(secret) });
  expect(answer.status).toBe(status);
  expect(answer.headers["access-control-allow-origin"]).toBe(headers.origin === APP ? APP : undefined);
  const socket = new WebSocket(url, "graphql-transport-ws", { headers });
  const outcome = await once(socket, "open").then(() => socket.terminate(), String);
  expect(outcome).toEqual(status === 200 ? undefined : expect.stringContaining("403"));
});

test("an allowed page gets its preflight without a key, and can read why it was refused", async () => {
  const preflight = await send(url, "OPTIONS", { origin: APP, "access-control-request-method": "POST" });
  expect(preflight).toMatchObject({ status: 204, headers: { "access-control-allow-origin": APP, vary: "origin" } });
  expect(preflight.headers["access-control-allow-headers"]).toContain("authorization");
  expect(preflight.headers["access-control-allow-credentials"]).toBeUndefined();
  expect(await ask(url, { origin: APP })).toMatchObject({
    status: 401,
    headers: { "access-control-allow-origin": APP },
  });
});

test("a server that others can reach lets nobody in before there is a key", async () => {
  const server = await freshServer({ allowedHosts: [NAME], mqttPort: 0 });
  onTestFinished(server.stop);
  const first = await ask(server.url, {}, 'mutation { keyCreate(name: "mine", scopes: ADMIN) { secret } }');
  expect([first.status, first.text]).toEqual([401, expect.stringContaining("keys create --direct")]);
  expect((await feed(server.url, "compId=a&v=1")).status).toBe(401);
  await expect(device(server.mqttUrl)).rejects.toMatchObject({ code: 4 });
});

test("inside another server, a connection to an address beyond loopback needs a key", async () => {
  const { location, remove } = await freshStorage();
  const headrace = await createHeadrace({ storage: location, workers: 0 });
  let localAddress = "";
  const host = createServer((request, response) => {
    Object.defineProperty(request.socket, "localAddress", { value: localAddress, configurable: true });
    headrace.handler(request, response);
  }).listen(0, "127.0.0.1");
  onTestFinished(() =>
    headrace
      .close()
      .then(() => host.close())
      .then(remove),
  );
  await once(host, "listening");
  const statuses: number[] = [];
  for (localAddress of ["::ffff:127.0.0.1", "192.0.2.7"]) {
    statuses.push((await ask(`http://127.0.0.1:${host.address().port}/graphql`)).status);
  }
  expect(statuses).toEqual([200, 401]);
});

test.each(["forwarded", "x-forwarded-for", "x-real-ip"])(
  "a proxy on loopback that sends %s needs a key",
  async (name) => {
    const open = await freshServer();
    onTestFinished(open.stop);
    expect((await ask(open.url)).status).toBe(200);
    expect((await ask(open.url, { [name]: "192.0.2.7" })).status).toBe(401);
  },
);

test("which settings expose a server", () => {
  for (const host of [undefined, "localhost", "127.0.0.2", "::1"]) expect(isExposed({ host })).toBe(false);
  for (const host of ["0.0.0.0", "::", "", "192.0.2.7", "127.0.0.1.example"]) expect(isExposed({ host })).toBe(true);
  expect([isExposed({ allowedOrigins: [APP] }), isExposed({ allowedOrigins: ["*"] })]).toEqual([false, true]);
});

test.each([
  { allowedHosts: [APP] },
  { allowedHosts: [`${NAME}:443`] },
  { allowedOrigins: [NAME] },
  { allowedOrigins: [`${APP}/page`] },
  { allowedOrigins: ["https://*.example.com"] },
  { allowedOrigins: ["null"] },
])("%j is refused", (reach) => expect(() => checkedReach(reach)).toThrow("cannot be an allowed"));
