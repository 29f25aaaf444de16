import { once } from "node:events";
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { MAX_BODY_BYTES } from "../../api/limits.ts";
import { freshSite, HOUR, T0 } from "./site.ts";

const NOW = T0 + 100 * HOUR;

let site: Awaited<ReturnType<typeof freshSite>>;
beforeAll(async () => {
  site = await freshSite({ clock: () => NOW });
});
afterAll(() => site.stop());

const feedUrl = (query: string) => new URL(`/api/feed?${query}`, site.url);

async function put(query: string, sent?: unknown, headers = {}) {
  const body = sent === undefined || Buffer.isBuffer(sent) ? sent : JSON.stringify(sent);
  const response = await fetch(feedUrl(query), { method: "PUT", body, headers });
  return { status: response.status, body: await response.json() };
}

const refusal = (status: number, code: string, text: string) => ({
  status,
  body: { errors: [{ message: expect.stringContaining(text), extensions: { code } }] },
});

test("a reading in the URL is derived, and the result comes back", async () => {
  const query = `compId=a&compTmplId=sensor&celsius=100&time=${T0}&api_key=k&derMaxS=20&rsid=fahrenheit`;
  expect(await put(query)).toEqual({ status: 200, body: 212 });
  expect(await put("compId=a&streamId=celsius&data=0&derMaxS=20")).toEqual({
    status: 200,
    body: { count: 1, settled: true },
  });
  expect(await site.read("sensor/a/fahrenheit")).toEqual([
    [T0, 212],
    [NOW, 32],
  ]);
});

test("text becomes the column's type", async () => {
  await put('compId=b&compTmplId=sensor&isOpen=ON&label=007&pulses=9007199254740993&extra={"a":1}&celsius=nan');
  const read = (stream: string) => site.read(`sensor/b/${stream}`).then((samples) => samples.map(([, value]) => value));
  expect(await Promise.all(["isOpen", "label", "pulses", "extra", "celsius"].map(read))).toEqual([
    [true],
    ["007"],
    ["9007199254740993"],
    [{ a: 1 }],
    [],
  ]);
});

test("a list and a gzipped feed are stored, and a null erases nothing", async () => {
  const list = [
    { compId: "c", compTmplId: "sensor", streamId: "celsius", data: 1, time: T0 },
    { compId: "c", streamId: "celsius", data: ["2"], time: [T0 + 1] },
  ];
  expect((await put("", list, { "content-type": "application/x-www-form-urlencoded" })).body).toEqual({ count: 2 });
  const component = [{ componentId: "c", time: [T0, T0 + 2], stream: [{ streamId: "celsius", data: [null, 3] }] }];
  const zipped = gzipSync(JSON.stringify({ feed: { component } }));
  expect((await put("", zipped, { "content-encoding": "gzip" })).body).toEqual({ count: 1 });
  expect(await site.read("sensor/c/celsius")).toEqual([1, 2, 3].map((value, i) => [T0 + i, value]));
});

test("an off-grid time lands in its interval, in the component's zone", async () => {
  await put("compId=d&compTmplId=sensor&celsius=1");
  await site.call(
    'mutation { componentsUpdate(template: "sensor", updates: [{ id: "d", zone: "Asia/Tokyo" }]) { __typename } }',
  );
  await put(`compId=d&daily=5&time=${T0 + 16 * HOUR}`);
  expect(await site.read("sensor/d/daily")).toEqual([[T0 + 15 * HOUR, 5]]);
});

test("an id alone must name exactly one component", async () => {
  expect(await put("compId=e&celsius=1")).toEqual(refusal(404, "NOT_FOUND", "compTmplId"));
  await put("compId=e&compTmplId=sensor&celsius=1");
  await put("compId=e&compTmplId=pump&celsius=1");
  expect(await put("compId=e&celsius=1")).toEqual(refusal(400, "BAD_VALUE", "sensor and pump"));
  expect(await site.refused("PUT /api/feed for e")).toMatchObject([{ code: "BAD_VALUE" }, { code: "NOT_FOUND" }]);
});

