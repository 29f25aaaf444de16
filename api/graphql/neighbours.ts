// A stream and its derivation both lead to the streams that it reads and that read it.
import type { Stream } from "../engine/model/nouns.ts";
import { builder } from "./builder.ts";
import { DerivationType } from "./derivation.ts";
import { checkSlice, sliceArguments } from "./places.ts";
import { StreamType } from "./stream.ts";

function addNeighbours<Parent>(
  type: ReturnType<typeof builder.objectRef<Parent>>,
  streamOf: (parent: Parent) => Stream,
) {
  builder.objectFields(type, (t) => ({
    precedents: t.field({
      type: [StreamType],
      description:
        "The streams that its variables read at any time, apart from its own past. None for a written stream.",
      args: sliceArguments,
      resolve: (parent, slice, { precedents }) => precedents.load({ stream: streamOf(parent), ...checkSlice(slice) }),
    }),
    dependents: t.field({
      type: [StreamType],
      description: "The streams that have it among their precedents.",
      args: sliceArguments,
      resolve: (parent, slice, { dependents }) => dependents.load({ stream: streamOf(parent), ...checkSlice(slice) }),
    }),
  }));
}

addNeighbours(StreamType, (stream) => stream);
addNeighbours(DerivationType, ({ stream }) => stream);
