import type { Folder } from "../engine/query/queries.ts";
import { builder } from "./builder.ts";
import { loadOrderedPage } from "./ordered-paging.ts";
import { connectionOf, pageArguments } from "./paging.ts";

const FolderType = builder.objectRef<Folder>("Folder");

FolderType.implement({
  description: "A folder exists while a component is in or under it.",
  fields: (t) => ({
    path: t.exposeString("path", { description: "From the root, such as `/north/depot`." }),
    componentCount: t.exposeInt("componentCount", { description: "How many components are in or under it." }),
  }),
});

const FolderConnection = connectionOf<Folder>(FolderType);

builder.queryField("folders", (t) =>
  t.field({
    type: FolderConnection,
    description: "The folders directly under one, in the order of their paths' code points.",
    args: {
      parent: t.arg.string({ defaultValue: "/", description: "The folder to look in." }),
      template: t.arg.string({ required: false, description: "Counts only the components of this template." }),
      ...pageArguments,
    },
    resolve: (_, { parent, template, ...page }, { engine }) =>
      loadOrderedPage(page, async (rank, first) => {
        const after = rank && String(rank.value);
        const folders = await engine.listFolders({ template: template ?? null, folder: parent, after, first });
        return folders.map((node) => ({ node, rank: { value: node.path, key: 0 } }));
      }),
  }),
);
