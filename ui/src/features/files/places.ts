/** Which file is open, and how each of the last few was left. */

import { getKept, keep } from "../../api/kept";
import { useSavedFact } from "../../api/saved";
import { openFileName } from "../../model/openFile";
import { FILES_TAB, type Selection } from "../../model/selection";

export interface FileId {
  worktree_id: string;
  path: string;
}

/** Offsets in the text. */
export interface EditorPlace {
  anchor: number;
  head: number;
  /** The start of the first line in sight. */
  top: number;
  /** The number of the cursor's line. */
  line: number;
}

/** Only Markdown and SVG have a preview. */
export type Mode = "preview" | "source" | "edit";

interface Visit {
  path: string;
  place?: EditorPlace;
  mode?: Mode;
}

const KEPT_VISITS = 20;
const NONE: Visit[] = [];

export const idOf = ({ worktree_id, path }: FileId) => `${worktree_id}:${path}`;

export function shownFile({ worktree, tab }: Selection): FileId | undefined {
  const path = worktree && tab === FILES_TAB && getKept<string>(openFileName(worktree.id));
  return path && !worktree.missing ? { worktree_id: worktree.id, path } : undefined;
}

const nameOf = (worktreeId: string) => `visits:${worktreeId}`;

/** The latest comes first. */
const visitsIn = (worktreeId: string) => getKept<Visit[]>(nameOf(worktreeId)) ?? NONE;

const visitOf = ({ worktree_id, path }: FileId) =>
  visitsIn(worktree_id).find((visit) => visit.path === path);

export const recentFiles = (worktreeId: string) => visitsIn(worktreeId).map(({ path }) => path);

export const getPlace = (file: FileId) => visitOf(file)?.place;

export const useMode = (file: FileId) => useSavedFact(() => visitOf(file)?.mode);

export function noteVisit(file: FileId, news: Omit<Visit, "path"> = {}) {
  const others = visitsIn(file.worktree_id).filter(({ path }) => path !== file.path);
  const visit = { ...visitOf(file), path: file.path, ...news };
  keep(nameOf(file.worktree_id), [visit, ...others].slice(0, KEPT_VISITS));
}
