import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { MAX_BODY_BYTES } from "../../api/limits.ts";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);
const { port, origin, hostname } = new URL(server.url);
const MUTATION = 'mutation { ddlApply(sql: "CREATE TABLE planted (x DOUBLE)") { statements } }';
const QUERY = JSON.stringify({ query: "{ __typename }" });

/** Through node:http, as `fetch` will not send every header. */
async function send(headers, body, method = "POST", search = "") {
  const outgoing = request(server.url + search, {
    method,
    headers: { "content-type": "application/json", ...headers },
  });
  const [response] = await once(outgoing.end(body), "response");
  expect(Object.keys(response.headers).filter((name) => name.startsWith("access-control"))).toEqual([]);
  return [response.statusCode, JSON.parse(await text(response)).errors?.[0].extensions.code];
}

test("it listens on loopback", () => expect(hostname).toBe("127.0.0.1"));

test.each([
  { host: `rebound.example:${port}` },
  { host: `localhost.rebound.example:${port}` },
  { origin: "https://page.example" },
  { origin: "http://127.0.0.1:1" },
  { origin: "null" },
  { "sec-fetch-site": "cross-site", "sec-fetch-dest": "image" },
  { "content-type": "text/plain; application/json" },
  { "content-type": "application/x-www-form-urlencoded" },
  { "content-type": "multipart/form-data; boundary=x" },
])("a request with %j is forbidden", async (headers) => {
  expect(await send(headers, JSON.stringify({ query: MUTATION }))).toEqual([403, "FORBIDDEN"]);
  expect(await server.call('{ template(name: "planted") { name } }')).toEqual({ template: null });
});

test("a preflight and a mutation by GET are refused", async () => {
  expect(await send({ origin: "https://page.example" }, "", "OPTIONS")).toEqual([403, "FORBIDDEN"]);
  expect(await send({}, "", "GET", `?query=${encodeURIComponent(MUTATION)}`)).toEqual([405, "BAD_VALUE"]);
});

test.each([{}, { origin }, { host: `localhost:${port}`, origin: `http://localhost:${port}` }])(
  "a request with %j is served",
  async (headers) => expect(await send(headers, QUERY)).toEqual([200, undefined]),
);

test.each([{}, { "transfer-encoding": "chunked" }])("a body may be as large as the limit, with %j", async (headers) => {
  const body = Buffer.alloc(MAX_BODY_BYTES + 1, " ");
  body.write(QUERY);
  expect(await send(headers, body)).toEqual([413, "LIMIT_EXCEEDED"]);
  expect(await send(headers, body.subarray(0, -1))).toEqual([200, undefined]);
});

test.each([
  "",
  "{",
  "null",
  "7",
  "[]",
  "{}",
  '{"query":1}',
  '{"query":"{"}',
  '{"query":"{ nope }"}',
  Buffer.from([0xff]),
])("the body %j is a BAD_VALUE", async (body) => expect((await send({}, body))[1]).toBe("BAD_VALUE"));

test("GraphiQL loads no script or style from elsewhere", async () => {
  const page = await (await fetch(server.url, { headers: { accept: "text/html" } })).text();
  expect(page.includes("renderYogaGraphiQL")).toBe(true);
  expect(page.match(/<(script|link)\s[^<>]*(src|href)="https?:/g)).toBeNull();
});
