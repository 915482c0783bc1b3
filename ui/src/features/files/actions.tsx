import { FileSearch, FolderTree, Pencil, Save, TextSearch } from "lucide-react";
import { create } from "zustand";
import { showDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";
import { FILES_TAB, select } from "../../model/selection";
import { openFileInEditor } from "./editor";
import { OpenByName } from "./OpenByName";

/** What can be done with the file in view. */
export const useShownEdit = create<{ begin?: () => void; save?: () => unknown }>(() => ({}));

/** The Files tab's search field takes the focus when this is set, and clears it. */
export const useWantsSearch = create(() => false);

export const showFiles: Action = {
  id: "show-files",
  title: "Show files",
  icon: FolderTree,
  shortcut: { code: "Period" },
  on: ({ worktree }) => worktree && (() => select(worktree.id, FILES_TAB)),
};

export const openByName: Action = {
  id: "open-a-file",
  title: "Open a file…",
  icon: FileSearch,
  shortcut: { code: "KeyP" },
  on: ({ worktree }) =>
    worktree &&
    !worktree.missing &&
    (() => showDialog("file", (close) => <OpenByName worktree={worktree} close={close} />)),
};

const searchFiles: Action = {
  id: "search-in-files",
  title: "Search in files",
  icon: TextSearch,
  shortcut: { code: "KeyX", shift: true },
  on: ({ worktree }) =>
    worktree &&
    !worktree.missing &&
    (() => {
      select(worktree.id, FILES_TAB);
      setTimeout(() => useWantsSearch.setState(true)); // After `select` has placed the focus.
    }),
};

export const editFile: Action = {
  id: "edit-this-file",
  title: "Edit this file",
  icon: Pencil,
  shortcut: { code: "KeyI" },
  on: () => useShownEdit.getState().begin,
};

export const saveFile: Action = {
  id: "save-this-file",
  title: "Save this file",
  icon: Save,
  shortcut: { code: "KeyS" },
  on: () => useShownEdit.getState().save,
};

export const fileActions = [
  showFiles,
  openByName,
  searchFiles,
  editFile,
  saveFile,
  openFileInEditor,
];
