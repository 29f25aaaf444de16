import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, type EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError } from "../api/client.ts";
import { completion } from "./completion.ts";
import { highlighting } from "./highlighting.ts";
import type { DefinitionsQuery } from "./operations.generated.ts";
import { theme } from "./theme.ts";

const language = new Compartment();

/** Left to the browser, typing over a selection keeps its colour in an inline style, which the policy refuses. */
const typingOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    // The editor may not have heard of the selection yet.
    const [range] = getSelection()?.getComposedRanges({ shadowRoots: [view.root as ShadowRoot] }) ?? [];
    if (event.inputType !== "insertText" || event.data === null || !range || range.collapsed) return false;
    const anchor = view.posAtDOM(range.startContainer, range.startOffset);
    view.dispatch({ selection: { anchor, head: view.posAtDOM(range.endContainer, range.endOffset) } });
    view.dispatch(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** The server counts columns in code points, and the editor in UTF-16 units. */
function underlinesOf(state: EditorState, error: Error | null): Diagnostic[] {
  const { line, column } = error instanceof ApiError ? error.details : {};
  if (!error || !line || !column || line > state.doc.lines) return [];
  const { from: start, text } = state.doc.line(line);
  const characters = [...text];
  // A mistake at the end of a line is shown on its last character.
  const skipped = Math.max(0, Math.min(column, characters.length) - 1);
  const from = start + characters.slice(0, skipped).join("").length;
  const [word = ""] = /^(?:[\p{L}\p{M}\p{N}_]+|.)/u.exec(characters.slice(skipped).join("")) ?? [];
  return [{ from, to: from + word.length, severity: "error", message: error.message }];
}

interface CodeEditorProps {
  /** Only the first is used. */
  initial: string;
  definitions: DefinitionsQuery;
  /** Of the text as it is now. */
  error: Error | null;
  onChange(sql: string): void;
}

/** Tab is left unbound, so that it moves the focus on. */
export function CodeEditor({ initial, definitions, error, onChange }: CodeEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView | null>(null);
  const [doc] = useState(initial);
  const tell = useEffectEvent(onChange);

  useEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror adopts its style sheet, where in a document it would add a style element.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const extensions = [
      theme,
      typingOver,
      lineNumbers(),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      placeholder("CREATE TABLE meter (kwh DOUBLE);"),
      language.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "DDL", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && tell(state.doc.toString())),
    ];
    const created = new EditorView({ doc, extensions, root, parent: root });
    setView(created);
    return () => created.destroy();
  }, [doc]);

  useEffect(() => {
    const completing = autocompletion({ override: [completion(definitions)], icons: false });
    view?.dispatch({ effects: language.reconfigure([highlighting(definitions), completing]) });
  }, [view, definitions]);

  useEffect(() => {
    view?.dispatch(setDiagnostics(view.state, underlinesOf(view.state, error)));
  }, [view, error]);

  return <div ref={host} />;
}
