import { counted } from "../counted.ts";
import type { DdlPlan, Removal } from "../engine/write/ddl-plan.ts";
import { builder } from "./builder.ts";

const CauseEnum = builder.enumType("RemovalCause", {
  description: "Why samples would be lost.",
  values: {
    DROPPED: { description: "Their template or column is dropped." },
    NO_LONGER_DERIVED: { description: "Their column ceases to be derived." },
    EFFECTIVE: { description: "They are derived rows before a later `EFFECTIVE`. Dependents lose what came of them." },
    TYPE: {
      description: "They do not promote to their column's new type. They stay, but are gaps to formulas and rollups.",
    },
  },
});

function summaryOf({ cause, template, column, components, samples }: Removal): string {
  const [name, holders] = [`${template}.${column}`, counted(components, "component")];
  if (column === null) return `the table ${template}, with ${holders} and ${counted(samples, "sample")}`;
  if (cause === "EFFECTIVE")
    return `the rows of ${name} before its new EFFECTIVE time: ${counted(samples, "row")} on ${holders}`;
  const counts = `${counted(samples, "sample")} on ${holders}`;
  if (cause === "TYPE") return `the samples of ${name} that its new type hides from formulas and rollups: ${counts}`;
  return `the column ${name} as stored: ${counts}`;
}

const RemovalType = builder.objectRef<Removal>("PlannedRemoval").implement({
  description: "A template or column that would be dropped, or samples that a column would lose.",
  fields: (t) => ({
    cause: t.expose("cause", { type: CauseEnum, description: "What in the script does it." }),
    summary: t.string({ description: "All of this in words, to show to a person.", resolve: summaryOf }),
    template: t.exposeString("template", { description: "The template's name." }),
    column: t.exposeString("column", { nullable: true, description: "Null if the whole template goes." }),
    components: t.exposeInt("components", { description: "All of a template's, or those that lose samples." }),
    samples: t.exposeFloat("samples", { description: "How many would be lost, written or derived." }),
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
