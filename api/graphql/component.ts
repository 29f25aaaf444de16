import type { Component } from "../engine/model/nouns.ts";
import { Refusal } from "../errors.ts";
import { builder } from "./builder.ts";
import { loadOrderedPage } from "./ordered-paging.ts";
import { connectionOf, loadPage, pageArguments } from "./paging.ts";
import { TemplateType } from "./template.ts";

export const ComponentType = builder.objectRef<Component>("Component");

ComponentType.implement({
  description: "A row of a template: one meter, one customer.",
  fields: (t) => ({
    id: t.exposeString("id", { description: "Unique in its template." }),
    uuid: t.exposeString("uuid", { description: "Unique among all components." }),
    name: t.exposeString("name", { description: "For people to read. By default, its id." }),
    folder: t.exposeString("folder", { description: "A path such as `/north/depot`. By default, `/`." }),
    zone: t.exposeString("zone", { description: "Its IANA time zone: its own, else its template's, else UTC." }),
    template: t.expose("template", { type: TemplateType, description: "What declares its streams." }),
  }),
});

const ComponentConnection = connectionOf<Component>(ComponentType);

builder.objectField(ComponentConnection, "totalCount", (t) =>
  t.int({ description: "How many match, on all pages.", resolve: (page) => page.count?.() ?? page.edges.length }),
);

const LinkedToInput = builder.inputType("LinkedTo", {
  description: "Selects the components whose link names one target.",
  fields: (t) => ({
    template: t.string({ description: "The target's template." }),
    component: t.string({ description: "The target's id. It need not exist." }),
    link: t.string({ description: "The name of the link column, on the components that are listed." }),
    at: t.field({ type: "Instant", required: false, description: "When the link holds. By default, now." }),
  }),
});

const ComponentOrderInput = builder.inputType("ComponentOrder", {
  description: "Orders components by a stream's latest value. Those with none come last, and ties oldest first.",
  fields: (t) => ({
    stream: t.string({ description: "The column's name." }),
    descending: t.boolean({ defaultValue: false, description: "Whether the greatest comes first." }),
  }),
});

builder.queryField("components", (t) =>
  t.field({
    type: ComponentConnection,
    description: "Components, oldest first unless `orderBy` is given.",
    args: {
      template: t.arg.string({ required: false, description: "Only those of this template." }),
      folder: t.arg.string({ required: false, description: "Only those in or under this folder." }),
      hasOwnZone: t.arg.boolean({
        required: false,
        description: "Only those that have, or lack, a zone of their own.",
      }),
      name: t.arg.string({ required: false, description: "Only those whose name or id holds this text, in any case." }),
      linkedTo: t.arg({ type: LinkedToInput, required: false, description: "Only those linked to this component." }),
      orderBy: t.arg({ type: ComponentOrderInput, required: false, description: "It needs a `template`." }),
      ...pageArguments,
      skip: t.arg.int({ defaultValue: 0, description: "How many to leave out at the start. Not with `orderBy`." }),
    },
    async resolve(_, { first, after, skip, orderBy, ...filters }, { engine }) {
      if (skip < 0) throw new Refusal("BAD_VALUE", `\`skip\` is ${skip}; give 0 or more`);
      if (skip > 0 && orderBy) throw new Refusal("BAD_VALUE", "`skip` cannot go with `orderBy`; page with `after`");
      const search = { ...filters, template: filters.template ?? null };
      const page = orderBy
        ? await loadOrderedPage({ first, after }, async (after, first) => {
            const ranked = await engine.rankComponents({ ...search, ...orderBy, after, first });
            return ranked.map(({ component, rank }) => ({ node: component, rank }));
          })
        : await loadPage<Component>(
            { first, after },
            (component) => component.key,
            (after, first) => engine.listComponents({ ...search, after, first, skip }),
          );
      return { ...page, count: () => engine.countComponents(search) };
    },
  }),
);

builder.queryField("component", (t) =>
  t.field({
    type: ComponentType,
    nullable: true,
    description: "Null if the template or the component does not exist.",
    args: {
      template: t.arg.string({ description: "The name of its template." }),
      id: t.arg.string({ description: "Its id in that template." }),
    },
    resolve: (_, { template, id }, { engine }) => engine.findComponent(template, id),
  }),
);

const ComponentUpdateInput = builder.inputType("ComponentUpdate", {
  description: "New settings for one component. What is left out stays as it is, and null restores the default.",
  fields: (t) => ({
    id: t.string({ description: "The component, which must exist." }),
    name: t.string({ required: false, description: "For people to read." }),
    folder: t.string({ required: false, description: "A path such as `/north/depot`." }),
    zone: t.string({ required: false, description: "An IANA zone. Refused if written interval samples would move." }),
  }),
});

export const ComponentsResult = builder.objectRef<number>("ComponentsResult").implement({
  description: "What a mutation of components did.",
  fields: (t) => ({
    count: t.int({ description: "How many were created, updated or deleted.", resolve: (count) => count }),
  }),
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
  componentsUpdate: t.field({
    type: ComponentsResult,
    description: "Sets names, folders and zones, and re-derives what they affect.",
    args: {
      template: componentArguments.template,
      updates: t.arg({ type: [ComponentUpdateInput], description: "Applied in order." }),
    },
    resolve: (_, { template, updates }, { engine }) => engine.updateComponents(template, updates),
  }),
  componentsDelete: t.field({
    type: ComponentsResult,
    description: "Deletes components with their samples. Links to them become unresolved.",
    args: componentArguments,
    resolve: (_, { template, ids }, { engine }) => engine.deleteComponents(template, ids),
  }),
}));
