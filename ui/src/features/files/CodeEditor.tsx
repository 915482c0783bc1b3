/** Import it with `onDemand`, or from a view that is, so that it loads on first use. */

import {
  history,
  historyKeymap,
  indentLess,
  indentMore,
  insertNewlineKeepIndent,
  standardKeymap,
} from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { useFindBar } from "../../kit/FindBar";
import { offerFocus } from "../../kit/focus";
import { useFindAction } from "../../model/find";
import { languageOf } from "../code/highlight";
import { colours } from "./colours";
import { EditorFind, matchMarks } from "./EditorFind";
import { changesBetween, indentOf } from "./editing";
import type { EditorPlace } from "./places";
import "./editor.css";

interface CodeEditorProps {
  label: string;
  /** It picks the colours. Give the editor of another file another `key`. */
  path: string;
  /** Lines end with a line feed. A new value keeps the cursor and the scroll position. */
  value: string;
  /** Without it, the text can only be read. */
  onChange?: (value: string) => void;
  /** Each new object moves the cursor there, and brings that into the middle. */
  aim?: { line?: number; column?: number };
  /** Where it starts, if it has no aim. */
  place?: EditorPlace;
  onPlace?: (place: EditorPlace) => void;
  /** The focus of its view starts here. */
  autoFocus?: boolean;
}

function offsetOf({ doc }: EditorState, line: number, column = 1) {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return Math.min(from + Math.max(column - 1, 0), to);
}

/** Where it cannot edit, and after Escape, Tab moves the focus as it does elsewhere. */
function indent(view: EditorView) {
  const { state } = view;
  if (state.readOnly || !state.selection.main.empty) return indentMore(view);
  view.dispatch(state.replaceSelection(state.facet(indentUnit)), { userEvent: "input" });
  return true;
}

export function CodeEditor(props: CodeEditorProps) {
  const { value, aim, onChange } = props;
  const isReadOnly = !onChange;
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const [access] = useState(() => new Compartment());
  /** What the editor holds, which is costly to read back from it. */
  const held = useRef(value);
  const latest = useEffectEvent(() => props);
  const find = useFindBar();
  useFindAction(host, find.open);

  useLayoutEffect(() => {
    const { label, path, value, place, autoFocus } = latest();
    const within = (offset: number) => Math.min(offset, value.length);
    const isAimed = !!latest().aim?.line;
    let top = place?.top ?? 0;
    const notePlace = () => {
      const { doc, selection } = editor.state;
      const { anchor, head } = selection.main;
      latest().onPlace?.({ anchor, head, top, line: doc.lineAt(head).number });
    };
    const editor: EditorView = new EditorView({
      parent: host.current as HTMLElement,
      doc: value,
      selection: place && { anchor: within(place.anchor), head: within(place.head) },
      scrollTo:
        place?.top && !isAimed
          ? EditorView.scrollIntoView(within(place.top), { y: "start", yMargin: 0 })
          : undefined,
      extensions: [
        // A carriage return that ends no line is one of the file's characters.
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
        access.of(EditorState.readOnly.of(!latest().onChange)),
        indentUnit.of(indentOf(value)),
        lineNumbers(),
        highlightActiveLine(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        colours(languageOf(path)),
        matchMarks,
        history(),
        keymap.of([
          { key: "Enter", run: (it) => !it.state.readOnly && insertNewlineKeepIndent(it) },
          { key: "Tab", run: indent, shift: indentLess },
          ...standardKeymap,
          ...historyKeymap,
        ]),
        EditorView.contentAttributes.of({
          "aria-label": label,
          ...(autoFocus && { "data-autofocus": "" }),
        }),
        EditorView.domEventObservers({
          scroll(_, { scrollDOM }) {
            top = editor.lineBlockAtHeight(scrollDOM.scrollTop).from;
            notePlace();
          },
          // WebKit types wherever the caret is, even while a button has the focus.
          blur({ relatedTarget }) {
            if (relatedTarget) getSelection()?.removeAllRanges();
          },
        }),
        EditorView.updateListener.of(({ docChanged, selectionSet, state, transactions }) => {
          if (selectionSet) notePlace();
          if (!docChanged || transactions.some((each) => each.annotation(Transaction.remote)))
            return;
          held.current = state.doc.toString();
          latest().onChange?.(held.current);
        }),
      ],
    });
    setView(editor);
    if (autoFocus) offerFocus();
    return () => editor.destroy();
  }, [access]);

  useLayoutEffect(() => {
    if (!view || view.state.readOnly === isReadOnly) return;
    view.dispatch({ effects: access.reconfigure(EditorState.readOnly.of(isReadOnly)) });
  }, [view, access, isReadOnly]);

  useLayoutEffect(() => {
    if (!view || held.current === value) return;
    const changes = changesBetween(held.current, value);
    held.current = value;
    // Undo must not take back what someone else wrote.
    const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
    view.dispatch({ changes, annotations });
  }, [view, value]);

  useEffect(() => {
    if (!view || !aim?.line) return;
    const anchor = offsetOf(view.state, aim.line, aim.column);
    view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
  }, [view, aim]);

  const closeFind = () => {
    find.close();
    view?.focus();
  };
  return (
    <div className="code-editor fill">
      <div className="fill" ref={host} />
      {view && find.isOpen && (
        <EditorFind view={view} text={value} field={find.field} onClose={closeFind} />
      )}
    </div>
  );
}
