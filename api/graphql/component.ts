import type { Component } from "../engine/api.ts";
import { builder } from "./builder.ts";
import { connectionOf, loadPage, pageArguments } from "./paging.ts";
import { TemplateType } from "./template.ts";

export const ComponentType = builder.objectRef<Component>("Component");

ComponentType.implement({
  description: "A row of a template: one meter, one customer.",
  fields: (t) => ({
    id: t.exposeString("id", { description: "Unique in its template." }),
    uuid: t.exposeString("uuid", { description: "Unique among all components." }),
    zone: t.exposeString("zone", { description: "Its IANA time zone: its own, else its template's, else UTC." }),
    template: t.expose("template", { type: TemplateType, description: "What declares its streams." }),
  }),
});

const ComponentConnection = connectionOf<Component>(ComponentType);

builder.queryField("components", (t) =>
  t.field({
    type: ComponentConnection,
    description: "Components, oldest first.",
    args: {
      template: t.arg.string({ required: false, description: "Only those of this template." }),
      ...pageArguments,
    },
    resolve: (_, { template, ...page }, { engine }) =>
      loadPage<Component>(
        page,
        (component) => component.key,
        (after, first) => engine.listComponents({ template: template ?? null, after, first }),
      ),
  }),
);

const ComponentsResult = builder.objectRef<number>("ComponentsResult").implement({
  description: "What creating or deleting components did.",
  fields: (t) => ({ count: t.int({ description: "How many were created or deleted.", resolve: (count) => count }) }),
});

const componentArguments = builder.args((t) => ({
  template: t.string({ description: "The name of their template." }),
  ids: t.stringList({ description: "Their ids in that template." }),
}));

builder.mutationFields((t) => ({
  componentsCreate: t.field({
    type: ComponentsResult,
    description: "Creates those of the components that do not exist yet.",
    args: componentArguments,
    resolve: (_, { template, ids }, { engine }) => engine.createComponents(template, ids),
  }),
  componentsDelete: t.field({
    type: ComponentsResult,
    description: "Deletes components with their samples. Links to them become unresolved.",
    args: componentArguments,
    resolve: (_, { template, ids }, { engine }) => engine.deleteComponents(template, ids),
  }),
}));
