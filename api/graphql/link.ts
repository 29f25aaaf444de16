import type { LinkSpan, LinkSpansRequest } from "../engine/query/links.ts";
import { builder } from "./builder.ts";
import { ComponentType } from "./component.ts";
import type { Context } from "./context.ts";
import { loadOrderedPage } from "./ordered-paging.ts";
import { connectionOf, pageArguments } from "./paging.ts";
import { rangeOf } from "./sample.ts";
import { StreamType } from "./stream.ts";

const LinkPeriodType = builder.objectRef<LinkSpan>("LinkPeriod");

LinkPeriodType.implement({
  description: "A stretch of time in which a link holds one target. It is given whole, not cut to the range asked for.",
  fields: (t) => ({
    source: t.expose("source", { type: ComponentType, description: "The component that holds the link." }),
    target: t.exposeString("target", { description: "The id or UUID, as it was written." }),
    component: t.expose("component", { type: ComponentType, nullable: true, description: "The target, if it exists." }),
    from: t.field({
      type: "Instant",
      nullable: true,
      description: "Null for a point's first value, which covers all earlier time.",
      resolve: ({ from }) => (Number.isFinite(from) ? from : null),
    }),
    to: t.field({
      type: "Instant",
      nullable: true,
      description: "Null if it has no end.",
      resolve: ({ to }) => (Number.isFinite(to) ? to : null),
    }),
  }),
});

const LinkPeriodConnection = connectionOf<LinkSpan>(LinkPeriodType);

const historyArguments = builder.args((t) => ({
  from: t.field({ type: "Instant", required: false, description: "Only periods that end after this." }),
  to: t.field({ type: "Instant", required: false, description: "Only periods that begin before this." }),
  ...pageArguments,
}));

function loadHistory(
  { linkSpans }: Context,
  link: Pick<LinkSpansRequest, "direction" | "component" | "template" | "link">,
  { from, to, ...page }: { from?: number | null; to?: number | null; first: number; after?: string | null },
) {
  return loadOrderedPage(page, async (rank, first) => {
    // A cursor holds JSON, in which an open end is null.
    const after = rank && { to: typeof rank.value === "number" ? rank.value : Infinity, component: rank.key };
    const spans = await linkSpans.load({ ...link, range: rangeOf(from, to), after, first });
    return spans.map((node) => ({ node, rank: { value: node.to, key: node.source.key } }));
  });
}

builder.objectField(StreamType, "linkHistory", (t) =>
  t.field({
    type: LinkPeriodConnection,
    nullable: true,
    description: "What it has been linked to, oldest first. Null unless the stream is a link.",
    args: historyArguments,
    resolve: ({ component, column }, page, context) =>
      column.references &&
      loadHistory(
        context,
        { direction: "forward", component, template: column.template.name, link: column.name },
        page,
      ),
  }),
);

builder.objectField(ComponentType, "linkedFrom", (t) =>
  t.field({
    type: LinkPeriodConnection,
    description:
      "The periods in which other components were linked to it, by their end: those that still hold come last.",
    args: {
      template: t.arg.string({ description: "The template that holds the link." }),
      link: t.arg.string({ description: "The link column's name." }),
      ...historyArguments,
    },
    resolve: (component, { template, link, ...page }, context) =>
      loadHistory(context, { direction: "reverse", component, template, link }, page),
  }),
);
