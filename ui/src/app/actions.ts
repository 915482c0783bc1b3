import { Columns3, Undo2 } from "lucide-react";
import { agentActions } from "../features/agents/actions";
import { reviewActions } from "../features/changes/actions";
import { conversationActions, openEarlier } from "../features/chat/actions";
import { runCheck } from "../features/checks/actions";
import { fileActions } from "../features/files/actions";
import { helpActions } from "../features/help/actions";
import { mergeActions, mergeReady, mergeSeveral } from "../features/merging/actions";
import { openPalette, showShortcuts } from "../features/palette/actions";
import { addEveryRepository } from "../features/projects/AddProject";
import { projectActions } from "../features/projects/actions";
import { allowRequest, denyRequest, nextRequest } from "../features/requests/actions";
import { undoResolution } from "../features/resolving/actions";
import { searchChats } from "../features/search/Search";
import { sessionActions } from "../features/sessions/actions";
import { continueWithAnother } from "../features/sessions/continuing";
import { themeActions } from "../features/settings/theme";
import { checkSetup } from "../features/setup/actions";
import { newTask, queueActions, taskActions } from "../features/tasks/actions";
import { cleanUp, removeWorktree } from "../features/trash/actions";
import { worktreeActions } from "../features/worktree/actions";
import { focusNextArea } from "../kit/focus";
import { undoToast, useToasts } from "../kit/toasts";
import type { Action } from "../model/action";
import { findInView } from "../model/find";
import { projectSettings } from "../model/settingsPlace";
import { pageActions } from "./pages";
import { restartToUpdate } from "./update";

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
    continueWithAnother,
    ...conversationActions,
    openEarlier,
    searchChats,
    ...agentActions,
  ],
  Worktree: [...worktreeActions, ...reviewActions, ...mergeActions, undoResolution, removeWorktree],
  Task: [runCheck, ...taskActions, ...queueActions],
  Files: fileActions,
  Project: [
    mergeReady,
    mergeSeveral,
    cleanUp,
    ...projectActions,
    addEveryRepository,
    projectSettings,
  ],
  App: [
    openPalette,
    findInView,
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
