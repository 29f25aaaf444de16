import type {
  ExplainedLink,
  ExplainedLookup,
  ExplainedMember,
  ExplainedPart,
  ExplainedVariable,
  Explanation,
} from "../engine/diagnose/inspect/api.ts";
import { MAX_PAGE_SIZE } from "../limits.ts";
import type { Range } from "../time/ranges.ts";
import { finiteOrNull } from "../time/ranges.ts";
import { builder } from "./builder.ts";
import { ComponentType } from "./component.ts";
import { DerivationType } from "./derivation.ts";
import { checkFirst } from "./paging.ts";
import { ReferenceLoadType } from "./reference.ts";
import { StreamType } from "./stream.ts";

const WindowType = builder.objectRef<Range>("ExplainedWindow").implement({
  description: "One window of a variable.",
  fields: (t) => ({
    from: t.expose("from", { type: "Instant", description: "Its start." }),
    to: t.expose("to", { type: "Instant", description: "Its end." }),
  }),
});

const LinkType = builder.objectRef<ExplainedLink>("ExplainedLink").implement({
  description: "A stretch of time in which a link holds one target.",
  fields: (t) => ({
    stream: t.expose("stream", { type: StreamType, description: "The link." }),
    target: t.expose("target", { type: ComponentType, description: "What it points at." }),
    from: t.field({
      type: "Instant",
      nullable: true,
      description: "Since when.",
      resolve: ({ from }) => finiteOrNull(from),
    }),
    to: t.field({
      type: "Instant",
      nullable: true,
      description: "Null if it holds.",
      resolve: ({ to }) => finiteOrNull(to),
    }),
  }),
});

const FillType = builder.objectRef<NonNullable<ExplainedMember["filledFrom"]>>("ExplainedFill").implement({
  description: "Where a filled value came from.",
  fields: (t) => ({
    sample: t.expose("sample", {
      type: "Instant",
      nullable: true,
      description: "The time of the last sample behind it; null where a point's first value covers earlier time.",
    }),
    window: t.expose("window", { type: WindowType, nullable: true, description: "The earlier window, if any." }),
  }),
});

const MemberType = builder.objectRef<ExplainedMember>("ExplainedMember").implement({
  description: "What one target gave a variable in one row.",
  fields: (t) => ({
    stream: t.expose("stream", { type: StreamType, description: "What was read." }),
    value: t.expose("value", { type: "JSON", nullable: true, description: "Its value, rolled up and filled." }),
    former: t.exposeBoolean("former", { description: "Whether it was linked in the window, but not at its end." }),
    counted: t.exposeBoolean("counted", { description: "False for a former member that the `FAN` leaves out." }),
    filledFrom: t.expose("filledFrom", { type: FillType, nullable: true, description: "Null unless it was filled." }),
    links: t.expose("links", { type: [LinkType], description: "The links that lead to it, hop by hop." }),
    notes: t.exposeStringList("notes", {
      description: "Sentences on what was shared by time, and on the readings that a counter's rules applied to.",
    }),
    gap: t.exposeString("gap", { nullable: true, description: "Why it has no value." }),
  }),
});

const VariableType = builder.objectRef<ExplainedVariable>("ExplainedVariable").implement({
  description: "One variable in one row.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "Its name in the formula." }),
    window: t.expose("window", { type: WindowType, nullable: true, description: "What it read, after its `OFFSET`." }),
    value: t.expose("value", { type: "JSON", nullable: true, description: "What the formula saw." }),
    defaulted: t.exposeBoolean("defaulted", { description: "Whether its `DEFAULT` stood in for its members." }),
    members: t.expose("members", { type: [MemberType], description: "Its members, and then its former ones." }),
    memberCount: t.exposeInt("memberCount", { description: "How many of those there are, listed or not." }),
    gap: t.exposeString("gap", { nullable: true, description: "Why it is null, or needed its `DEFAULT`." }),
  }),
});

const LookupType = builder.objectRef<ExplainedLookup>("ExplainedLookup").implement({
  description: "One call of `lookup`.",
  fields: (t) => ({
    map: t.exposeString("map", { description: "The reference map." }),
    key: t.exposeString("key", { description: "The key that it asked for." }),
    at: t.expose("at", { type: "Instant", description: "The time that it asked about." }),
    value: t.expose("value", { type: "JSON", nullable: true, description: "What it found." }),
    load: t.expose("load", { type: ReferenceLoadType, nullable: true, description: "Null before the first load." }),
  }),
});

const PartType = builder.objectRef<ExplainedPart>("ExplainedPart").implement({
  description: "A part of the formula in one row.",
  fields: (t) => ({
    text: t.exposeString("text", { description: "As it is written." }),
    value: t.expose("value", { type: "JSON", nullable: true, description: "Its value." }),
    fault: t.exposeBoolean("fault", { description: "Whether it has no finite value, as after a division by zero." }),
  }),
});

const ExplanationType = builder.objectRef<Explanation>("Explanation").implement({
  description: "How one row got its value, or why it has none.",
  fields: (t) => ({
    time: t.expose("time", { type: "Instant", nullable: true, description: "The row's time; null if there is none." }),
    end: t.expose("end", { type: "Instant", nullable: true, description: "The end of its interval, if it has one." }),
    value: t.expose("value", { type: "JSON", nullable: true, description: "Null for a gap." }),
    gap: t.exposeString("gap", { nullable: true, description: "Why it is a gap, in one sentence." }),
    variables: t.expose("variables", { type: [VariableType], description: "What the formula read." }),
    lookups: t.expose("lookups", { type: [LookupType], description: "What it looked up, and in which loads." }),
    parts: t.expose("parts", { type: [PartType], description: "Its parts other than literals, inner ones first." }),
  }),
});

builder.objectField(DerivationType, "explain", (t) =>
  t.field({
    type: ExplanationType,
    description: "Opens one row, evaluated now from the stored inputs.",
    args: {
      at: t.arg({ type: "Instant", description: "A time in the row. A regular stream gives its last row up to then." }),
      first: t.arg.int({ defaultValue: 100, description: `Members to list per variable, at most ${MAX_PAGE_SIZE}.` }),
    },
    resolve: ({ stream }, { at, first }, { engine, spent }) =>
      engine.explain(stream, at, checkFirst(first, MAX_PAGE_SIZE), spent),
  }),
);
