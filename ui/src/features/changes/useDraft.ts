/** The comment whose box is open. */

import type { CommentedDiff, ReviewComment, Spot } from "../../api/types";
import { attempt } from "../../kit/toasts";
import { MARKERS } from "../code/DiffRow";
import type { DiffLine } from "../code/diff";
import { deleteComments, saveComment } from "./comments";

export interface Draft {
  comment: ReviewComment;
  /** The index of the line above the box, or -1. */
  at: number;
  /** The id of the comment of which it is an edit. */
  replaces?: string;
  /** The server has been told of its spot. */
  isAnchored: boolean;
}

export interface Editing {
  draft?: Draft;
  setDraft: (draft: Draft | undefined) => void;
}

const QUOTED_LINES = 30;
const QUOTED_CHARACTERS = 400;

const quoted = (line: DiffLine) => MARKERS[line.kind] + line.text.slice(0, QUOTED_CHARACTERS);

function spotOn({ path, digest }: CommentedDiff, lines: DiffLine[]): Spot {
  const deleted = lines.every((line) => line.kind === "deleted");
  const numbers = lines.flatMap((line) => (deleted ? line.old : line.new) ?? []);
  const [first_line, line] = [numbers[0] ?? 1, numbers.at(-1) ?? 1];
  const quote = lines.slice(-QUOTED_LINES).map(quoted).join("\n");
  return { id: crypto.randomUUID(), path, first_line, line, deleted, quote, digest };
}

export function useDraft(
  { draft, setDraft }: Editing,
  worktree_id: string,
  step_id: string | null,
  diff: CommentedDiff,
) {
  const fresh = (spot: Spot, text: string) => ({
    id: crypto.randomUUID(),
    worktree_id,
    spot,
    text,
    revision: 0,
  });
  const write = (next: Draft, change: Partial<ReviewComment>) => {
    const comment = { ...next.comment, ...change, revision: next.comment.revision + 1 };
    const { old_blob, hunks } = diff;
    const anchor = next.isAnchored ? {} : { seen: { step_id, old_blob, hunks } };
    const edit = comment.revision === 1 ? { replaces: next.replaces } : {};
    saveComment({ comment, ...anchor, ...edit });
    setDraft({ ...next, comment, isAnchored: true });
  };
  const begin = (lines: DiffLine[], at: number) =>
    setDraft({ comment: fresh(spotOn(diff, lines), ""), at, isAnchored: false });
  return {
    draft,
    begin,
    extend: (lines: DiffLine[], at: number) =>
      draft?.comment.text && !draft.replaces
        ? write({ ...draft, at, isAnchored: false }, { spot: spotOn(diff, lines) })
        : begin(lines, at),
    /** As a new comment, so that another window's edit of the same one is not written over. */
    edit: ({ id, spot, text }: ReviewComment, at: number) =>
      setDraft({ comment: fresh(spot, text), at, replaces: id, isAnchored: true }),
    type: (text: string) => draft && write(draft, { text }),
    finish: () => setDraft(undefined),
    cancel: () => {
      if (!draft?.comment.revision) return;
      const { comment, replaces } = draft;
      if (replaces) attempt(deleteComments([comment.id], [replaces], "Cancelled the edit"));
      else if (comment.text.trim()) attempt(deleteComments([comment.id]));
    },
  };
}
