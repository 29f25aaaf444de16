// The three forms of a feed: in the URL, as a list, and nested by component.
import type { Readings } from "../../engine/write/devices/api.ts";
import { Refusal } from "../../errors.ts";
import { parseJson } from "../body.ts";
import { type Fields, fieldsOf, listOf, nameOf, present, refuseMisnamedTime, templateOf } from "./fields.ts";

/** Every other parameter names a stream. */
const OPTIONS = new Set([
  ...["compId", "compTmplId", "streamId", "data", "time", "derMaxS", "rsid"],
  ...["api_key", "asPut", "org", "compName", "folder", "dtId", "seq"],
]);

/** Ignoring these would store samples at the time of arrival. */
function refuseStartDate({ startDate, sd }: Fields): void {
  if (startDate === undefined && sd === undefined) return;
  throw new Refusal("BAD_VALUE", "A start date is not supported. Give `time`, with a time for each value.");
}

function readingsInUrl(query: URLSearchParams): Readings[] {
  const [streams, data, times] = [query.getAll("streamId"), query.getAll("data"), query.getAll("time")];
  if (streams.length !== data.length) throw new Refusal("BAD_VALUE", "Give one `data` for each `streamId`.");
  if (times.length > 1 || query.getAll("compId").length > 1) {
    throw new Refusal("BAD_VALUE", "A URL takes one `compId` and one `time`. Send more as JSON in the body.");
  }
  const named = [...query].filter(([name]) => !OPTIONS.has(name));
  return [...named, ...streams.map((stream, i) => [stream, data[i]] as const)].map(([stream, value]) => ({
    template: query.get("compTmplId"),
    component: nameOf(query.get("compId"), "compId"),
    stream,
    times: times.length > 0 ? times : null,
    values: [value],
    isText: true,
  }));
}

/** The URL's parameters stand in for what the fields leave out. */
function readingsOf(fields: Fields, inUrl: Fields): Readings {
  refuseStartDate(fields);
  refuseMisnamedTime(fields, "time");
  const time = fields.time ?? inUrl.time;
  return {
    template: templateOf(fields.compTmplId ?? inUrl.compTmplId),
    component: nameOf(fields.compId ?? fields.componentId ?? inUrl.compId, "compId"),
    stream: nameOf(fields.streamId, "streamId"),
    times: time === null ? null : listOf(time),
    values: listOf(present(fields.data, "data")),
    isText: false,
  };
}

function* streamsOfFeed(feed: unknown): Generator<Fields> {
  const { component: components, ...ofFeed } = fieldsOf(feed, '{"component": [...]}');
  for (const item of listOf(components)) {
    const { stream: streams, ...ofComponent } = fieldsOf(item, '{"componentId", "time", "stream": [...]}');
    for (const stream of listOf(streams))
      yield { ...ofFeed, ...ofComponent, ...fieldsOf(stream, '{"streamId", "data"}') };
  }
}

export function* readingsInFeed(query: URLSearchParams, body: Buffer): Generator<Readings> {
  yield* readingsInUrl(query);
  if (body.length === 0) return;
  const inUrl = { compTmplId: query.get("compTmplId"), compId: query.get("compId"), time: query.get("time") };
  for (const item of listOf(parseJson(body))) {
    const fields = fieldsOf(item, '[{"compId", "streamId", "data", "time"}] or {"feed": {"component": [...]}}');
    for (const each of "feed" in fields ? streamsOfFeed(fields.feed) : [fields]) yield readingsOf(each, inUrl);
  }
}
