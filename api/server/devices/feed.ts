// PUT /api/feed, in the forms of GroveStreams' feed API.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Logger } from "pino";
import type { Engine } from "../../engine/api.ts";
import type { StreamRef } from "../../engine/model/nouns.ts";
import type { Readings } from "../../engine/write/devices/api.ts";
import { Refusal } from "../../errors.ts";
import type { Gate } from "../../keys/gate.ts";
import { MAX_DEVICE_WAIT_S } from "../../limits.ts";
import { authorize } from "../access.ts";
import { holdOf, readBody } from "../body.ts";
import { failureResponse, type Reply, refusalResponse, replyOf, send } from "../errors.ts";
import { readingsInFeed } from "./feed-forms.ts";
import { gatherReadings } from "./gather.ts";
import { storeSeries } from "./store.ts";

export const FEED_PATH = "/api/feed";

function waitMsOf(seconds: string | null): number | null {
  if (seconds === null) return null;
  if (/^\d+(\.\d+)?$/.test(seconds)) return Math.ceil(Math.min(Number(seconds), MAX_DEVICE_WAIT_S) * 1000);
  throw new Refusal("BAD_VALUE", `derMaxS is ${JSON.stringify(seconds)}. Give a number of seconds.`);
}

/** The stream that `rsid` names, as readings of nothing: it is then checked before anything is written. */
function returnedStream(query: URLSearchParams, message: readonly Readings[]): Readings[] {
  const [stream, ...others] = query.getAll("rsid");
  if (stream === undefined) return [];
  const component = query.get("compId") ?? message[0]?.component;
  const isClear = query.has("compId") || message.every((readings) => readings.component === component);
  if (component === undefined || !isClear || others.length > 0) {
    throw new Refusal("BAD_VALUE", "rsid returns one stream of one component. Give it once, with compId in the URL.");
  }
  const template = query.get("compTmplId") ?? message.find((one) => one.component === component)?.template ?? null;
  return [{ template, component, stream, times: null, values: [], isText: false }];
}

async function latestValue(engine: Engine, ref: StreamRef): Promise<unknown> {
  const [stream] = await engine.findStreams([ref]);
  return stream ? ((await engine.latestSamples([stream]))[0]?.value ?? null) : null;
}

async function takeFeed(
  engine: Engine,
  query: URLSearchParams,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<Reply> {
  let component = query.get("compId");
  const source = () => `PUT ${FEED_PATH}${component === null ? "" : ` for ${component}`}`;
  try {
    const body = await readBody(request, response);
    const message = gatherReadings(readingsInFeed(query, body), holdOf(response));
    component ??= message[0]?.component ?? null;
    const returned = returnedStream(query, message);
    if (message.length + returned.length + body.length === 0) {
      throw new Refusal("BAD_VALUE", "The request has no readings. Send ?compId=ID&STREAM=VALUE, or JSON in the body.");
    }
    const waitMs = waitMsOf(query.get("derMaxS"));
    const series = await engine.seriesOfReadings([...message, ...returned]);
    const { count, settled, overwritten } = await storeSeries(engine, source, series, waitMs);
    if (waitMs !== null) response.setHeader("headrace-settled", String(settled));
    if (overwritten) response.setHeader("headrace-overwritten", overwritten.count);
    const asked = series[message.length];
    if (asked) return replyOf(200, await latestValue(engine, asked.ref));
    return replyOf(200, { count, settled, overwritten: overwritten?.count, warning: overwritten?.warning });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // Few devices show anyone the answer.
    await engine.recordRefusal(source(), error);
    return refusalResponse(error);
  }
}

/** Every browser's `User-Agent` begins so, and a page cannot change it without the server's consent. */
const isFromBrowser = ({ headers }: IncomingMessage) =>
  headers["sec-fetch-site"] !== undefined || headers["user-agent"]?.startsWith("Mozilla/");

export async function serveFeed(
  engine: Engine,
  gate: Gate,
  log: Logger,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const { method } = request;
  const query = new URL(request.url ?? "", "http://localhost").searchParams;
  if (method !== "PUT" && !(query.has("asPut") && (method === "GET" || method === "POST"))) {
    const refusal = new Refusal(
      "BAD_VALUE",
      `${FEED_PATH} takes PUT, or GET or POST with asPut, but not this ${method}.`,
    );
    return send(response.setHeader("allow", "PUT"), { ...refusalResponse(refusal), status: 405 });
  }
  // These refusals are not recorded, or anyone could make the database work.
  const caller = await authorize(gate, request, "write", query.get("api_key") ?? undefined);
  if (method !== "PUT") {
    // A page can send GET and POST anywhere, but PUT only with the server's consent.
    if (caller.key() === null && isFromBrowser(request)) {
      throw new Refusal("FORBIDDEN", "A browser may use asPut only with a key, since any web page could. Send PUT.");
    }
    response.setHeader("cache-control", "no-store");
  }
  if (query.has("rsid")) caller.require("`rsid`", "read");
  send(response, await takeFeed(engine, query, request, response).catch((error) => failureResponse(error, log)));
}
