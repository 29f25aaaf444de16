// A whole number in a JSON value either reads back as it was written, or is refused.
import { once } from "node:events";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);
await server.ddl("CREATE TABLE t (j JSON, d DOUBLE)");

const ROUNDED = "9007199254740993";
const ref = (stream: string) => `{ template: "t", component: "a", stream: "${stream}" }`;
const writing = (stream: string, values: string) =>
  `samplesWrite(series: [{ ref: ${ref(stream)}, times: [1000], values: ${values} }]) { count }`;
const withVariable = (type: string, field: string, json: string) =>
  `{"query":${JSON.stringify(`mutation ($v: ${type}!) { ${field} }`)},"variables":{"v":${json}}}`;
const request = (stream: string, json: string) => withVariable("Values", writing(stream, "$v"), `[${json}]`);

async function codeOf(body: string, path = "/graphql", method = "POST") {
  const response = await fetch(new URL(path, server.url), {
    method,
    headers: { "content-type": "application/json" },
    body,
  });
  return (await response.json()).errors?.[0].extensions.code;
}

test.each([ROUNDED, `{"id":-${ROUNDED}}`, `{"ids": [1, 1748736000123456789 ]}`])("%s is refused", async (json) => {
  expect(await codeOf(request("j", json))).toBe("BAD_VALUE");
  expect(await codeOf(`[{"streamId":"j","data":${json}}]`, "/api/feed?compTmplId=t&compId=a", "PUT")).toBe("BAD_VALUE");
  expect(await codeOf("", `/api/feed?compTmplId=t&compId=a&j=${encodeURIComponent(json)}`, "PUT")).toBe("BAD_VALUE");
  const load = 'referenceLoad(map: "m", effectiveAt: 0, entries: $v) { count }';
  expect(await codeOf(withVariable("JSON", load, `{"key":${json}}`))).toBe("BAD_VALUE");
});

test("a device is told which number lost digits", async () => {
  const response = await fetch(new URL(`/api/feed?compTmplId=t&compId=a&j=${ROUNDED}`, server.url), { method: "PUT" });
  expect(await response.text()).toContain(ROUNDED);
});

test("it is refused in the query's text, and over a socket", async () => {
  await expect(server.call(`mutation { ${writing("j", `[{ id: ${ROUNDED} }]`)} }`)).rejects.toMatchObject({
    code: "BAD_VALUE",
  });
  const socket = new WebSocket(server.url.replace("http", "ws"), "graphql-transport-ws");
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.send('{"type":"connection_init"}');
  await once(socket, "message");
  socket.send(`{"type":"subscribe","id":"1","payload":${request("j", `{"id":${ROUNDED}}`)}}`);
  expect(String((await once(socket, "message"))[0])).toContain("in quotes any whole number that a double would round");
});

test("numbers that come back the same are taken, and a DOUBLE is rounded as ever", async () => {
  const json = `[9007199254740992,100000000000000000000,6.02e23,1748736000123456800,0.12345678901234567,"${ROUNDED}"]`;
  expect(await codeOf(request("j", json))).toBeUndefined();
  expect(await server.read("t/a/j")).toEqual([[1000, JSON.parse(json)]]);
  expect(await codeOf(request("d", ROUNDED))).toBeUndefined();
  expect(await server.read("t/a/d")).toEqual([[1000, 2 ** 53]]);
});
