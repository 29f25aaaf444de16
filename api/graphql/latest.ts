import type { LatestSample } from "../engine/query/latest.ts";
import { builder } from "./builder.ts";
import { ComponentType } from "./component.ts";
import { StreamType } from "./stream.ts";

const SampleType = builder.objectRef<LatestSample>("Sample").implement({
  description: "One sample.",
  fields: (t) => ({
    time: t.expose("time", { type: "Instant", description: "Its time, or its interval's start." }),
    value: t.field({
      type: "JSON",
      nullable: true,
      description: "Its value, as in `Values`.",
      resolve: ({ value }) => value,
    }),
  }),
});

builder.objectField(StreamType, "latest", (t) =>
  t.field({
    type: SampleType,
    nullable: true,
    description: "Its last sample. Null if it has none, or is a link that ends linked to nothing.",
    resolve: (stream, _, { latest }) => latest.load(stream),
  }),
);

builder.objectFields(ComponentType, (t) => ({
  streams: t.field({
    type: [StreamType],
    description: "One for each column of its template, in their order.",
    resolve: (component) => [...component.template.columns.values()].map((column) => ({ component, column })),
  }),
  stream: t.field({
    type: StreamType,
    nullable: true,
    description: "Null if its template has no such column.",
    args: { name: t.arg.string({ description: "The column's name." }) },
    resolve(component, { name }) {
      const column = component.template.columns.get(name);
      return column && { component, column };
    },
  }),
}));
