import type { Template } from "../language/definitions.ts";
import { builder } from "./builder.ts";
import { ColumnType } from "./column.ts";
import { connectionOf, loadPage, pageArguments } from "./paging.ts";

export const TemplateType = builder.objectRef<Template>("Template");

TemplateType.implement({
  description: "A table: it declares the streams of its components.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "Case-sensitive." }),
    zone: t.exposeString("zone", { nullable: true, description: "The IANA time zone that it names, if any." }),
    anchorYear: t.exposeInt("anchorYear", {
      description: "Its `ANCHOR_YEAR`: the year whose offset places cycles shorter than a day with the default anchor.",
    }),
    autoCreate: t.exposeBoolean("autoCreate", { description: "Whether the first write to a component creates it." }),
    earliest: t.expose("earliest", {
      type: "Instant",
      nullable: true,
      description: "Its `EARLIEST`, if it has one: samples before this time are refused.",
    }),
    ahead: t.exposeString("ahead", {
      nullable: true,
      description: "Its `AHEAD`, if it has one: how far ahead of the clock a sample may be, as an ISO 8601 duration.",
    }),
    ddl: t.exposeString("ddl", { description: "The `CREATE TABLE` statement that gives it as it is now." }),
    componentCount: t.int({
      description: "How many components it has.",
      resolve: ({ name }, _, { engine }) => engine.countComponents({ template: name }),
    }),
    columns: t.field({
      type: [ColumnType],
      description: "In the order of their declaration.",
      resolve: (template) => [...template.columns.values()],
    }),
  }),
});

const TemplateConnection = connectionOf<Template>(TemplateType);

builder.queryFields((t) => ({
  template: t.field({
    type: TemplateType,
    nullable: true,
    description: "Null if there is none of that name.",
    args: { name: t.arg.string({ description: "Case-sensitive." }) },
    resolve: async (_, { name }, { engine }) => (await engine.catalog()).templates.get(name),
  }),
  templates: t.field({
    type: TemplateConnection,
    description: "Every template, oldest first.",
    args: pageArguments,
    resolve: (_, page, { engine }) =>
      loadPage<Template>(
        page,
        (template) => template.id,
        async (after, count) =>
          [...(await engine.catalog()).templates.values()]
            .filter((template) => template.id > (after ?? 0))
            .sort((a, b) => a.id - b.id)
            .slice(0, count),
      ),
  }),
}));

const DdlResult = builder.objectRef<number>("DdlResult").implement({
  description: "What a script of definitions did.",
  fields: (t) => ({ statements: t.int({ description: "How many statements it had.", resolve: (count) => count }) }),
});

builder.mutationField("ddlApply", (t) =>
  t.field({
    type: DdlResult,
    description: "Applies definitions in one transaction, and re-derives what they affect.",
    args: { sql: t.arg.string({ description: "`CREATE`, `ALTER` and `DROP` statements, separated by semicolons." }) },
    resolve: (_, { sql }, { engine }) => engine.applyDdl(sql),
  }),
);
