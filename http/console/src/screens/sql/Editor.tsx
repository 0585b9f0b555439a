import { acceptCompletion, closeCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import type { Diagnostic } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { Group, Text } from "@mantine/core";
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef, useState } from "react";
import { useApi } from "../../api/queries";
import { styleNonce } from "../../app/nonce";
import { assistance } from "./assist";
import { editorTheme } from "./editorTheme";
import { unitsIn } from "./text";

/** The text lives in the editor, so that a keystroke redraws nothing else. */
export interface EditorHandle {
  text: () => string;
  /** Undo brings the old text back. */
  replace: (text: string) => void;
  goTo: (line: number, column: number) => void;
}

interface Props {
  ref: Ref<EditorHandle>;
  initial: string;
  onChange: (text: string) => void;
  onRun?: () => void;
  /** Checks the text as a processor's. */
  processor?: boolean;
  /** Buttons, below the text. */
  children?: ReactNode;
}

// Typing over coloured text makes Chrome carry its colour on in a style attribute, which the content security policy refuses.
const overtyping = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export function Editor({ ref, initial, onChange, onRun, processor = false, children }: Props): ReactNode {
  const api = useApi();
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [doc] = useState(initial);
  const [remark, setRemark] = useState<Diagnostic>();
  const changed = useEffectEvent(onChange);
  const run = useEffectEvent(() => onRun?.());

  useEffect(() => {
    const runKey = (editor: EditorView) => {
      closeCompletion(editor);
      run();
      return true;
    };
    const editor = new EditorView({
      parent: host.current!,
      doc,
      extensions: [
        EditorView.cspNonce.of(styleNonce),
        // The last keeps Escape, which closes completions, from closing a dialog too.
        EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0", "data-mantine-stop-propagation": "true" }),
        EditorView.lineWrapping,
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
        // Tab leaves the editor, unless there is a completion to take.
        keymap.of([
          { key: "Ctrl-Enter", run: runKey },
          { key: "Meta-Enter", run: runKey },
          { key: "Tab", run: acceptCompletion },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        history(),
        lineNumbers(),
        placeholder(
          processor
            ? "SET defaults.topic.autocreate = true; INSERT INTO target SELECT STREAM * FROM source"
            : "SELECT * FROM topic LIMIT 100",
        ),
        editorTheme,
        overtyping,
        assistance(api, processor, (remarks) => setRemark(remarks.find(({ severity }) => severity === "error") ?? remarks[0])),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [api, doc, processor]);

  useImperativeHandle(ref, () => ({
    text: () => view.current?.state.doc.toString() ?? doc,
    replace(insert) {
      view.current?.dispatch({ changes: { from: 0, to: view.current.state.doc.length, insert } });
      view.current?.focus();
    },
    goTo(line, column) {
      if (!view.current) return;
      const { from, text } = view.current.state.doc.line(Math.min(line, view.current.state.doc.lines));
      view.current.dispatch({ selection: { anchor: from + unitsIn(text)(column - 1) }, scrollIntoView: true });
      view.current.focus();
    },
  }));

  return (
    <div>
      <div ref={host} />
      <Group gap="xs" mt="xs" wrap="nowrap">
        {children}
        <Text
          role="status"
          aria-label="Remark"
          flex={1}
          truncate
          title={remark?.message}
          c={remark?.severity === "error" ? "var(--bad)" : "dimmed"}
        >
          {remark?.message}
        </Text>
        <Text c="dimmed" visibleFrom="md">
          {onRun && "Ctrl or ⌘ + Enter runs · "}Ctrl + Space completes
        </Text>
      </Group>
    </div>
  );
}
