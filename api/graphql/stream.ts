import type { Stream, TypeWindow } from "../engine/model/nouns.ts";
import { builder } from "./builder.ts";
import { ColumnType, ValueTypeEnum } from "./column.ts";
import { ComponentType } from "./component.ts";

export const StreamRefInput = builder.inputType("StreamRef", {
  description: "Names one stream of one component.",
  fields: (t) => ({
    template: t.string({ description: "The template's name." }),
    component: t.string({ description: "The component's id." }),
    stream: t.string({ description: "The column's name." }),
  }),
});

const TypeWindowType = builder.objectRef<TypeWindow>("TypeWindow").implement({
  description: "A run of samples that were written in one type.",
  fields: (t) => ({
    from: t.expose("from", { type: "Instant", description: "The time of its first sample." }),
    to: t.expose("to", { type: "Instant", description: "A millisecond after the time of its last sample." }),
    type: t.expose("type", { type: ValueTypeEnum, description: "What its values are." }),
  }),
});

export const StreamType = builder.objectRef<Stream>("Stream");

StreamType.implement({
  description: "The samples of one column on one component.",
  fields: (t) => ({
    name: t.string({ description: "Its column's name.", resolve: ({ column }) => column.name }),
    component: t.expose("component", { type: ComponentType, description: "Whose stream it is." }),
    column: t.expose("column", { type: ColumnType, description: "What declares it." }),
    head: t.field({
      type: "Instant",
      nullable: true,
      description: "The time of its first sample; null if it has none.",
      resolve: async (stream, _, { summaries }) => (await summaries.load(stream)).head,
    }),
    tail: t.field({
      type: "Instant",
      nullable: true,
      description: "The time of its last sample; null if it has none.",
      resolve: async (stream, _, { summaries }) => (await summaries.load(stream)).tail,
    }),
    count: t.float({
      description: "How many samples it has. A link's stored nulls are among them.",
      resolve: async (stream, _, { summaries }) => (await summaries.load(stream)).count,
    }),
    modifiedAt: t.field({
      type: "Instant",
      nullable: true,
      description: "When its samples last changed; null if it never had any.",
      resolve: async (stream, _, { summaries }) => (await summaries.load(stream)).modifiedAt,
    }),
    types: t.field({
      type: [TypeWindowType],
      description: "The types of its samples over time, oldest first. `ALTER COLUMN` leaves old samples as they are.",
      resolve: (stream, _, { engine }) => engine.typesOverTime(stream),
    }),
  }),
});

builder.queryField("stream", (t) =>
  t.field({
    type: StreamType,
    nullable: true,
    description: "Null if the template, the component or the column does not exist.",
    args: { ref: t.arg({ type: StreamRefInput, description: "The stream to find." }) },
    resolve: (_, { ref }, { streams }) => streams.load(ref),
  }),
);
