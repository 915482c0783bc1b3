import { GitCommitHorizontal, GitCompare, History, Send } from "lucide-react";
import type { Worktree } from "../../api/types";
import { showDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";
import { CHANGES_TAB, select } from "../../model/selection";
import { compareWith } from "./comparison";

export const commitChanges: Action = {
  id: "commit",
  title: "Commit…",
  icon: GitCommitHorizontal,
  on: ({ worktree }) =>
    worktree &&
    !worktree.missing &&
    (async () => {
      const { CommitDialog } = await import("./CommitDialog");
      await showDialog("commit", (close) => <CommitDialog worktree={worktree} close={close} />);
    }),
};

function showCompared(worktreeId: string, choice: string) {
  compareWith(worktreeId, choice);
  select(worktreeId, CHANGES_TAB);
}

export async function askWhatToCompare(worktree: Worktree, choose: (choice: string) => void) {
  const { CompareDialog } = await import("./CompareDialog");
  await showDialog("compare", (close) => (
    <CompareDialog worktree={worktree} choose={choose} close={close} />
  ));
}

let sendReview: (() => unknown) | undefined;

/** The view of the comments says how they are sent, for as long as there are any. */
export function offerToSend(send: typeof sendReview) {
  sendReview = send;
  return () => {
    sendReview = undefined;
  };
}

export const reviewActions: Action[] = [
  {
    id: "show-changes-since-my-last-review",
    title: "Show changes since my last review",
    icon: History,
    on: ({ worktree }) =>
      worktree && !worktree.missing && (() => showCompared(worktree.id, "review")),
  },
  {
    id: "compare-with",
    title: "Compare with a commit, a range or a worktree…",
    icon: GitCompare,
    on: ({ worktree }) =>
      worktree &&
      !worktree.missing &&
      (() => askWhatToCompare(worktree, (choice) => showCompared(worktree.id, choice))),
  },
  { id: "send-review", title: "Send review to agent", icon: Send, on: () => sendReview },
];
