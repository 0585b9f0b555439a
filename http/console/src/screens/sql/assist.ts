import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";
import { type Api, reasonOf } from "../../api/client";
import type { Answer } from "../../api/types";
import { isComment, isOpenQuote, pieces, unitsIn } from "./text";

type Presentation = Answer<"post", "/api/v1/sql/presentation">;
type Present = (sql: string, caret: number) => Promise<Presentation>;

/** Asks the server about a text, once for the highlights and the completions of the same keystroke. */
function presenter(api: Api, processor: boolean): Present {
  let last: { sql: string; caret: number; answer: Promise<Presentation> } | undefined;
  return (sql, caret) => {
    if (last?.sql !== sql || last.caret !== caret) {
      const answer = api.post("/api/v1/sql/presentation", { body: { sql, processor, caret: [...sql.slice(0, caret)].length } });
      last = { sql, caret, answer };
      answer.catch(() => (last = undefined));
    }
    return last.answer;
  };
}

const setHighlights = StateEffect.define<DecorationSet>();

const highlights = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(setHighlights))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

function show(view: EditorView, sql: string, answer: Presentation, onRemarks: (remarks: Diagnostic[]) => void): void {
  const at = unitsIn(sql);
  const marks = (answer.highlights ?? [])
    .filter(({ start, end }) => end > start)
    .map(({ start, end, type }) => Decoration.mark({ class: `sql-${type}` }).range(at(start), at(end)));
  const remarks = (sql.trim() === "" ? [] : (answer.lints ?? [])).map(({ start, end, type, text }): Diagnostic => ({
    from: at(start),
    to: Math.max(at(start), at(end)),
    severity: type === "error" ? "error" : "info",
    message: reasonOf(text),
  }));
  view.dispatch(setDiagnostics(view.state, remarks), { effects: setHighlights.of(Decoration.set(marks, true)) });
  onRemarks(remarks);
}

function marking(present: Present, onRemarks: (remarks: Diagnostic[]) => void): Extension {
  return ViewPlugin.define((view) => {
    let open = true;
    const look = async () => {
      const { doc, selection } = view.state;
      const sql = doc.toString();
      // Help is not worth an error of its own: running the text tells what is wrong.
      const answer = await present(sql, selection.main.head).catch(() => undefined);
      if (answer && open && view.state.doc === doc) show(view, sql, answer, onRemarks);
    };
    let timer = setTimeout(() => void look(), 0);
    return {
      update({ docChanged }) {
        if (!docChanged) return;
        clearTimeout(timer);
        timer = setTimeout(() => void look(), 150);
      },
      destroy() {
        open = false;
        clearTimeout(timer);
      },
    };
  });
}

async function complete(present: Present, { state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  const sql = state.doc.toString();
  const last = pieces(sql.slice(0, pos)).at(-1) ?? "";
  if (isComment(last) || /^['"]/.test(last) || (!explicit && !/[\p{L}\p{N}_.-]$/u.test(last))) return null;
  const answer = await present(sql, pos).catch(() => undefined);
  if (!answer) return null;
  // Only the server knows whether a hyphen is part of a name.
  const at = unitsIn(sql);
  const topic = answer.highlights?.find(({ type, start, end }) => type === "table" && at(start) < pos && pos <= at(end));
  const end = isOpenQuote(last) ? pos - last.length : pos;
  const path = /(?:[\p{L}\p{N}_.]|`[^`\n]*`)*$/u.exec(sql.slice(Math.max(0, end - 300), end))?.[0] ?? "";
  const from = topic ? at(topic.start) : end - path.length;
  const typed = sql.slice(from, pos);
  const options = (answer.suggestions ?? []).map(({ display, text }) => ({ label: display, apply: text }));
  // After a finished word, Enter should make a new line.
  if (!explicit && (typed === "" || options.some(({ apply }) => apply === typed))) return null;
  return { from, options, filter: false };
}

/** Highlights, inline errors and completions, all from the server. */
export function assistance(api: Api, processor: boolean, onRemarks: (remarks: Diagnostic[]) => void): Extension {
  const present = presenter(api, processor);
  return [highlights, marking(present, onRemarks), autocompletion({ icons: false, override: [(context) => complete(present, context)] })];
}
