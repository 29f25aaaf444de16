import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import express from "express";
import { createClient } from "graphql-ws";
import { expect, test } from "vitest";
import WebSocket from "ws";
import { createHeadrace } from "../../api/server/headrace.ts";
import { freshStorage } from "../support/database.ts";
import { clientOf } from "../support/server.ts";

test.each([
  ["no body parser", "", []],
  ["its JSON parser", "", [express.json()]],
  ["its raw parser, under a prefix", "/series", [express.raw({ type: "*/*" })]],
])("Headrace works behind Express with %s, and closes without it", async (_, prefix, parsers) => {
  const storage = await freshStorage();
  const headrace = await createHeadrace({ storage: storage.location });
  const app = express().get("/mine", (_, response) => response.send("mine"));
  const server = app.use(prefix || "/", ...parsers, headrace.handler).listen(0, "127.0.0.1");
  await once(server.on("upgrade", headrace.upgrade), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = clientOf(`http://${host}${prefix}/graphql`);
  const put = (query, body?, headers = {}) =>
    fetch(`http://${host}${prefix}/api/feed?compTmplId=meter&${query}`, {
      method: "PUT",
      headers: { "content-type": "application/json", ...headers },
      body,
    });

  await client.ddl(`CREATE TABLE meter (kwh DOUBLE, wh DOUBLE DERIVED AS 'kwh * 1000' DEPENDS ON (kwh FROM kwh))
    WITH (EARLIEST = '1970-01-01')`);
  await client.write("meter/m1/kwh", [1000], [1]);
  expect((await put("compId=m1&time=2000&kwh=2")).status).toBe(200);
  const zipped = gzipSync(JSON.stringify([{ compId: "m1", streamId: "kwh", time: 3000, data: 3 }]));
  expect((await put("", zipped, { "content-encoding": "gzip" })).status).toBe(200);
  await client.settle();
  expect(await client.read("meter/m1/wh")).toEqual([1000, 2000, 3000].map((time) => [time, time]));

  const socket = createClient({
    url: `ws://${host}/graphql`,
    webSocketImpl: WebSocket,
    lazy: false,
    retryAttempts: 0,
    onNonLazyError() {},
  });
  const { value } = await socket.iterate({ query: "{ templates { nodes { name } } }" }).next();
  expect(value.data.templates.nodes).toEqual([{ name: "meter" }]);

  const left = new Promise((resolve) => socket.on("closed", resolve));
  await headrace.close();
  expect(await left).toMatchObject({ code: 1001 });
  expect((await put("compId=m1&kwh=4")).status).toBe(503);
  expect(await (await fetch(`http://${host}/mine`)).text()).toBe("mine");
  server.close();
  await storage.remove();
});
