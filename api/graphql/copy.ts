import { builder } from "./builder.ts";
import { ComponentsResult } from "./component.ts";

const NewIdInput = builder.inputType("NewId", {
  description: "The id that one component's copy is to have.",
  fields: (t) => ({
    template: t.string({ description: "The name of its template." }),
    id: t.string({ description: "The original's id." }),
    newId: t.string({ description: "The copy's id." }),
  }),
});

const copyArguments = builder.args((t) => ({
  withSamples: t.boolean({
    defaultValue: false,
    description: "Whether to copy all written samples. Links and points are copied either way.",
  }),
}));

builder.mutationFields((t) => ({
  componentCopy: t.field({
    type: ComponentsResult,
    description: "Copies a component with its name and zone. The copy's derived streams are derived anew.",
    args: {
      template: t.arg.string({ description: "The name of its template." }),
      id: t.arg.string({ description: "The original's id." }),
      newId: t.arg.string({ description: "The copy's id, which must be free." }),
      folder: t.arg.string({ required: false, description: "The copy's folder. By default, the original's." }),
      ...copyArguments,
    },
    resolve: (_, request, { engine }) => engine.copyComponent(request),
  }),
  folderCopy: t.field({
    type: ComponentsResult,
    description: "Copies every component in or under a folder. Links between them point at the copies.",
    args: {
      folder: t.arg.string({ description: "The folder to copy." }),
      newFolder: t.arg.string({ description: "The folder that takes its place in the copies' paths." }),
      idPrefix: t.arg.string({ defaultValue: "", description: "Goes before each original's id to give its copy's." }),
      idSuffix: t.arg.string({ defaultValue: "", description: "Goes after each original's id to give its copy's." }),
      newIds: t.arg({ type: [NewIdInput], defaultValue: [], description: "Ids that take no prefix or suffix." }),
      ...copyArguments,
    },
    resolve: (_, request, { engine }) => engine.copyFolder(request),
  }),
}));
