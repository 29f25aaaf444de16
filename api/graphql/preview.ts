import type { Preview } from "../engine/diagnose/inspect/api.ts";
import { take } from "../engine/model/allowance.ts";
import {
  MAX_DRILL_ROWS,
  MAX_PREVIEW_COMPONENTS,
  MAX_PRINTED_LENGTH,
  MAX_PRINTED_LINES,
  MAX_VARIABLES,
} from "../limits.ts";
import { builder } from "./builder.ts";
import { ComponentType } from "./component.ts";
import { DrillPageType, rowArguments } from "./drill.ts";
import { checkFirst } from "./paging.ts";
import { rangeOf } from "./sample.ts";

const PrintedType = builder.objectRef<Preview["printed"][number]>("PrintedLine").implement({
  description: "What a script gave to one call of `print`.",
  fields: (t) => ({
    time: t.expose("time", { type: "Instant", description: "The row's time, or the page's start." }),
    text: t.exposeString("text", { description: `At most ${MAX_PRINTED_LENGTH} characters.` }),
  }),
});

const PreviewType = builder.objectRef<Preview>("Preview").implement({
  description: "What an unsaved column would hold on one component. The counts cover this page of rows.",
  fields: (t) => ({
    component: t.expose("component", { type: ComponentType, description: "Whose rows they are." }),
    rows: t.expose("rows", { type: DrillPageType, description: "The rows under the new definition." }),
    stored: t.expose("stored", { type: "Values", description: "What is stored now at each row's time, or null." }),
    changed: t.exposeInt("changed", { description: "Stored samples that would get another value." }),
    added: t.exposeInt("added", { description: "Samples that would be new." }),
    removed: t.exposeInt("removed", { description: "Stored samples whose row would be a gap, or not exist." }),
    printed: t.expose("printed", { type: [PrintedType], description: `A script's first ${MAX_PRINTED_LINES} lines.` }),
    warnings: t.exposeStringList("warnings", {
      description: "Empty inputs, outputs that were never assigned, and rows that differ with a longer `LOOK_BACK`.",
    }),
    error: t.exposeString("error", { nullable: true, description: "Why the script failed. There are then no rows." }),
  }),
});

builder.queryField("preview", (t) =>
  t.field({
    type: [PreviewType],
    description: "Evaluates one derived column as if the DDL had been applied. Nothing is stored.",
    args: {
      sql: t.arg.string({ description: "DDL that adds or alters the column, and changes nothing that it reads." }),
      template: t.arg.string({ description: "The column's template." }),
      stream: t.arg.string({ description: "The column's name." }),
      components: t.arg.stringList({ description: `The ids of at most ${MAX_PREVIEW_COMPONENTS} components.` }),
      ...rowArguments,
    },
    resolve: (_, { from, to, first, ...request }, { engine, spent }) => {
      const components = Math.min(request.components.length || 1, MAX_PREVIEW_COMPONENTS);
      checkFirst(first, Math.ceil(MAX_DRILL_ROWS / components), "each component's share of MAX_DRILL_ROWS");
      take(spent, first * components * (1 + MAX_VARIABLES));
      return engine.preview({ ...request, range: rangeOf(from, to), first, taken: spent });
    },
  }),
);
