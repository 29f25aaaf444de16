// What an MQTT message says, by its topic and payload.
import { isUtf8 } from "node:buffer";
import type { Readings } from "../../engine/write/devices/api.ts";
import { Refusal } from "../../errors.ts";
import { type Hold, SERIES_BYTES } from "../../memory.ts";
import { heapForJson, parseJson } from "../body.ts";
import { fieldsOf, listOf, nameOf, present, refuseMisnamedTime, templateOf } from "./fields.ts";
import { gatherReadings } from "./gather.ts";

const FEED_TOPIC = /^[^/]*\/feed(?:\/cid\/([^/]+)(?:\/sid\/([^/]+)(?:\/data\/([^/]*)(?:\/time\/([^/]+))?)?)?)?$/;
const PLAIN_TOPIC = /^headrace\/([^/]+)\/([^/]+)\/([^/]+)$/;

/** The topic without a value and a time, so that one stream's refusals count together. */
export const sourceOf = (topic: string): string => `MQTT ${topic.replace(/(\/sid\/[^/]+)\/data\/.*$/s, "$1")}`;

function* readingsInPayload(payload: Buffer, cid: string | undefined, sid: string | undefined): Generator<Readings> {
  const { data, ...shared } = fieldsOf(parseJson(payload), '{"data": [{"t", "sid", "d"}]}');
  for (const item of listOf(present(data, "data"))) {
    const fields = { ...shared, ...fieldsOf(item, '{"t", "sid", "d"}') };
    refuseMisnamedTime(fields, "t");
    const value = present(fields.d, "d");
    yield {
      template: templateOf(fields.compTmplId),
      component: nameOf(fields.cid ?? cid, "cid"),
      stream: nameOf(fields.sid ?? sid, "sid"),
      times: fields.t === undefined ? null : listOf(fields.t),
      values: Array.isArray(fields.t) ? listOf(value) : [value],
      isText: false,
    };
  }
}

export function readingsInMessage(topic: string, payload: Buffer, hold: Hold): Readings[] {
  // Even a bare value may be JSON.
  hold.grow(SERIES_BYTES + heapForJson(payload));
  const feed = FEED_TOPIC.exec(topic);
  if (feed) {
    const [, component, stream, value, time] = feed;
    if (!component || !stream || value === undefined)
      return gatherReadings(readingsInPayload(payload, component, stream), hold);
    return [{ template: null, component, stream, times: time ? [time] : null, values: [value], isText: true }];
  }
  const [, template, component, stream] = PLAIN_TOPIC.exec(topic) ?? [];
  if (!template || !component || !stream) {
    const forms = "headrace/TEMPLATE/COMPONENT/STREAM or ORG/feed/cid/COMPONENT";
    throw new Refusal("NOT_FOUND", `The topic names no stream. Publish to ${forms}.`);
  }
  if (!isUtf8(payload)) throw new Refusal("BAD_VALUE", "The payload is not UTF-8 text. Send the value as text.");
  return [{ template, component, stream, times: null, values: [payload.toString()], isText: true }];
}
