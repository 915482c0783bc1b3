/** Comments that are not sent yet. */

import { useMemo } from "react";
import { call, useLive } from "../../api";
import type { CommentedDiff, ReviewComment } from "../../api/types";
import { plural } from "../../kit/format";
import { attempt, showToast } from "../../kit/toasts";
import type { DiffLine } from "../code/diff";
import type { FileChange } from "./comparison";
import { versionOf } from "./sheets";
import { saveComment, storeComments, useUnstored } from "./storingComments";

/** With an Undo. `restored` are those that they were edits of. */
export async function deleteComments(
  removed: string[],
  restored: string[] = [],
  message = `Deleted ${plural(removed.length, "comment")}`,
) {
  await storeComments(removed);
  await call("comment.mark", { removed, restored });
  const undo = () => call("comment.mark", { removed: restored, restored: removed });
  showToast({ message, undo });
}

export function useComments(worktreeId: string): ReviewComment[] {
  const stored = useLive((live) => live.comments);
  const unstored = useUnstored();
  return useMemo(() => {
    const all = { ...stored };
    for (const { comment, replaces } of Object.values(unstored)) {
      all[comment.id] = comment;
      if (replaces) delete all[replaces];
    }
    return Object.values(all).filter((each) => each.worktree_id === worktreeId && each.text.trim());
  }, [stored, unstored, worktreeId]);
}

/** An agent's finding, which goes to the author only once it is kept. */
export const isSuggestion = ({ id, spot }: ReviewComment) => !!spot.suggested_by && id === spot.id;

export const keepSuggestion = (note: ReviewComment) =>
  saveComment({
    comment: { ...note, id: `${note.id}-kept`, revision: Date.now() },
    replaces: note.id,
  });

export const dismissSuggestion = ({ id }: ReviewComment) =>
  attempt(deleteComments([id], [], "Dismissed the suggestion"));

const namesOf = ({ path, moved_to }: ReviewComment["spot"]) =>
  moved_to ? [path, moved_to] : [path];

export const isOn = ({ spot }: ReviewComment, file: FileChange) =>
  namesOf(spot).some((path) => path === file.path || path === file.old_path);

/** By path, a text that differs when the server has other lines to find in that file's diff. */
export function useStoredSpots(worktreeId: string) {
  const stored = useLive((live) => live.comments);
  const spots = Object.values(stored).flatMap((c) => (c.worktree_id === worktreeId ? c.spot : []));
  const byPath = new Map<string, string>();
  for (const spot of spots.sort((a, b) => a.id.localeCompare(b.id)))
    for (const path of namesOf(spot)) byPath.set(path, (byPath.get(path) ?? "") + spot.id);
  return byPath;
}

/** The index of a comment's last line, or -1. Nothing, until the server has said where it is. */
export function locate(note: ReviewComment, diff: CommentedDiff, lines: DiffLine[]) {
  const { id, digest, line, deleted } = note.spot;
  const place = digest === versionOf(diff) ? { line, changed: false } : diff.places[id];
  if (!place) return undefined;
  const at = lines.findIndex((each) => (deleted ? each.old : each.new) === place.line);
  return { note, at, outdated: place.changed || at < 0 };
}
