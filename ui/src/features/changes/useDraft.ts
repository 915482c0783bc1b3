/** The comment whose box is open. */

import type { CommentedDiff, ReviewComment, Spot } from "../../api/types";
import { attempt } from "../../kit/toasts";
import { MARKERS } from "../code/DiffRow";
import type { DiffLine } from "../code/diff";
import { deleteComments } from "./comments";
import type { Comparison } from "./comparison";
import { versionOf } from "./sheets";
import { saveComment } from "./storingComments";

export interface Draft {
  comment: ReviewComment;
  path: string;
  /** The line above the box, if there is one. */
  at?: DiffLine;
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

function spotOn(diff: CommentedDiff, lines: DiffLine[]): Spot {
  const [path, digest] = [diff.path, versionOf(diff) ?? ""];
  const deleted = lines.every((line) => line.kind === "deleted");
  const numbers = lines.flatMap((line) => (deleted ? line.old : line.new) ?? []);
  const [first_line, line] = [numbers[0] ?? 1, numbers.at(-1) ?? 1];
  const quote = lines.slice(-QUOTED_LINES).map(quoted).join("\n");
  return {
    id: crypto.randomUUID(),
    path,
    first_line,
    line,
    deleted,
    quote,
    digest,
    suggested_by: "",
    moved_to: null,
  };
}

export function useDraft({ draft, setDraft }: Editing, { worktree_id, step_id }: Comparison) {
  const fresh = (spot: Spot, text: string) => ({
    id: crypto.randomUUID(),
    worktree_id,
    spot,
    text,
    revision: 0,
  });
  const write = (diff: CommentedDiff, next: Draft, change: Partial<ReviewComment>) => {
    const comment = { ...next.comment, ...change, revision: next.comment.revision + 1 };
    const { old_blob, hunks } = diff;
    const anchor = next.isAnchored ? {} : { seen: { step_id, old_blob, hunks } };
    const edit = comment.revision === 1 ? { replaces: next.replaces } : {};
    saveComment({ comment, ...anchor, ...edit });
    setDraft({ ...next, comment, isAnchored: true });
  };
  const boxUnder = ({ path }: CommentedDiff, lines: DiffLine[]) => ({
    path,
    at: lines.at(-1),
    isAnchored: false,
  });
  const begin = (diff: CommentedDiff, lines: DiffLine[]) =>
    setDraft({ comment: fresh(spotOn(diff, lines), ""), ...boxUnder(diff, lines) });
  return {
    draft,
    begin,
    extend: (diff: CommentedDiff, lines: DiffLine[]) =>
      draft?.comment.text && !draft.replaces && draft.path === diff.path
        ? write(diff, { ...draft, ...boxUnder(diff, lines) }, { spot: spotOn(diff, lines) })
        : begin(diff, lines),
    /** As a new comment, so that another window's edit of the same one is not written over. */
    edit: ({ id, spot, text }: ReviewComment, path: string, at?: DiffLine) =>
      setDraft({ comment: fresh(spot, text), path, at, replaces: id, isAnchored: true }),
    type: (diff: CommentedDiff, text: string) => draft && write(diff, draft, { text }),
    finish: () => setDraft(undefined),
    cancel: () => {
      if (!draft?.comment.revision) return;
      const { comment, replaces } = draft;
      if (replaces) attempt(deleteComments([comment.id], [replaces], "Cancelled the edit"));
      else if (comment.text.trim()) attempt(deleteComments([comment.id]));
    },
  };
}