test.each([
  ["isOpen=ajar", undefined, 400, "BAD_VALUE", '"ajar"'],
  ["fahrenheit=1", undefined, 400, "READ_ONLY", "derived"],
  ["celcius=1", undefined, 404, "NOT_FOUND", "celsius"],
  ["rsid=nothing", undefined, 404, "NOT_FOUND", "nothing"],
  ["time=1748736000", undefined, 400, "BAD_VALUE", "epoch seconds"],
  ["time=20250601", undefined, 400, "BAD_VALUE", "a date without separators"],
  ["time=20250601103000", undefined, 400, "BAD_VALUE", "a date without separators"],
  ["", [{ streamId: "celsius", data: 1, timestamp: T0 }], 400, "BAD_VALUE", "Give the time as `time`"],
  ["", Buffer.from('{"streamId": "label", "data": 12345678901234567890}'), 400, "BAD_VALUE", "STRING"],
  ["derMaxS=soon", undefined, 400, "BAD_VALUE", "derMaxS"],
  ["a%00=1", undefined, 404, "NOT_FOUND", "no stream"],
  ["", [{ streamId: "celsius", data: [1, 2] }], 400, "BAD_VALUE", "a time for each"],
  ["", [{ streamId: "daily", data: [1], startDate: T0 }], 400, "BAD_VALUE", "start date"],
  ["", { feed: {} }, 400, "BAD_VALUE", "componentId"],
  ["", Buffer.from("{"), 400, "BAD_VALUE", "not JSON"],
])("%s %j is refused whole", async (query, body, status, code, text) => {
  expect(await put(`compId=f&compTmplId=sensor&celsius=1&${query}`, body)).toEqual(refusal(status, code, text));
  await expect(site.read("sensor/f/celsius")).rejects.toThrow();
});

test("the limit on a body holds after gunzip", async () => {
  const zipped = gzipSync(Buffer.alloc(MAX_BODY_BYTES + 1, " "), { level: 1 });
  expect(await put("", zipped, { "content-encoding": "gzip" })).toEqual(refusal(413, "LIMIT_EXCEEDED", "bytes"));
});

test("a web page cannot write", async () => {
  const query = "compId=g&compTmplId=sensor&celsius=1";
  expect(await put(query, undefined, { origin: "https://example.com" })).toEqual(refusal(403, "FORBIDDEN", "Pages"));
  const [rebound] = await once(
    request(feedUrl(query), { method: "PUT", headers: { host: "example.com" } }).end(),
    "response",
  );
  expect(rebound.resume().statusCode).toBe(403);
  expect((await fetch(feedUrl(query))).status).toBe(405);
  await expect(site.read("sensor/g/celsius")).rejects.toThrow();
});

test("asPut has a GET or a POST of any content type write, unless a browser sends it without a key", async () => {
  const query = (id: string, time: number) =>
    feedUrl(`asPut&seq=1&compId=${id}&compTmplId=sensor&time=${time}&celsius=1`);
  const got = await fetch(query("h", T0));
  expect([await got.json(), got.headers.get("cache-control")]).toEqual([{ count: 1 }, "no-store"]);
  const posted = await fetch(query("h", T0 + 1), { method: "POST", body: '{"streamId": "label", "data": "x"}' });
  expect(await posted.json()).toEqual({ count: 2 });
  expect(await site.read("sensor/h/celsius")).toHaveLength(2);

  const followedLink = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  for (const headers of [followedLink, { "user-agent": "Mozilla/5.0" }]) {
    for (const method of ["GET", "POST"]) expect((await fetch(query("i", T0), { method, headers })).status).toBe(403);
  }
  expect((await fetch(query("i", T0), { method: "HEAD" })).status).toBe(405);
  await expect(site.read("sensor/i/celsius")).rejects.toThrow();
});

test("of a list's readings at one time the last wins, in whichever form each is given", async () => {
  const named = { compTmplId: "sensor" };
  const list = [named, {}, named, { time: [T0, T0] }, named].map((fields, i) => ({
    ...{ compId: "j", streamId: "celsius", time: T0, ...fields },
    data: "time" in fields ? [i, i] : i,
  }));
  for (const length of [3, 5]) {
    await put("", list.slice(0, length));
    expect(await site.read("sensor/j/celsius")).toEqual([[T0, length - 1]]);
  }
});
