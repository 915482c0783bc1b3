import { Code } from "lucide-react";
import { call } from "../../api";
import { isNativeWindow, isRemote, openInEditor } from "../../api/bridge";
import type { Action } from "../../model/action";

const open = (id: string) =>
  isNativeWindow() ? openInEditor(id) : call("editor.open", { worktree_id: id });

export const openEditor: Action = {
  id: "open-in-editor",
  title: "Open in editor",
  icon: Code,
  on: ({ worktree }) =>
    worktree && !worktree.missing && (isNativeWindow() || !isRemote()) && (() => open(worktree.id)),
};
