import type { Notice, NoticeCause } from "../engine/diagnose/status/api.ts";
import type { Objection } from "../language/definitions.ts";
import { builder } from "./builder.ts";
import { DerivationType } from "./derivation.ts";
import { connectionOf } from "./paging.ts";
import { fleetArguments, loadFleetPage } from "./places.ts";
import { StreamType } from "./stream.ts";

const CauseEnum = builder.enumType("NoticeCause", {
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
    NO_LINK: { value: "noLink", description: "Rows lack a value because a link is missing or has ended." },
    UNKNOWN_TARGET: { value: "unknownTarget", description: "A link names a component that does not exist." },
    NO_VALUE_YET: { value: "noValueYet", description: "Rows are gaps because an input has no value yet." },
    MISSING_KEY: { value: "missingKey", description: "Rows are gaps because a `lookup` does not find its key." },
    CHANGE_IN_WINDOW: {
      value: "changeInWindow",
      description: "A regular input changes inside a window, and `LAST` was only the default.",
    },
    LEFT_OUT_NO_LINK: {
      value: "leftOutNoLink",
      description: "Samples are left out of a fan because a link is missing or has ended.",
    },
    LEFT_OUT_UNKNOWN_TARGET: {
      value: "leftOutUnknownTarget",
      description: "Samples are left out of a fan because a link names a component that does not exist.",
    },
    STRAY_SAMPLE: { value: "stray", description: "The first or last sample lies over a year from the next one." },
  } as const,
});

const NoticeType = builder.objectRef<Notice>("Notice");

NoticeType.implement({
  description: "All the rows or samples of one stream that went wrong for one cause. Removing the cause clears it.",
  fields: (t) => ({
    stream: t.expose("stream", { type: StreamType, description: "Whose rows they are." }),
    cause: t.expose("cause", { type: CauseEnum, description: "What went wrong." }),
    message: t.exposeString("message", { description: "What that means, and what to do." }),
    count: t.exposeFloat("count", { description: "How many rows or samples; for `FAILED`, how many runs in a row." }),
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

builder.objectField(StreamType, "notices", (t) =>
  t.field({
    type: [NoticeType],
    description: "At most one for each cause. A written stream can have some too.",
    resolve: (stream, _, { notices }) => notices.load(stream),
  }),
);

const CauseCount = builder.objectRef<{ cause: NoticeCause; count: number }>("CauseCount").implement({
  description: "How many streams have a notice for one cause.",
  fields: (t) => ({
    cause: t.expose("cause", { type: CauseEnum, description: "The cause." }),
    count: t.exposeInt("count", { description: "How many streams." }),
  }),
});

const DefinitionNotice = builder.objectRef<Objection>("DefinitionNotice").implement({
  description: "A stored definition that would be refused if it were new. It still runs.",
  fields: (t) => ({
    subject: t.exposeString("subject", { description: "What is defined, such as `meter.used`." }),
    message: t.exposeString("message", { description: "What is wrong with it, and what to do." }),
  }),
});

const NoticeConnection = connectionOf<Notice>(NoticeType);

builder.queryFields((t) => ({
  notices: t.field({
    type: NoticeConnection,
    description: "The notices of all streams, by column and then by component.",
    args: {
      cause: t.arg({ type: CauseEnum, required: false, description: "Only those of this cause." }),
      ...fleetArguments,
    },
    resolve: (_, { cause, ...page }, { engine }) =>
      loadFleetPage(page, (request) => engine.listNotices(request, cause)),
  }),
  noticeCounts: t.field({
    type: [CauseCount],
    description: "How many `notices` there are, for each cause that has any.",
    args: { template: fleetArguments.template },
    resolve: (_, { template }, { engine }) => engine.countNotices(template ?? null),
  }),
  definitionNotices: t.field({
    type: [DefinitionNotice],
    description: "The stored definitions, and zones of components, that a check of this release would refuse.",
    resolve: async (_, __, { engine }) => [
      ...(await engine.catalog()).objections,
      ...(await engine.ownZoneObjections()),
    ],
  }),
}));
