import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { isDialogOpen } from "../kit/dialogs";

interface EditorProps {
  label: string;
  placeholder: string;
  value: string;
  onChange: (value: string) => void;
  onSubmit: () => void;
}

export function Editor({ label, placeholder, value, onChange, onSubmit }: EditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [{ initial, hint }] = useState({ initial: value, hint: new Compartment() });
  const changed = useEffectEvent(onChange);
  const submitted = useEffectEvent(onSubmit);

  useEffect(() => {
    const submit = ({ composing }: EditorView) => {
      if (!composing) submitted();
      return !composing;
    };
    const editor = new EditorView({
      parent: host.current as HTMLElement,
      doc: initial,
      selection: { anchor: initial.length },
      extensions: [
        history(),
        keymap.of([
          { key: "Enter", run: submit, shift: insertNewline },
          { key: "Mod-Enter", run: submit },
          ...standardKeymap,
          ...historyKeymap,
        ]),
        hint.of([]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && changed(state.doc.toString()),
        ),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [initial, hint, label]);

  useEffect(() => {
    // A dialog that opened this view closes just after it appears.
    const timer = setTimeout(() => isDialogOpen() || view.current?.focus());
    return () => clearTimeout(timer);
  }, []);

  useEffect(() => {
    view.current?.dispatch({ effects: hint.reconfigure(showPlaceholder(placeholder)) });
  }, [hint, placeholder]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    view.current?.dispatch({
      changes: { from: 0, to: doc.length, insert: value },
      selection: { anchor: value.length },
    });
  }, [value]);

  return <div ref={host} />;
}
