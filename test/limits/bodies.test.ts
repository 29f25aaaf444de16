import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { connectAsync } from "mqtt";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import {
  MAX_BODY_BYTES,
  MAX_BODY_BYTES_AT_ONCE,
  MAX_BODY_ITEMS,
  MAX_BODY_OBJECTS,
  MAX_DEVICE_FIELDS,
  MAX_MQTT_PACKET_BYTES,
  MAX_SOCKET_MESSAGE_BYTES,
  SMALL_BODY_BYTES,
} from "../../api/limits.ts";
import { createSizeCheck } from "../../api/server/devices/packet-sizes.ts";
import { listOf } from "../support/random.ts";
import { cappedServer, outcomeOf, over } from "./capped.ts";

const server = await cappedServer();
await server.ddl("CREATE TABLE sensor (v DOUBLE)");

const ANSWER = { __typename: "Query" };
const GZIP = { "content-encoding": "gzip" };

function padded(length: number) {
  const body = Buffer.alloc(length, " ");
  body.write('{"query":"{ __typename }"}');
  return body;
}

const open = (headers = {}) =>
  request(server.url, {
    method: "POST",
    agent: false,
    headers: { "content-type": "application/json", connection: "keep-alive", ...headers },
  });

async function answerTo(outgoing) {
  const [response] = await once(outgoing, "response");
  const outcome = outcomeOf(await json(response));
  outgoing.destroy();
  return { status: response.statusCode, ...outcome };
}

const post = (body, headers = {}) => answerTo(open(headers).end(body));

test("MAX_BODY_BYTES, before and after unzipping", async () => {
  const body = padded(MAX_BODY_BYTES + 1);
  const refused = { status: 413, ...over("MAX_BODY_BYTES") };
  expect(await post(gzipSync(body.subarray(0, -1), { level: 1 }), GZIP)).toMatchObject(ANSWER);
  expect(await post(body, { "transfer-encoding": "chunked" })).toEqual(refused);
  const announced = open({ "content-length": body.length });
  announced.flushHeaders();
  expect(await answerTo(announced)).toEqual(refused);
  const mebibyte = gzipSync(Buffer.alloc(2 ** 20, " "));
  const byOne = [...listOf(MAX_BODY_BYTES / 2 ** 20, () => mebibyte), gzipSync(" ")];
  expect(await post(Buffer.concat(byOne), GZIP)).toEqual(refused);
  expect(await post(Buffer.concat(listOf(8192, () => mebibyte)), GZIP)).toEqual(refused);
  expect(await post("{}", GZIP)).toMatchObject({ status: 400, code: "BAD_VALUE" });
});

test("MAX_BODY_BYTES_AT_ONCE spares small requests, and is free again when clients leave", async () => {
  const part = padded(MAX_BODY_BYTES_AT_ONCE / 4);
  const begin = () => {
    const outgoing = open().on("error", () => {});
    outgoing.write(part);
    return { outgoing, answer: answerTo(outgoing).catch(() => null) };
  };
  const unfinished = listOf(4, begin);
  unfinished[0].outgoing.write(" ");
  const refused = await Promise.race(unfinished.map(({ answer }) => answer));
  expect(refused).toEqual({ status: 429, ...over("MAX_BODY_BYTES_AT_ONCE") });
  for (const { outgoing } of unfinished) outgoing.destroy();
  await post(padded(100));

  const fitting = listOf(4, begin);
  await Promise.all(fitting.map(({ outgoing }) => once(outgoing, "drain")));
  expect(await post(padded(SMALL_BODY_BYTES))).toMatchObject(ANSWER);
  for (const { outgoing, answer } of fitting) {
    outgoing.end();
    expect(await answer).toMatchObject(ANSWER);
  }
});

test("of many large bodies at once, some are served and the rest are told to come again", async () => {
  const body = padded(MAX_BODY_BYTES / 2);
  const statuses = (await Promise.all(listOf(12, () => post(body)))).map(({ status }) => status);
  expect(new Set([...statuses, 429])).toEqual(new Set([200, 429]));
});

/** It has two objects, a list and one comma of its own. */
const holding = (items: string) => `{"query":"{ __typename }","variables":{"unused":[${items}]}}`;

