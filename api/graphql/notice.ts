import type { Notice } from "../engine/status/api.ts";
import { builder } from "./builder.ts";
import { DerivationType } from "./derivation.ts";
import { connectionOf } from "./paging.ts";
import { fleetArguments, loadFleetPage } from "./places.ts";
import { StreamType } from "./stream.ts";

const NoticeCause = builder.enumType("NoticeCause", {
  description: "What went wrong.",
  values: {
    FAILED: { value: "failed", description: "The stream has failed; the message is its error." },
    SEVERAL_MEMBERS: { value: "severalMembers", description: "A variable with no `FAN` had several members." },
    NOT_FINITE: {
      value: "notFinite",
      description: "A division by zero, a result that is not finite, or a `LONG` beyond 2^53.",
    },
    MISFIT: { value: "misfit", description: "A result outside the column's type, `MIN`, `MAX` or `VALUES`." },
    UNPROMOTED: { value: "unpromoted", description: "An input sample of an earlier type that does not promote." },
    COUNTER_GLITCH: { value: "counterGlitch", description: "A counter spiked or dipped, and came back." },
    COUNTER_CORRECTION: {
      value: "counterCorrection",
      description: "A counter fell a little, which counts as a negative step.",
    },
    BEFORE_FIRST_LOAD: { value: "beforeFirstLoad", description: "A `lookup` before its map's first load." },
    COUNTER_EXCHANGE: { value: "counterExchange", description: "A counter jumped as if its meter had been exchanged." },
    SHARED_INTERVAL: { value: "sharedInterval", description: "A long interval was shared by time among its holders." },
  } as const,
});

const NoticeType = builder.objectRef<Notice>("Notice");

NoticeType.implement({
  description: "All the rows of one stream that went wrong for one cause. A repair that removes the cause clears it.",
  fields: (t) => ({
    stream: t.expose("stream", { type: StreamType, description: "Whose rows they are." }),
    cause: t.expose("cause", { type: NoticeCause, description: "What went wrong." }),
    message: t.exposeString("message", { description: "What that means, and what to do." }),
    count: t.exposeFloat("count", { description: "How many rows; for `FAILED`, how many runs in a row." }),
    from: t.expose("from", {
      type: "Instant",
      nullable: true,
      description: "The first row's time. Null if a failure has no known start.",
    }),
    to: t.expose("to", {
      type: "Instant",
      nullable: true,
      description: "The last row's end. Null if a failure has no known end.",
    }),
  }),
});

builder.objectField(DerivationType, "notices", (t) =>
  t.field({
    type: [NoticeType],
    description: "At most one for each cause.",
    resolve: ({ stream }, _, { notices }) => notices.load(stream),
  }),
);

const NoticeConnection = connectionOf<Notice>(NoticeType);

builder.queryField("notices", (t) =>
  t.field({
    type: NoticeConnection,
    description: "The notices of all streams, by column and then by component.",
    args: fleetArguments,
    resolve: (_, page, { engine }) => loadFleetPage(page, engine.listNotices),
  }),
);
