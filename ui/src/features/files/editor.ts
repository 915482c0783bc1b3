import { Code } from "lucide-react";
import { call } from "../../api";
import { isNativeWindow, isRemote, openInEditor } from "../../api/bridge";
import type { Action } from "../../model/action";
import { getPlace, shownFile } from "./places";

/** A browser cannot start the editor on this machine for a server on another. */
export const hasEditor = () => isNativeWindow() || !isRemote();

/** With no path, it opens the whole worktree. */
export const openExternally = (worktree_id: string, path: string | null, line = 1) =>
  isNativeWindow()
    ? openInEditor(worktree_id, path, line)
    : call("editor.open", { worktree_id, path, line });

export const openEditor: Action = {
  id: "open-in-editor",
  title: "Open in editor",
  icon: Code,
  on: ({ worktree }) =>
    worktree && !worktree.missing && hasEditor() && (() => openExternally(worktree.id, null)),
};

export const openFileInEditor: Action = {
  id: "open-this-file-in-editor",
  title: "Open this file in editor",
  icon: Code,
  on: (selection) => {
    const file = shownFile(selection);
    return (
      file &&
      hasEditor() &&
      (() => openExternally(file.worktree_id, file.path, getPlace(file)?.line))
    );
  },
};
