/** A key for a picker that is still loading waits for it, and the keys after it wait their turn. */

import { completionStatus } from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import { EditorView, ViewPlugin } from "@codemirror/view";
import { isComposing } from "../../kit/keys";
import { pickerWord } from "./completions";

const PICKER_KEYS = ["Tab", "Enter", "ArrowUp", "ArrowDown"];

export const isPickerLoading = (state: EditorState) =>
  completionStatus(state) === "pending" && pickerWord(state) !== null;

const isText = ({ key }: KeyboardEvent) => [...key].length === 1;

export class TypeAhead {
  private held: KeyboardEvent[] = [];

  readonly extension = [
    ViewPlugin.define((editor) => {
      // On the way down, before any keymap sees it.
      editor.dom.addEventListener("keydown", (event) => this.hold(event, editor), true);
      return {};
    }),
    EditorView.updateListener.of(({ view, state, docChanged, selectionSet }) => {
      if (!this.held.length) return;
      if (docChanged || selectionSet || !view.hasFocus) this.giveUp(view);
      else if (!isPickerLoading(state)) this.replay(view);
    }),
  ];

  /** The text is kept. Nothing is chosen or sent. */
  giveUp(editor: EditorView) {
    const typed = this.held.splice(0).filter(isText);
    if (typed.length) type(editor, typed.map(({ key }) => key).join(""));
  }

  private hold(event: KeyboardEvent, editor: EditorView) {
    if (event.ctrlKey || event.metaKey || isComposing(event)) return;
    const forPicker = PICKER_KEYS.includes(event.key) && !event.shiftKey;
    if (!this.held.length && !(forPicker && isPickerLoading(editor.state))) return;
    event.preventDefault();
    event.stopPropagation();
    this.held.push(event);
  }

  private replay(editor: EditorView) {
    for (const event of this.held.splice(0)) {
      const again = new KeyboardEvent("keydown", event);
      if (editor.contentDOM.dispatchEvent(again) && isText(event)) type(editor, event.key);
    }
  }
}

const type = (editor: EditorView, text: string) =>
  editor.dispatch(editor.state.replaceSelection(text), {
    userEvent: "input.type",
    scrollIntoView: true,
  });
