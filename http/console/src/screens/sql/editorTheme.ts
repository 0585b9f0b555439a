import { EditorView } from "@codemirror/view";

const line = "1px solid var(--line)";
const mono = "var(--mantine-font-family-monospace)";

/** Every colour is a variable, so this one theme is both light and dark. */
export const editorTheme = EditorView.theme({
  "&": { border: line, borderRadius: "6px", fontSize: "0.8125rem" },
  "&.cm-focused": { outline: "none", borderColor: "var(--info)" },
  ".cm-scroller": { height: "150px", minHeight: "60px", resize: "vertical", overflow: "auto", fontFamily: mono, borderRadius: "5px" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--mantine-color-text)" },
  ".cm-gutters": { border: "none", color: "var(--mantine-color-dimmed)", backgroundColor: "var(--ground)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "32px", padding: "0 8px" },
  ".cm-placeholder": { color: "var(--mantine-color-placeholder)" },
  ".cm-tooltip": { border: line, borderRadius: "6px", overflow: "hidden", backgroundColor: "var(--mantine-color-body)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: mono, maxHeight: "16em" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { color: "var(--mantine-color-text)", background: "var(--chosen)" },
  ".cm-lintRange": { backgroundImage: "none", textDecoration: "underline wavy var(--info)", textDecorationSkipInk: "none" },
  ".cm-lintRange-error": { backgroundImage: "none", textDecorationColor: "var(--bad)" },
  ".cm-lintPoint:after, .cm-diagnostic-error": { borderBottomColor: "var(--bad)" },
  ".sql-keyword": { color: "var(--info)", fontWeight: "600" },
  ".sql-function, .sql-option": { color: "var(--info)" },
  ".sql-table": { fontWeight: "600" },
  ".sql-string": { color: "var(--good)" },
  ".sql-number, .sql-boolean": { color: "var(--warn)" },
});
