import { javascriptLanguage } from "@codemirror/lang-javascript";
import { pythonLanguage } from "@codemirror/lang-python";
import type { Extension, Range } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { classHighlighter, highlightTree } from "@lezer/highlight";
import type { DefinitionsQuery } from "./operations.generated.ts";
import { NAME, regionsOf } from "./regions.ts";

const PARSERS = { js: javascriptLanguage.parser, python: pythonLanguage.parser };
const TOKENS = new RegExp(String.raw`("(?:[^"\\]|\\.)*"?)|(\d[\d.]*(?:[eE][+-]?\d+)?)|${NAME}`, "gu");

export function highlighting({ vocabulary, templates }: DefinitionsQuery): Extension {
  const keywords = new Set(vocabulary.keywords);
  const functions = new Set(vocabulary.functions.map(({ name }) => name.toUpperCase()));
  // No keyword is reserved, so a column may be called `hours`.
  const names = new Set(templates.nodes.flatMap((table) => [table, ...table.columns].map(({ name }) => name)));

  function classOf({ 0: token, 1: text, 2: number, index, input }: RegExpExecArray, isFormula: boolean): string | null {
    if (text || number) return text ? "tok-string" : "tok-number";
    if (!isFormula) return keywords.has(token.toUpperCase()) && !names.has(token) ? "tok-keyword" : null;
    return functions.has(token.toUpperCase()) && input[index + token.length] === "(" ? "tok-function" : null;
  }

  return EditorView.decorations.compute(["doc"], ({ doc }) => {
    const sql = doc.toString();
    const marks: Range<Decoration>[] = [];
    for (const { kind, from, to } of regionsOf(sql)) {
      const source = sql.slice(from, to);
      const mark = (start: number, end: number, name: string | null) => {
        if (name && start < end) marks.push(Decoration.mark({ class: name }).range(from + start, from + end));
      };
      if (kind === "js" || kind === "python") highlightTree(PARSERS[kind].parse(source), classHighlighter, mark);
      else if (kind === "ddl" || kind === "formula") {
        if (kind === "formula") mark(0, source.length, "tok-formula");
        for (const token of source.matchAll(TOKENS)) {
          mark(token.index, token.index + token[0].length, classOf(token, kind === "formula"));
        }
      } else mark(0, source.length, kind === "comment" ? "tok-comment" : "tok-string");
    }
    return Decoration.set(marks, true);
  });
}
