/** Vim keys for the composer, loaded only for those who turn them on. */

import type { Compartment } from "@codemirror/state";
import { drawSelection, type EditorView } from "@codemirror/view";
import { getCM, Vim, vim } from "@replit/codemirror-vim";

// A prompt is mostly one long, wrapped line.
for (const key of ["j", "k"]) Vim.noremap(key, `g${key}`, "normal");

export function start(view: EditorView, slot: Compartment, onMode: (mode: string) => void) {
  view.dispatch({ effects: slot.reconfigure([vim(), drawSelection()]) });
  const editor = getCM(view);
  if (!editor) return;
  editor.on("vim-mode-change", ({ mode }: { mode: string }) => onMode(mode));
  Vim.handleKey(editor, "A", "user");
}

/** False in normal mode, where Escape is free for other uses. */
export function leaveMode(view: EditorView): boolean {
  const editor = getCM(view);
  const state = editor?.state.vim;
  if (!editor || !(state?.insertMode || state?.visualMode)) return false;
  Vim.handleKey(editor, "<Esc>", "user");
  return true;
}
