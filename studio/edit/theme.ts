import { EditorView } from "@codemirror/view";

/** The page's style sheets stop at the editor's shadow root, but its variables pass through. */
export const theme = EditorView.theme({
  "&": { border: "1px solid var(--line)", borderRadius: "6px", maxHeight: "60vh", fontSize: "0.87rem" },
  "&.cm-focused": { outline: "2px solid var(--accent)" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", borderRadius: "6px" },
  ".cm-content, .cm-gutter": { minHeight: "9rem" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { background: "var(--sunken)", color: "var(--muted)", border: "none" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": { background: "var(--surface)", border: "1px solid var(--line)", borderRadius: "6px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
  ".cm-diagnostic-error": { borderLeftColor: "var(--bad)", maxWidth: "30rem" },
  // The usual underline is an image at a data: address, which the content security policy refuses.
  ".cm-lintRange-error": {
    backgroundImage: "none",
    backgroundColor: "var(--bad-soft)",
    textDecoration: "underline wavy var(--bad)",
    textDecorationSkipInk: "none",
  },
  ".tok-keyword, .tok-function": { color: "var(--accent)" },
  ".tok-function": { fontWeight: "600" },
  ".tok-string, .tok-string2": { color: "var(--good)" },
  ".tok-number, .tok-bool": { color: "var(--warn)" },
  ".tok-comment": { color: "var(--muted)", fontStyle: "italic" },
  ".tok-formula": { background: "var(--sunken)" },
});
