import type { ColumnBacklog } from "../engine/model/nouns.ts";
import { builder } from "./builder.ts";
import { ColumnType } from "./column.ts";
import { rangeOf } from "./sample.ts";

const BacklogType = builder.objectRef<ColumnBacklog>("Backlog").implement({
  description: "How much of a derived column is still to derive.",
  fields: (t) => ({
    streams: t.exposeInt("streams", { description: "Its streams: one for each component." }),
    queued: t.exposeInt("queued", { description: "Those with work queued. It falls to 0 as a backfill proceeds." }),
    from: t.expose("from", {
      type: "Instant",
      nullable: true,
      description:
        "The earliest time still to derive. Null if nothing is queued, or a stream has all its history to do.",
    }),
  }),
});

builder.objectField(ColumnType, "backlog", (t) =>
  t.field({
    type: BacklogType,
    nullable: true,
    description: "The progress of a backfill or a re-derivation. Null unless the column is derived.",
    resolve: (column, _, { backlogs }) => (column.derivation ? backlogs.load(column) : null),
  }),
);

const RederiveResult = builder.objectRef<number>("RederiveResult").implement({
  description: "What was queued. The column's `backlog` shows the progress.",
  fields: (t) => ({ count: t.int({ description: "The number of streams.", resolve: (count) => count }) }),
});

builder.mutationField("derivationsRederive", (t) =>
  t.field({
    type: RederiveResult,
    description:
      "Derives rows again. Repairs never need this; it retries a failed stream without a change of its inputs.",
    args: {
      template: t.arg.string({ description: "The template's name." }),
      stream: t.arg.string({ description: "The derived column's name." }),
      components: t.arg.stringList({ required: false, description: "Their ids. By default, every component." }),
      from: t.arg({ type: "Instant", required: false, description: "The earliest time to derive." }),
      to: t.arg({ type: "Instant", required: false, description: "The first time to leave alone." }),
    },
    resolve: (_, { template, stream, components, from, to }, { engine }) =>
      engine.rederive({ template, stream, components: components ?? null, range: rangeOf(from, to) }),
  }),
);
