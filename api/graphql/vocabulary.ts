import type { FormulaFunction } from "../language/formula/declaration.ts";
import { FUNCTIONS, usageOf } from "../language/formula/functions.ts";
import { DDL_WORDS } from "../language/vocabulary.ts";
import { builder } from "./builder.ts";

const FunctionType = builder.objectRef<FormulaFunction>("FormulaFunction").implement({
  description: "A function that formulas can call.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "A formula may write it in any case." }),
    family: t.exposeString("family", { description: "Its heading in the reference." }),
    usage: t.string({ description: "How a call is written: `round(x[, digits])`.", resolve: usageOf }),
    summary: t.exposeString("summary", { description: "What it gives, in Markdown." }),
  }),
});

const VocabularyType = builder.objectRef<object>("Vocabulary").implement({
  description: "The words of the language.",
  fields: (t) => ({
    keywords: t.stringList({
      description: "The DDL's keywords, types, rollups, fans, units and weekdays, in capitals. None is reserved.",
      resolve: () => [...DDL_WORDS],
    }),
    functions: t.field({ type: [FunctionType], description: "By family.", resolve: () => [...FUNCTIONS] }),
  }),
});

builder.queryField("vocabulary", (t) =>
  t.field({ type: VocabularyType, description: "What an editor can highlight and complete.", resolve: () => ({}) }),
);
