import type { Script } from "../language/definitions.ts";
import { builder } from "./builder.ts";

export const ScriptType = builder.objectRef<Script>("Script").implement({
  description: "Code that gives one or more derived streams.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "Unique among its template's scripts." }),
    language: t.exposeString("language", { description: "`js` or `python`." }),
    source: t.exposeString("source", { description: "All that stands between its `$$` marks." }),
    outputs: t.stringList({
      description: "The names of the streams that it gives.",
      resolve: ({ outputs }) => outputs.map(({ name }) => name),
    }),
    page: t.string({
      nullable: true,
      description: "In series mode, the cycle of its pages. Null in row mode.",
      resolve: ({ series }) => series?.page.name,
    }),
    lookBackMs: t.float({ description: "Its `LOOK_BACK`, or 0.", resolve: ({ series }) => series?.lookBackMs ?? 0 }),
    lookAheadMs: t.float({ description: "Its `LOOK_AHEAD`, or 0.", resolve: ({ series }) => series?.lookAheadMs ?? 0 }),
    frames: t.boolean({ description: "Whether it says `FRAMES`.", resolve: ({ series }) => series?.frames ?? false }),
  }),
});
