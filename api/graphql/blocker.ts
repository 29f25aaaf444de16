import type { Blocker } from "../engine/diagnose/status/api.ts";
import { builder } from "./builder.ts";
import { DerivationType } from "./derivation.ts";
import { StreamType } from "./stream.ts";

const BlockerType = builder.objectRef<Blocker>("Blocker").implement({
  description: "The root cause of a derived stream's being stuck.",
  fields: (t) => ({
    stream: t.expose("stream", {
      type: StreamType,
      description: "Where the cause lies: itself, or a precedent at any depth.",
    }),
    message: t.exposeString("message", { description: "What is wrong, and what to do." }),
  }),
});

builder.objectField(DerivationType, "blocker", (t) =>
  t.field({
    type: BlockerType,
    nullable: true,
    description: "Null when nothing is in the way.",
    resolve: ({ stream }, _, { blockers }) => blockers.load(stream),
  }),
);
