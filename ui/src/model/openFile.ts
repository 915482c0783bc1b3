import { create } from "zustand";
import { keep } from "../api/kept";
import { FILES_TAB, select } from "./selection";

export interface FileAim {
  /** Counted from 1, like `column`. */
  line?: number;
  column?: number;
  /** Opens it for editing. */
  edit?: boolean;
}

/** Where the Files tab should go next. It empties this once it is there. */
export const useFileAim = create<FileAim & { worktreeId?: string; path?: string }>(() => ({}));

/** The name under which the path of a worktree's open file is kept. */
export const openFileName = (worktreeId: string) => `openFile:${worktreeId}`;

/** Makes it the open file, and leaves the selected tab and the focus where they are. */
export function aimAt(worktreeId: string, path: string, aim: FileAim = {}) {
  useFileAim.setState({ worktreeId, path, ...aim }, true);
  keep(openFileName(worktreeId), path);
}

/** Shows a file in the Files tab. `path` counts from the top of the worktree. */
export function openFile(worktreeId: string, path: string, aim: FileAim = {}) {
  aimAt(worktreeId, path, aim);
  select(worktreeId, FILES_TAB);
}
