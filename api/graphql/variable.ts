import type { ResolvedTarget } from "../engine/diagnose/status/api.ts";
import type { Stream } from "../engine/model/nouns.ts";
import type { Variable } from "../language/definitions.ts";
import { sourceDdl } from "../language/variable-ddl.ts";
import { clip, normalize, type Range } from "../time/ranges.ts";
import { builder } from "./builder.ts";
import { DerivationType } from "./derivation.ts";
import { checkSlice, sliceArguments } from "./places.ts";
import { rangeOf } from "./sample.ts";
import { StreamType } from "./stream.ts";

const bounded = (time: number) => (Number.isFinite(time) ? time : null);

const LinkedRange = builder.objectRef<Range>("LinkedRange").implement({
  description: "A stretch of time in which a path leads to a target.",
  fields: (t) => ({
    from: t.field({
      type: "Instant",
      nullable: true,
      description: "Null if it always has.",
      resolve: ({ from }) => bounded(from),
    }),
    to: t.field({
      type: "Instant",
      nullable: true,
      description: "Null if it has no end.",
      resolve: ({ to }) => bounded(to),
    }),
  }),
});

const TargetType = builder.objectRef<ResolvedTarget>("Target").implement({
  description: "A stream that a variable reads.",
  fields: (t) => ({
    stream: t.expose("stream", { type: StreamType, description: "What is read." }),
    ranges: t.field({
      type: [LinkedRange],
      description: "When it is a member, oldest first.",
      args: {
        from: t.arg({ type: "Instant", required: false, description: "Cuts off what is earlier." }),
        to: t.arg({ type: "Instant", required: false, description: "Cuts off all from this time on." }),
        gapMs: t.arg.float({ defaultValue: 0, description: "Joins ranges at most this far apart, as for a chart." }),
      },
      resolve: ({ spans }, { from, to, gapMs }) => normalize(clip(spans, rangeOf(from, to)), gapMs),
    }),
  }),
});

const VariableType = builder.objectRef<{ stream: Stream; variable: Variable }>("Variable").implement({
  description: "A variable of a formula, on one component. Its options are given with their defaults applied.",
  fields: (t) => ({
    name: t.string({ description: "As the formula names it.", resolve: ({ variable }) => variable.name }),
    source: t.string({
      description: "As DDL, such as `VIA meter(customerId).kwh`. Resolution SQL is given as its chain.",
      resolve: ({ variable }) => sourceDdl(variable),
    }),
    cycle: t.string({
      nullable: true,
      description: "The cycle of its windows, if it has any.",
      resolve: ({ variable }) => variable.cycle?.name,
    }),
    function: t.string({
      description: "What rolls a target up over a window; `LAST` where the input is read as it is.",
      resolve: ({ variable }) => variable.function,
    }),
    perMs: t.float({
      nullable: true,
      description: "The `PER` of an `INTEGRAL`, in milliseconds.",
      resolve: ({ variable }) => variable.perMs,
    }),
    fan: t.string({ description: "What combines its targets.", resolve: ({ variable }) => variable.fan }),
    requireAll: t.boolean({
      description: "Whether every member must have a value.",
      resolve: ({ variable }) => variable.requireAll,
    }),
    fillForward: t.boolean({
      description: "Whether an earlier value stands in for a missing one.",
      resolve: ({ variable }) => variable.fillForward,
    }),
    spread: t.boolean({
      description: "Whether its steps or intervals are shared out over the time that they cover.",
      resolve: ({ variable }) => variable.spread !== null,
    }),
    maxAgeMs: t.float({
      nullable: true,
      description: "Its `MAX_AGE`, in milliseconds.",
      resolve: ({ variable }) => variable.maxAgeMs,
    }),
    offset: t.int({ description: "Its `OFFSET`: 0 or less.", resolve: ({ variable }) => 0 - variable.lag }),
    timeFilter: t.string({
      nullable: true,
      description: "The name of its `TIME_FILTER`.",
      resolve: ({ variable }) => variable.filter?.name,
    }),
    default: t.field({
      type: "JSON",
      nullable: true,
      description: "Its `DEFAULT`. A boolean is 0 or 1, and a time is epoch milliseconds.",
      resolve: ({ variable }) => variable.default,
    }),
    targets: t.field({
      type: [TargetType],
      description: "What it reads at any time, oldest component first.",
      args: {
        from: t.arg({ type: "Instant", required: false, description: "Only members at this time or later." }),
        to: t.arg({ type: "Instant", required: false, description: "Only members before this time." }),
        ...sliceArguments,
      },
      resolve: async (own, { from, to, ...slice }, { targets }) =>
        (await targets.load({ ...own, ...checkSlice(slice), range: rangeOf(from, to) })).targets,
    }),
    targetCount: t.int({
      description: "How many targets it has in all.",
      resolve: async (own, _, { targets }) => (await targets.load({ ...own, skip: 0, first: 0 })).count,
    }),
    unresolved: t.string({
      nullable: true,
      description: "Why it has no target, or has lost its last to a link that names no component; and what to do.",
      resolve: (own, _, { unresolved }) => unresolved.load(own),
    }),
  }),
});

builder.objectField(DerivationType, "variables", (t) =>
  t.field({
    type: [VariableType],
    description: "In the order of their declaration.",
    resolve: ({ stream, definition }) => definition.variables.map((variable) => ({ stream, variable })),
  }),
);
