/** Colours what is in sight of an editor, with the same grammars as diffs and chats. */

import { RangeSetBuilder, StateEffect, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  type EditorView,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import "../code/code.css";

const PAUSE_MS = 40;
/** Up to here, the text is read from its very start. */
const NEAR_START = 20_000;
const LOOK_BACK = 8000;

const recolour = StateEffect.define<DecorationSet>();

/** A line in the margin after an empty one is seldom inside a comment or a string. */
function safeStart(doc: Text, from: number) {
  if (from < NEAR_START) return 0;
  const start = doc.lineAt(from - LOOK_BACK).from;
  const gap = [...doc.sliceString(start, from).matchAll(/\n\n(?=\S)/g)].at(-1);
  return gap ? start + gap.index + 2 : doc.lineAt(from).from;
}

export const colours = (language: string) =>
  ViewPlugin.fromClass(
    class {
      marks = Decoration.none;
      private timer: number;
      private isGone = false;

      constructor(private readonly view: EditorView) {
        this.timer = window.setTimeout(() => this.colour(), PAUSE_MS);
      }

      update({ changes, docChanged, viewportChanged, transactions }: ViewUpdate) {
        this.marks = this.marks.map(changes);
        for (const effect of transactions.flatMap(({ effects }) => effects))
          if (effect.is(recolour)) this.marks = effect.value;
        if (!docChanged && !viewportChanged) return;
        clearTimeout(this.timer);
        this.timer = window.setTimeout(() => this.colour(), PAUSE_MS);
      }

      destroy() {
        clearTimeout(this.timer);
        this.isGone = true;
      }

      private async colour() {
        const { tokenize } = await import("../code/grammar");
        if (this.isGone) return;
        const { state, viewport } = this.view;
        const marks = new RangeSetBuilder<Decoration>();
        let at = safeStart(state.doc, viewport.from);
        for (const line of tokenize(language, state.sliceDoc(at, viewport.to).split("\n")) ?? []) {
          for (const { text, className } of line) {
            if (className) marks.add(at, at + text.length, Decoration.mark({ class: className }));
            at += text.length;
          }
          at++;
        }
        this.view.dispatch({ effects: recolour.of(marks.finish()) });
      }
    },
    { decorations: (plugin) => plugin.marks },
  );
