import { Columns3, Keyboard, Search, Undo2 } from "lucide-react";
import { agentActions } from "../agents/actions";
import { pageActions } from "../app/pages";
import { restartToUpdate } from "../app/update";
import { helpActions } from "../help/actions";
import { showDialog } from "../kit/dialogs";
import { focusNextArea } from "../kit/focus";
import { undoToast, useToasts } from "../kit/toasts";
import { landActions, landSeveral } from "../land/actions";
import { addEveryRepository } from "../projects/AddProject";
import { projectActions } from "../projects/actions";
import { allowRequest, denyRequest, nextRequest } from "../requests/actions";
import { searchChats } from "../search/Search";
import { sessionActions } from "../sessions/actions";
import { conversationActions, openEarlier } from "../sessions/conversations";
import { projectSettings } from "../settings/place";
import { themeActions } from "../settings/theme";
import { checkSetup } from "../setup/actions";
import { newTask } from "../tasks/actions";
import { cleanUp, removeWorktree } from "../trash/actions";
import { worktreeActions } from "../worktree/actions";
import type { Action } from "./action";
import { Palette } from "./Palette";
import { ShortcutList } from "./ShortcutList";

export const openPalette: Action = {
  id: "search-or-run",
  title: "Search or run",
  icon: Search,
  shortcut: { code: "KeyK" },
  on: () => () => showDialog("palette", (close) => <Palette actions={ACTIONS} close={close} />),
};

export const showShortcuts: Action = {
  id: "keyboard-shortcuts",
  title: "Keyboard shortcuts",
  icon: Keyboard,
  shortcut: { code: "Slash" },
  on: () => () => showDialog("keys", (close) => <ShortcutList actions={ACTIONS} close={close} />),
};

const undo: Action = {
  id: "undo-what-was-just-done",
  title: "Undo what was just done",
  icon: Undo2,
  shortcut: { code: "KeyZ", yieldsToText: true },
  on: () => {
    const toast = useToasts.getState().toasts.findLast((each) => each.undo);
    return toast && (() => undoToast(toast));
  },
};

const nextArea: Action = {
  id: "focus-the-next-area",
  title: "Focus the next area",
  icon: Columns3,
  shortcut: { code: "Semicolon" },
  on: () => focusNextArea,
};

/** Every action, by the heading that the palette and the shortcut list give it. */
export const ACTIONS: Record<string, Action[]> = {
  Work: [
    newTask,
    nextRequest,
    allowRequest,
    denyRequest,
    ...sessionActions,
    ...conversationActions,
    openEarlier,
    searchChats,
    ...agentActions,
  ],
  Worktree: [...worktreeActions, ...landActions, removeWorktree],
  Project: [landSeveral, cleanUp, ...projectActions, addEveryRepository, projectSettings],
  App: [
    openPalette,
    undo,
    nextArea,
    ...pageActions,
    showShortcuts,
    checkSetup,
    ...helpActions,
    restartToUpdate,
    ...themeActions,
  ],
};
