import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  closeCompletion,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { Compartment, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { isDialogOpen } from "../../kit/dialogs";
import { isComposing } from "../../kit/keys";
import { isFocusInUse } from "../../kit/typing";
import { isPickerLoading, TypeAhead } from "./typeAhead";

type Vim = typeof import("./vim");

interface EditorProps {
  label: string;
  placeholder: string;
  value: string;
  vim: boolean;
  complete: CompletionSource;
  onChange: (value: string) => void;
  /** `later` is Alt+Enter. */
  onSubmit: (later: boolean) => void;
  /** An arrow key at the text's edge. It returns whether it took the key. */
  onRecall: (step: -1 | 1) => boolean;
  onVimMode: (mode: string) => void;
}

/** Enter takes the picker's choice, unless that is already typed in full. */
function choose(editor: EditorView) {
  const chosen = selectedCompletion(editor.state);
  const typed = editor.state.sliceDoc(0, editor.state.selection.main.head);
  return chosen !== null && !typed.endsWith(chosen.label) && acceptCompletion(editor);
}

export function Editor(props: EditorProps) {
  const { label, placeholder, value, vim } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const vimKeys = useRef<Vim>(null);
  const [{ initial, hint, modal }] = useState({
    initial: value,
    hint: new Compartment(),
    modal: new Compartment(),
  });
  const latest = useEffectEvent(() => props);

  useEffect(() => {
    const onEnter = (event: KeyboardEvent, editor: EditorView) => {
      if (event.key !== "Enter" || event.shiftKey || isComposing(event) || editor.composing)
        return false;
      if (!choose(editor)) latest().onSubmit(event.altKey);
      return true;
    };
    const recall = (step: -1 | 1) => (editor: EditorView) => {
      const { doc, selection } = editor.state;
      const atEdge = doc.lineAt(selection.main.head).number === (step < 0 ? 1 : doc.lines);
      return moveCompletionSelection(step > 0)(editor) || (atEdge && latest().onRecall(step));
    };
    const typeAhead = new TypeAhead();
    const editor = new EditorView({
      parent: host.current as HTMLElement,
      doc: initial,
      selection: { anchor: initial.length },
      extensions: [
        typeAhead.extension,
        Prec.highest(EditorView.domEventHandlers({ keydown: onEnter })),
        Prec.highest(
          keymap.of([
            { key: "Tab", run: acceptCompletion },
            { key: "ArrowUp", run: recall(-1) },
            { key: "ArrowDown", run: recall(1) },
          ]),
        ),
        modal.of([]),
        history(),
        keymap.of([
          { key: "Shift-Enter", run: insertNewline },
          ...standardKeymap,
          ...historyKeymap,
        ]),
        autocompletion({
          override: [(context) => latest().complete(context)],
          defaultKeymap: false,
          icons: false,
          interactionDelay: 0,
          activateOnTypingDelay: 30,
          aboveCursor: !host.current?.closest("[role=dialog]"),
        }),
        tooltips({
          position: "fixed",
          tooltipSpace: () => ({ top: 8, left: 8, right: innerWidth - 8, bottom: innerHeight - 8 }),
        }),
        hint.of([]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, "data-autofocus": "" }),
        // The box around it attaches files; the editor would paste their text.
        EditorView.domEventHandlers({ drop: (event) => !!event.dataTransfer?.files.length }),
        // WebKit types wherever the caret is, even while a dialog's button has the focus.
        EditorView.domEventObservers({
          blur({ relatedTarget }) {
            if (relatedTarget) getSelection()?.removeAllRanges();
          },
        }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && latest().onChange(state.doc.toString()),
        ),
      ],
    });
    // Before a dialog or the chat, for which Escape means close or stop.
    const onEscape = (event: KeyboardEvent) => {
      if (event.key !== "Escape" || !editor.hasFocus || isComposing(event)) return;
      const picking = isPickerLoading(editor.state) || selectedCompletion(editor.state) !== null;
      typeAhead.giveUp(editor);
      if (picking) closeCompletion(editor);
      if (picking || vimKeys.current?.leaveMode(editor)) event.stopPropagation();
    };
    addEventListener("keydown", onEscape, { capture: true });
    // CodeMirror throws if it redraws a picker that has the focus, as after a click on its edge.
    editor.dom.addEventListener("focusin", ({ target }) => {
      if ((target as Element).closest(".cm-tooltip")) editor.focus();
    });
    view.current = editor;
    return () => {
      removeEventListener("keydown", onEscape, { capture: true });
      typeAhead.giveUp(editor);
      editor.destroy();
    };
  }, [initial, hint, modal, label]);

  useEffect(() => {
    // A dialog that opened this view closes just after it appears.
    const mayFocus = () => !isDialogOpen() || host.current?.closest("[role=dialog]");
    const timer = setTimeout(() => mayFocus() && !isFocusInUse() && view.current?.focus());
    return () => clearTimeout(timer);
  }, []);

  useEffect(() => {
    if (!vim) return;
    let wanted = true;
    import("./vim").then((keys) => {
      if (!wanted || !view.current) return;
      vimKeys.current = keys;
      keys.start(view.current, modal, (mode) => latest().onVimMode(mode));
    });
    return () => {
      wanted = false;
      view.current?.dispatch({ effects: modal.reconfigure([]) });
    };
  }, [vim, modal]);

  useEffect(() => {
    view.current?.dispatch({ effects: hint.reconfigure(showPlaceholder(placeholder)) });
  }, [hint, placeholder]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    const text = view.current?.state.toText(value);
    view.current?.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: text?.length ?? 0 },
    });
  }, [value]);

  return <div ref={host} />;
}
