import type { ZoneRecord } from "../engine/query/zones.ts";
import type { DisplacedSamples } from "../engine/zones/displaced.ts";
import { builder } from "./builder.ts";
import { StreamType } from "./stream.ts";

const TimeZoneType = builder.objectRef<ZoneRecord>("TimeZone").implement({
  description: "The rules of a time zone, as every server on this database follows them.",
  fields: (t) => ({
    name: t.exposeString("zone", { description: "In lower case." }),
    release: t.exposeString("release", { description: "The release of IANA's zone data, such as `2025c`." }),
    rules: t.exposeString("rules", {
      description:
        "JSON: `changes` has the times at which the offset changes, up to the year 2128, and `offsetsMs` the offset " +
        "before each of them and after the last.",
    }),
  }),
});

builder.queryField("timeZones", (t) =>
  t.field({
    type: [TimeZoneType],
    description: "The zones that have been in use.",
    resolve: (_, __, { engine }) => engine.zoneRecords(),
  }),
);

const DisplacedType = builder.objectRef<DisplacedSamples>("DisplacedSamples").implement({
  description: "Samples that count for nothing, and are kept only so that their values are not lost.",
  fields: (t) => ({
    times: t.expose("times", { type: "Times", description: "Where each was stored, off the grid." }),
    values: t.expose("values", { type: "Values", description: "Each sample's value." }),
  }),
});

builder.objectField(StreamType, "displaced", (t) =>
  t.field({
    type: DisplacedType,
    description: "Where a change of zone rules had let an interval be stored twice, the value that gave way.",
    resolve: (stream, _, { displaced }) => displaced.load(stream),
  }),
);
