import type { DdlPlan, Removal } from "../engine/ddl-plan.ts";
import { builder } from "./builder.ts";

const RemovalType = builder.objectRef<Removal>("PlannedRemoval").implement({
  description:
    "A template or column that would be dropped, or a column that would lose its samples by ceasing to be derived.",
  fields: (t) => ({
    template: t.exposeString("template", { description: "The template's name." }),
    column: t.exposeString("column", { nullable: true, description: "Null if the whole template goes." }),
    components: t.exposeInt("components", { description: "All of a template's, or those with samples in the column." }),
    samples: t.exposeFloat("samples", { description: "How many would be deleted, written or derived." }),
  }),
});

const DerivationType = builder.objectRef<DdlPlan["derivations"][number]>("PlannedDerivation").implement({
  description: "A column that would be derived in full.",
  fields: (t) => ({
    template: t.exposeString("template", { description: "The template's name." }),
    column: t.exposeString("column", { description: "The column's name." }),
    isNew: t.exposeBoolean("isNew", { description: "False if it is a derived column already." }),
  }),
});

const PlanType = builder.objectRef<DdlPlan>("DdlPlan").implement({
  description: "What a script of definitions would do now.",
  fields: (t) => ({
    statements: t.exposeInt("statements", { description: "How many statements it has." }),
    removals: t.expose("removals", { type: [RemovalType], description: "A dropped template stands for its columns." }),
    removedCycles: t.exposeStringList("removedCycles", { description: "The names of the cycles that it drops." }),
    removedTimeFilters: t.exposeStringList("removedFilters", {
      description: "The names of the filters that it drops.",
    }),
    derivations: t.expose("derivations", {
      type: [DerivationType],
      description: "What it adds or redefines. Their dependents are then repaired wherever values change.",
    }),
  }),
});

builder.queryField("ddlPlan", (t) =>
  t.field({
    type: PlanType,
    description: "Checks definitions as `ddlApply` would, with the same errors, and applies nothing.",
    args: { sql: t.arg.string({ description: "What `ddlApply` would be given." }) },
    resolve: (_, { sql }, { engine }) => engine.planDdl(sql),
  }),
);