test("MAX_BODY_OBJECTS and MAX_BODY_ITEMS, which do not count inside text", async () => {
  const objects = (count: number) => holding(`${"[],".repeat(count - 3)}"\\"[{"`);
  expect(await post(objects(MAX_BODY_OBJECTS))).toMatchObject(ANSWER);
  expect(await post(objects(MAX_BODY_OBJECTS + 1))).toMatchObject(over("MAX_BODY_OBJECTS"));
  const items = (count: number) => holding(`${"0,".repeat(count - 2)}","`);
  expect(await post(items(MAX_BODY_ITEMS))).toMatchObject(ANSWER);
  expect(await post(items(MAX_BODY_ITEMS + 1))).toMatchObject(over("MAX_BODY_ITEMS"));
});

test("MAX_DEVICE_FIELDS, and a short feed that stands for too many samples", async () => {
  const put = async (body) => (await server.feed("compTmplId=sensor&compId=a", JSON.stringify(body))).json();
  const reading = (fields: number) => ({
    ...Object.fromEntries(listOf(fields - 2, (i) => [`f${i}`, 0])),
    streamId: "v",
    data: 1,
  });
  expect(await put(reading(MAX_DEVICE_FIELDS))).toEqual({ count: 1 });
  expect(outcomeOf(await put(reading(MAX_DEVICE_FIELDS + 1)))).toEqual(over("MAX_DEVICE_FIELDS"));
  const shared = listOf(50_000, (i) => i);
  const component = { time: shared, data: shared, stream: shared.map(() => ({ streamId: "v" })) };
  expect(outcomeOf(await put({ feed: { component } }))).toEqual(over("MAX_SAMPLES_PER_WRITE"));
});

test("MAX_SOCKET_MESSAGE_BYTES closes the socket, and prints nothing", async () => {
  const socket = new WebSocket(server.url.replace("http", "ws"), "graphql-transport-ws");
  await once(socket, "open");
  socket.send('{"type":"ping"}'.padEnd(MAX_SOCKET_MESSAGE_BYTES));
  expect(String((await once(socket, "message"))[0])).toBe('{"type":"pong"}');
  socket.send('{"type":"ping"}'.padEnd(MAX_SOCKET_MESSAGE_BYTES + 1));
  expect((await once(socket, "close"))[0]).toBe(1009);
});

const headerOf = (length: number) =>
  Buffer.of(0x30, ...listOf(4, (i) => ((length >> (7 * i)) & 0x7f) | (i < 3 ? 0x80 : 0)));

test("MAX_MQTT_PACKET_BYTES is refused on the header alone", async () => {
  const device = await connectAsync(server.mqttUrl, { reconnectPeriod: 0 });
  const topic = "org/feed/cid/m/sid/v";
  const payload = '{"compTmplId":"sensor","data":{"t":1748736000000,"d":7}}';
  // The topic's length and the packet's id take two bytes each.
  await device.publishAsync(topic, payload.padEnd(MAX_MQTT_PACKET_BYTES - topic.length - 4), { qos: 1 });
  expect(await server.read("sensor/m/v")).toEqual([[1748736000000, 7]]);

  const { hostname, port } = new URL(server.mqttUrl);
  const stranger = connect(Number(port), hostname).resume();
  for (const socket of [stranger, device.stream]) {
    socket.write(headerOf(MAX_MQTT_PACKET_BYTES + 1));
    await once(socket, "close");
  }
  const notices = async () =>
    (await server.call("{ refusedMessages { source code message } }")).refusedMessages.filter(({ source }) =>
      source.startsWith("MQTT client"),
    );
  // The one that was never let in leaves none.
  await expect.poll(notices, { timeout: 20_000 }).toMatchObject([{ source: `MQTT client ${device.options.clientId}` }]);
  expect(await notices()).toMatchObject([over("MAX_MQTT_PACKET_BYTES")]);
});

test("packets are followed however their bytes arrive", () => {
  const sound = Buffer.concat([Buffer.of(0xc0, 0), Buffer.of(0x30, 0x81, 1), Buffer.alloc(129, 0xff)]);
  const bytes = Buffer.concat([sound, sound, headerOf(MAX_MQTT_PACKET_BYTES + 1)]);
  for (let size = 1; size <= bytes.length; size++) {
    const fits = createSizeCheck();
    const answers = listOf(Math.ceil(bytes.length / size), (i) => fits(bytes.subarray(i * size, (i + 1) * size)));
    expect(answers.indexOf(false)).toBe(answers.length - 1);
  }
});
