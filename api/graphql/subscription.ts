import type { StreamEvent } from "../engine/model/nouns.ts";
import { builder } from "./builder.ts";
import { nothingSpent } from "./context.ts";
import { StreamType } from "./stream.ts";

const eventType = (name: string, description: string) =>
  builder.objectRef<StreamEvent>(name).implement({
    description,
    fields: (t) => ({
      stream: t.expose("stream", { type: StreamType, description: "Its fields are read anew for each event." }),
      from: t.field({
        type: "Instant",
        nullable: true,
        description: "The time of the first sample that changed. Null if only a derived stream's state did.",
        resolve: ({ range }) => range?.from,
      }),
      to: t.field({
        type: "Instant",
        nullable: true,
        description: "The end of the last interval that changed, or a millisecond after the last such sample.",
        resolve: ({ range }) => range?.to,
      }),
      cursor: t.exposeString("cursor", { description: "Give it as `after` to go on from here." }),
    }),
  });

builder.subscriptionType({
  description: "A slow client gets merged events. One that cannot be told all that changed gets the error `REFETCH`.",
});

const FIELDS = [
  {
    name: "derivationUpdates",
    derived: true,
    type: eventType("DerivationUpdate", "A change to a derived stream."),
    description: "One event for each committed run that changed a matching stream's samples or state.",
  },
  {
    name: "sampleUpdates",
    derived: false,
    type: eventType("SampleUpdate", "A change to a written stream."),
    description: "One event for each commit that wrote or deleted samples of a matching stream, if that changed it.",
  },
];

for (const { name, derived, type, description } of FIELDS) {
  builder.subscriptionField(name, (t) =>
    t.field({
      type,
      description,
      args: {
        template: t.arg.string({ required: false, description: "Only streams of the template with this name." }),
        component: t.arg.string({ required: false, description: "Only streams of components with this id." }),
        stream: t.arg.string({ required: false, description: "Only streams with this name." }),
        after: t.arg.string({ required: false, description: "A cursor: begin with what has changed since." }),
      },
      subscribe: (_, { template = null, component = null, stream = null, after = null }, { engine }) =>
        engine.subscribe({ derived, template, component, stream }, after),
      resolve: (event: StreamEvent | Error, _, { spent }) => {
        // The limits on a request hold for each event.
        Object.assign(spent, nothingSpent());
        if (event instanceof Error) throw event;
        return event;
      },
    }),
  );
}

builder.queryField("updatesCursor", (t) =>
  t.string({
    description: "A cursor for this moment. Ask for it, then read, then subscribe `after` it, and nothing is missed.",
    resolve: (_, __, { engine }) => engine.updatesCursor(),
  }),
);
